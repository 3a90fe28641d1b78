package planner

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nmcp/planner/internal/provider"
)

// A tag on an indented line or after a double quote is text inside a plan.
var (
	thinkOpens  = regexp.MustCompile(`(?m)(?:\A\s*|^(?:[^\s"][^\n"]*?)??)(<think(?:ing)?>)`)
	thinkCloses = regexp.MustCompile(`</think(?:ing)?>`)
	// Some chat templates open the tag in the prompt, so that only its end is in the reply.
	strayClose = regexp.MustCompile(`(?m)^(?:[^\s"][^\n"]*| *)</think(?:ing)?>|^[^\s].*</think(?:ing)?>$`)

	fenceOpens = regexp.MustCompile("^( *)(```+|~~~+) *([\\w-]*)[^`]*$")
	fenceGlued = regexp.MustCompile("(?m)^([^\\s`][^\n`]*)(```ya?ml *)$")
	planShape  = regexp.MustCompile(`(?m)^steps:\s*(?:[-\[#]|\z)|\A\s*\{(?s:.*)"?steps"?\s*:`)
)

// answer is a reply taken apart. With no plan, its prose is the whole of it.
type answer struct{ plan, prose string }

// block is a fenced block, from its opening line to its closing one.
type block struct {
	language, text string
	first, last    int
}

// readReply finds the plan: the last fenced yaml block, or else a block or a
// whole reply that has the shape of one.
func readReply(reply string) (answer, error) {
	text, err := withoutThinking(strings.ReplaceAll(reply, "\r\n", "\n"))
	if err != nil {
		return answer{}, err
	}
	lines := strings.Split(fenceGlued.ReplaceAllString(text, "$1\n$2"), "\n")
	blocks, err := fencedBlocks(lines)
	if err != nil {
		return answer{}, err
	}
	for _, isPlan := range []func(block) bool{
		func(b block) bool { return b.language == "yaml" || b.language == "yml" },
		func(b block) bool { return planShape.MatchString(b.text) },
	} {
		for _, b := range slices.Backward(blocks) {
			if isPlan(b) {
				return answer{b.text + "\n", strings.TrimSpace(strings.Join(slices.Delete(lines, b.first, b.last+1), "\n"))}, nil
			}
		}
	}
	if planShape.MatchString(text) {
		return answer{plan: text + "\n"}, nil
	}
	return answer{prose: text}, nil
}

func withoutThinking(text string) (string, error) {
	var kept strings.Builder
	for {
		opens := thinkOpens.FindStringSubmatchIndex(text)
		if opens == nil {
			break
		}
		closes := thinkCloses.FindStringIndex(text[opens[3]:])
		if closes == nil {
			return "", fmt.Errorf("%w while the model was still thinking; try again", provider.ErrCutShort)
		}
		kept.WriteString(text[:opens[2]])
		text = text[opens[3]+closes[1]:]
	}
	text = kept.String() + text
	if stray := strayClose.FindAllStringIndex(text, -1); stray != nil {
		text = text[stray[len(stray)-1][1]:]
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return "", errors.New("the model gave no answer; try again")
	}
	return text, nil
}

func fencedBlocks(lines []string) (blocks []block, err error) {
	for i := 0; i < len(lines); i++ {
		opens := fenceOpens.FindStringSubmatch(lines[i])
		if opens == nil {
			continue
		}
		indent, fence, rest := opens[1], opens[2], lines[i+1:]
		// A fence that is indented further is text inside the plan.
		length := slices.IndexFunc(rest, func(line string) bool {
			line = strings.TrimPrefix(line, indent)
			return strings.HasPrefix(line, fence) && strings.Trim(line, fence[:1]+" \t") == ""
		})
		if length < 0 {
			return nil, fmt.Errorf("%w inside a code block; try again", provider.ErrCutShort)
		}
		body := make([]string, length)
		for j := range body {
			body[j] = strings.TrimPrefix(rest[j], indent)
		}
		blocks = append(blocks, block{strings.ToLower(opens[3]), strings.Join(body, "\n"), i, i + length + 1})
		i += length + 1
	}
	return blocks, nil
}

// afterThinking passes on a streamed reply without the <think> block that it may start with.
func afterThinking(show func(string)) func(string) {
	const opening, longestTag = "<think", len("</thinking>")
	var held string
	var thinking, open bool
	return func(piece string) {
		if open {
			show(piece)
			return
		}
		held += piece
		start := strings.TrimSpace(held)
		thinking = thinking || strings.HasPrefix(start, opening)
		if thinking {
			closes := thinkCloses.FindStringIndex(held)
			if closes == nil {
				held = held[max(len(held)-longestTag, 0):]
				return
			}
			held = held[closes[1]:]
		} else if strings.HasPrefix(opening, start) {
			return
		}
		open = true
		if held != "" {
			show(held)
		}
	}
}
