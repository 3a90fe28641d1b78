package web

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"nmcp/engine"
	"nmcp/internal/chat"
	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/runs"
	"nmcp/internal/view"
	"nmcp/steps"
)

// typedCommand is a slash command that was sent from the message box.
type typedCommand struct {
	request
	conversation *chat.Conversation
	// rest is what follows its name.
	rest string
}

// slashHandlers carries out each of chat.Commands. One that a terminal answers with a list opens that list's page.
var slashHandlers = map[string]func(typedCommand) (reply, error){
	"/help":      func(typedCommand) (reply, error) { return reply{template: "chat-help", data: chat.Commands}, nil },
	"/tools":     slashTools,
	"/playbooks": slashPlaybooks,
	"/run":       slashRun,
	"/runs":      opening("/runs"),
	"/show":      openingRun(""),
	"/report":    openingRun("/report"),
	"/resume":    slashResume,
	"/edit":      openingRun("/plan"),
	"/cancel":    slashCancel,
	"/save":      func(c typedCommand) (reply, error) { return c.draftPlaybook(c.rest) },
	"/remember":  slashRemember,
	"/memory":    searching("/memory"),
	"/forget":    slashForget,
	"/model":     slashModel,
	"/init":      opening("/settings"),
	"/new":       opening("/chat"),
	"/chats":     searching("/chat"),
	"/delete":    slashDelete,
	"/quit":      opening("/inbox"),
}

func (r request) slash(line string) (reply, error) {
	name, rest, err := chat.ParseCommand(line)
	if err != nil {
		return reply{}, err
	}
	conversation, err := r.conversation()
	if err != nil {
		return reply{}, err
	}
	return slashHandlers[name](typedCommand{r, conversation, rest})
}

// commandDone is a command's answer under the message box, which it clears.
func commandDone(format string, args ...any) (reply, error) {
	return reply{template: "chat-done", data: fmt.Sprintf(format, args...)}, nil
}

func opening(address string) func(typedCommand) (reply, error) {
	return func(typedCommand) (reply, error) { return goTo(address), nil }
}

func searching(address string) func(typedCommand) (reply, error) {
	return func(c typedCommand) (reply, error) { return goTo(address + "?search=" + url.QueryEscape(c.rest)), nil }
}

func openingRun(tab string) func(typedCommand) (reply, error) {
	return func(c typedCommand) (reply, error) {
		run, err := c.namedRun()
		if err != nil {
			return reply{}, err
		}
		if slices.Contains(chat.SplitWords(c.rest), "--plan") {
			return goTo("/runs/" + run.ID + "/plan"), nil
		}
		return goTo("/runs/" + run.ID + tab), nil
	}
}

// namedRun is the run whose ID follows the command, or else the conversation's.
func (c typedCommand) namedRun() (*runs.Run, error) {
	id, _, _ := strings.Cut(c.rest, " ")
	if strings.HasPrefix(id, "-") {
		id = ""
	}
	return c.conversation.Named(c.Context(), id)
}

func slashTools(c typedCommand) (reply, error) {
	if c.rest != "" {
		tool, err := c.app.Tools.Find(c.Context(), c.rest)
		if err != nil {
			return reply{}, err
		}
		return goTo("/tool?" + url.Values{"server": {tool.Server.Name}, "name": {tool.Name}}.Encode()), nil
	}
	names, err := c.app.Tools.ServerNames(c.Context())
	if err != nil || len(names) != 1 {
		return goTo("/servers"), err
	}
	return goTo("/tools?server=" + url.QueryEscape(names[0])), c.app.Tools.Connect(c.Context(), names[0])
}

func slashPlaybooks(c typedCommand) (reply, error) {
	if c.rest == "" {
		return goTo("/playbooks"), nil
	}
	_, err := c.app.Library.PlaybookSource(c.rest)
	return goTo("/playbooks/" + url.PathEscape(c.rest)), err
}

func slashRun(c typedCommand) (reply, error) {
	target, err := chat.RunTarget(c.rest)
	if err != nil {
		return reply{}, err
	}
	// A page names no file on this machine, so the name is a playbook's and a table is an upload.
	playbook, err := c.app.Library.Playbook(target.Name)
	if err != nil {
		return reply{}, err
	}
	target.Name, target.Source = "", &playbook.Source
	if playbook.Plan != nil && needsForm(playbook.Plan.Inputs, target.Inputs.Pairs) {
		return goTo("/playbooks/" + url.PathEscape(playbook.Name) + "?" + formValues(playbook.Plan.Inputs, target.Inputs.Pairs).Encode()), nil
	}
	id, err := c.app.Plans.Prepare(c.Context(), target)
	if err != nil {
		return reply{}, err
	}
	return c.takeUp(id)
}

