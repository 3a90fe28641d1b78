package chat

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mattn/go-shellwords"

	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
)

// Command is something that a chat does without the model. Each front end carries out every one.
type Command struct{ Name, Args, Usage string }

// Commands lists them, as /help does.
var Commands = []Command{
	{"/help", "", "list these commands"},
	{"/tools", "[NAME]", "list the tools, or show one"},
	{"/playbooks", "[NAME]", "list the playbooks, or show one"},
	{"/run", "NAME [INPUT=VALUE]...", "run a playbook, or in a terminal a file"},
	{"/runs", "", "list plans and runs"},
	{"/show", "[ID] [--plan]", "show a run's steps and result, or its plan"},
	{"/report", "[ID] [-o FILE]", "make a run's report"},
	{"/resume", "[ID]", "go on with a run"},
	{"/edit", "[ID]", "edit a plan"},
	{"/cancel", "[ID]", "restore and end a run"},
	{"/save", "NAME", "turn the last plan into a playbook with inputs"},
	{"/remember", "TEXT", "store a note for the planner"},
	{"/memory", "[WORDS]", "search the notes"},
	{"/forget", "NUMBER", "delete a note"},
	{"/model", "[NAME]", "show the model, or change it"},
	{"/init", "", "add a server or a model to the config"},
	{"/new", "", "start a new conversation"},
	{"/chats", "[WORDS]", "search the conversations"},
	{"/delete", "[NUMBER]", "delete this conversation, or another"},
	{"/quit", "", "leave the chat"},
}

// CommandNames lists the name of each command.
func CommandNames() (names []string) {
	for _, command := range Commands {
		names = append(names, command.Name)
	}
	return names
}

var slashed = regexp.MustCompile(`^/[a-z?]*(\s|$)`)

// IsCommand tells a command from a request, which may start with a path such as /Drivers/Net.
func IsCommand(line string) bool { return slashed.MatchString(strings.TrimSpace(line)) }

// ParseCommand gives the name of the command on a line, and the rest of the line.
func ParseCommand(line string) (name, rest string, err error) {
	line = strings.TrimSpace(line)
	name = strings.TrimSpace(slashed.FindString(line))
	rest = strings.TrimSpace(line[len(name):])
	if name == "/" || name == "/?" {
		name = "/help"
	}
	i := slices.IndexFunc(Commands, func(command Command) bool { return command.Name == name })
	if i < 0 {
		if nearest, near := diag.Nearest(name, CommandNames()); near {
			return "", "", invalid.Errorf("there is no command %s; did you mean %s?", name, nearest)
		}
		return "", "", invalid.Errorf("there is no command %s; /help lists them", name)
	}
	if args := Commands[i].Args; rest == "" && args != "" && args[0] != '[' {
		return "", "", invalid.Errorf("usage: %s %s", name, args)
	}
	return name, rest, nil
}

// SplitWords splits a line at spaces outside quotes. No shell is involved, so an ORD needs no quotes.
func SplitWords(line string) []string {
	parser := shellwords.NewParser()
	words, err := parser.Parse(filepath.ToSlash(line))
	if err != nil || parser.Position >= 0 {
		return strings.Fields(line)
	}
	return words
}

// RunTarget reads what follows /run.
func RunTarget(rest string) (runs.Target, error) {
	words := slices.DeleteFunc(SplitWords(rest), func(word string) bool { return word == "-i" })
	if len(words) == 0 {
		return runs.Target{}, invalid.Errorf("name a playbook; /playbooks lists them")
	}
	return runs.Target{Name: words[0], Inputs: runs.Inputs{Pairs: words[1:]}, Confirm: true}, nil
}

// Named is the plan that a command's ID names or, with none, the last one.
func (c *Conversation) Named(ctx context.Context, id string) (*runs.Run, error) {
	if id != "" {
		return c.service.Records.Show(ctx, id)
	}
	run, err := c.Last(ctx)
	if run == nil {
		return nil, cmp.Or(err, invalid.Errorf("this conversation has no plan yet; /runs lists the IDs of others"))
	}
	return run, nil
}

// ConversationNumber reads what follows /delete. With nothing there, it is current.
func ConversationNumber(rest string, current int64) (int64, error) {
	if rest == "" {
		return current, nil
	}
	id, err := strconv.ParseInt(strings.TrimPrefix(rest, "#"), 10, 64)
	if err != nil {
		return 0, invalid.Errorf("%q is not a conversation's number; /chats lists them", rest)
	}
	return id, nil
}
