package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textarea"
	tea "charm.land/bubbletea/v2"
)

const chatPrompt = "› "

// editor is the line editor for one request. It lives only while the person
// types, so that a run has the terminal in its usual mode, signals and all.
type editor struct {
	input textarea.Model
	// history ends with the line that is being written; at is the entry on show.
	history  []string
	at       int
	commands []string
	ended    bool
	err      error
}

// editLine reads one request. At the end of input it gives io.EOF.
func editLine(ctx context.Context, keys io.Reader, screen io.Writer, history, commands []string) (string, error) {
	e := &editor{input: textarea.New(), history: append(slices.Clone(history), ""), at: len(history), commands: commands}
	e.input.ShowLineNumbers, e.input.DynamicHeight, e.input.MaxHeight, e.input.MaxContentHeight = false, true, 10, 10_000
	e.input.KeyMap.InsertNewline.SetKeys("alt+enter", "shift+enter")
	e.input.SetStyles(textarea.Styles{})
	e.input.SetVirtualCursor(false)
	e.input.SetPromptFunc(2, func(line textarea.PromptInfo) string {
		if line.LineNumber == 0 {
			return chatPrompt
		}
		return "  "
	})
	e.input.SetHeight(1)
	e.input.Focus()
	program := tea.NewProgram(e, tea.WithContext(ctx), tea.WithInput(keys), tea.WithOutput(screen), tea.WithoutSignalHandler())
	if _, err := program.Run(); err != nil {
		return "", err
	}
	return strings.TrimSpace(e.input.Value()), e.err
}

func (e *editor) Init() tea.Cmd { return nil }

func (e *editor) Update(message tea.Msg) (_ tea.Model, command tea.Cmd) {
	if e.ended {
		return e, nil
	}
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		if message.Width > 0 {
			e.input.SetWidth(message.Width)
		}
	case tea.KeyPressMsg:
		if e.press(message.String()) {
			if e.ended {
				command = tea.Quit
			}
			return e, command
		}
	}
	e.input, command = e.input.Update(message)
	return e, command
}

// press reports whether a key is the editor's own.
func (e *editor) press(key string) bool {
	text, row := e.input.Value(), e.input.LineInfo()
	switch {
	case key == "enter" || key == "ctrl+j":
		e.ended = true
	case key == "ctrl+c":
		e.ended = text == ""
		if e.ended {
			e.err = context.Canceled
		}
		e.input.Reset()
	case key == "ctrl+d" && text == "":
		e.ended, e.err = true, io.EOF
	case (key == "up" || key == "ctrl+p") && e.input.Line() == 0 && row.RowOffset == 0:
		e.recall(e.at - 1)
	case (key == "down" || key == "ctrl+n") && e.input.Line() == e.input.LineCount()-1 && row.RowOffset == row.Height-1:
		e.recall(e.at + 1)
	case key == "tab":
		if matches := e.completions(); len(matches) == 1 {
			e.input.SetValue(matches[0] + " ")
		}
	default:
		return false
	}
	return true
}

func (e *editor) recall(at int) {
	if at >= 0 && at < len(e.history) {
		e.history[e.at], e.at = e.input.Value(), at
		e.input.SetValue(e.history[at])
	}
}

// completions lists the slash commands that the line begins.
func (e *editor) completions() []string {
	text := e.input.Value()
	return slices.DeleteFunc(slices.Clone(e.commands), func(name string) bool { return text == "" || !strings.HasPrefix(name, text) })
}

func (e *editor) View() tea.View {
	if e.ended {
		return tea.NewView("")
	}
	text := e.input.View()
	if matches := e.completions(); len(matches) > 0 {
		text += "\n  " + strings.Join(matches, " ")
	}
	view := tea.NewView(text)
	view.Cursor = e.input.Cursor()
	return view
}