// needsForm reports whether NAME=VALUE pairs name a table, or lack an input that has no default.
func needsForm(inputs []steps.Input, pairs []string) bool {
	return slices.ContainsFunc(inputs, func(input steps.Input) bool {
		_, isGiven := pairValue(pairs, input.Name)
		return isGiven && input.Table || !isGiven && !input.HasDefault && input.SecretEnv == ""
	})
}

// formValues is the part of NAME=VALUE pairs that a playbook's form can be filled in with.
func formValues(inputs []steps.Input, pairs []string) url.Values {
	values := url.Values{}
	for _, input := range inputs {
		if text, isGiven := pairValue(pairs, input.Name); isGiven && !input.Table && input.SecretEnv == "" {
			values.Set(input.Name, text)
		}
	}
	return values
}

func pairValue(pairs []string, name string) (text string, found bool) {
	for _, pair := range pairs {
		if key, text, _ := strings.Cut(pair, "="); strings.TrimSpace(key) == name {
			return text, true
		}
	}
	return "", false
}

func slashResume(c typedCommand) (reply, error) {
	run, err := c.namedRun()
	if err != nil {
		return reply{}, err
	}
	return c.takeUp(run.ID)
}

// takeUp makes a plan the conversation's, and drives it unless it has ended or its form has yet to be filled in.
func (c typedCommand) takeUp(id string) (reply, error) {
	if c.turns.of(c.conversation.ID).Busy {
		return reply{}, errReplying
	}
	run, err := c.conversation.TakeUp(c.Context(), id)
	if err != nil {
		return reply{}, err
	}
	c.turns.forget(c.conversation.ID)
	if run.Status.Final() || run.Status == engine.Draft && len(c.app.Plans.Needs(run)) > 0 {
		return toChat(c.conversation.ID), nil
	}
	if _, err := c.app.Chat.Prepare(c.Context(), runs.Target{ID: run.ID, Confirm: true}); err != nil {
		return reply{}, err
	}
	return toChat(c.conversation.ID), c.background.Go(run.ID)
}

func slashCancel(c typedCommand) (reply, error) {
	run, err := c.namedRun()
	if err != nil {
		return reply{}, err
	}
	// The button's handler does the work, and the run's page says what came of it.
	c.SetPathValue("id", run.ID)
	done, err := cancel(c.request)
	if last, _ := c.conversation.Last(c.Context()); last == nil || last.ID != run.ID {
		return toRun(run.ID), err
	}
	return done, err
}

func slashRemember(c typedCommand) (reply, error) {
	note, err := c.app.Notes.Remember(c.Context(), memory.Note{Text: c.rest, By: memory.Person})
	if err != nil {
		return reply{}, err
	}
	return commandDone("Stored note %d, for %s.", note.ID, view.Reach(note))
}

func slashForget(c typedCommand) (reply, error) {
	id, err := strconv.ParseInt(strings.TrimPrefix(c.rest, "#"), 10, 64)
	if err != nil {
		return reply{}, invalid.Errorf("%q is not a note's number; /memory shows them", c.rest)
	}
	note, err := c.app.Notes.Forget(id, memory.Person)
	if err != nil {
		return reply{}, err
	}
	return commandDone("Forgot note %d: %s", note.ID, note.Text)
}

func slashModel(c typedCommand) (reply, error) {
	configured, err := c.app.Chat.ModelName()
	if err != nil {
		return reply{}, err
	}
	if c.rest != "" {
		c.turns.chooseModel(configured, c.rest)
	}
	return commandDone("The model is %s. /model NAME changes it until nmcp ui stops, and /init for good.", c.turns.model(configured))
}

func slashDelete(c typedCommand) (reply, error) {
	id, err := chat.ConversationNumber(c.rest, c.conversation.ID)
	if err != nil {
		return reply{}, err
	}
	deleted, err := c.deleteConversation(id)
	if err != nil || id == c.conversation.ID || c.conversation.ID == 0 {
		return goTo("/chat"), err
	}
	return commandDone("Deleted conversation %d, which began “%s”. Its runs stay.", deleted.ID, deleted.Title)
}
