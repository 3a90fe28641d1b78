package cli

import (
	"bufio"
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"nmcp/internal/connect"
	"nmcp/internal/view"
	"nmcp/schemas"
)

// keyboard reads a person's lines, for one prompt at a time.
type keyboard struct {
	file   *os.File
	reader *bufio.Reader
	screen *view.Printer
	// turn is held by whoever is asking.
	turn chan struct{}
	// typing delivers the line that is being read, which may outlast the prompt that began it.
	typing chan typed
}

type typed struct {
	line string
	err  error
}

func newKeyboard(file *os.File, screen *view.Printer) *keyboard {
	return &keyboard{file: file, reader: bufio.NewReader(file), screen: screen, turn: make(chan struct{}, 1)}
}

// converse gives one conversation the keyboard until it returns.
func (k *keyboard) converse(ctx context.Context, conversation func() error) error {
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
		defer k.screen.Converse()()
		return conversation()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// ask prompts for a line. At the end of input it gives io.EOF.
func (k *keyboard) ask(ctx context.Context, prompt view.Styled) (string, error) {
	select {
	case <-k.typing:
		// That line was meant for a question that had gone by the time it was typed.
		k.typing = nil
	default:
	}
	k.screen.Prompt("%s ", prompt)
	if k.typing == nil {
		k.typing = make(chan typed, 1)
		go func(deliver chan<- typed) {
			line, err := k.reader.ReadString('\n')
			deliver <- typed{strings.TrimSpace(line), err}
		}(k.typing)
	}
	select {
	case t := <-k.typing:
		k.typing = nil
		if t.err != nil {
			k.screen.Line("")
			return "", io.EOF
		}
		return t.line, nil
	case <-ctx.Done():
		k.screen.Line("")
		return "", ctx.Err()
	}
}

// discardTyped drops the lines that were typed before a question was put.
func (k *keyboard) discardTyped() {
	if k.typing == nil {
		k.reader.Reset(k.file)
		discardInput(k.file)
	}
}

// confirm asks a question whose default answer is no.
func (k *keyboard) confirm(ctx context.Context, question string) (bool, error) {
	line, err := k.ask(ctx, view.Format("%s [y/N]", question))
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(line)), err
}

// askSecret prompts for a line that is not shown.
func (k *keyboard) askSecret(ctx context.Context, prompt view.Styled) (string, error) {
	descriptor := int(k.file.Fd())
	state, err := term.GetState(descriptor)
	if err != nil {
		return "", err
	}
	k.screen.Prompt("%s ", prompt)
	defer k.screen.Line("")
	read := make(chan typed, 1)
	go func() {
		line, err := term.ReadPassword(descriptor)
		read <- typed{string(line), err}
	}()
	select {
	case t := <-read:
		return t.line, t.err
	case <-ctx.Done():
		_ = term.Restore(descriptor, state) // Echo comes back if it can.
		return "", ctx.Err()
	}
}

// elicit puts a server's question to the person. With nobody there, it is cancelled.
func (s *session) elicit(ctx context.Context, question connect.Question) (answer connect.Answer, err error) {
	if s.keyboard == nil {
		s.err.Warn("server " + question.Server + " asked a question, which needs a terminal: " + question.Message)
		return connect.Answer{Action: connect.Cancel}, nil
	}
	err = s.keyboard.converse(ctx, func() error {
		s.err.Line("Server %s asks: %s", question.Server, question.Message)
		willing, err := s.keyboard.confirm(ctx, "Answer it?")
		answer.Action = connect.Decline
		if err != nil || !willing {
			return err
		}
		answer.Action = connect.Accept
		answer.Content, err = s.fillIn(ctx, question.Schema)
		return err
	})
	return answer, err
}

// fillIn asks for each field of a flat object.
func (s *session) fillIn(ctx context.Context, document any) (map[string]any, error) {
	object, _ := document.(map[string]any)
	fields, _ := object["properties"].(map[string]any)
	required, _ := object["required"].([]any)
	content := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field, _ := fields[name].(map[string]any)
		// A field with keywords of the server's own is still read as its type.
		schema, err := schemas.Compile(field)
		if err != nil {
			schema, _ = schemas.Compile(map[string]any{"type": field["type"]})
		}
		_, hasDefault := field["default"]
		for {
			line, err := s.keyboard.ask(ctx, view.Field(name, field))
			if err != nil {
				return nil, err
			}
			if line == "" && (hasDefault || !slices.Contains(required, any(name))) {
				break
			}
			v, err := schema.Read(line)
			if err == nil {
				content[name] = v
				break
			}
			s.err.Error(err)
		}
	}
	return content, nil
}
