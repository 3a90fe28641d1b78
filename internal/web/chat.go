package web

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"

	"nmcp/engine"
	"nmcp/internal/chat"
	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/notice"
	"nmcp/internal/runs"
	"nmcp/internal/value"
	"nmcp/planner"
)

type chatView struct {
	ID      int64
	Entries []memory.Entry
	Turn    modelTurn
	Earlier capped[memory.Conversation]
	Search  verbatim
	Model   string
	// NoModel is why the model cannot be used.
	NoModel error
	// Run is the plan that the conversation is about, if there is one.
	Run    *runTab
	Editor editor
}

// Repairable reports whether the plan has stopped in a way that the model may be asked to repair.
func (c chatView) Repairable() bool {
	return c.Run != nil && !c.Run.Busy() && slices.Contains([]engine.Status{engine.Rejected, engine.Failed}, c.Run.Status)
}

// Done reports whether the plan has run to its end.
func (c chatView) Done() bool { return c.Run != nil && c.Run.Status == engine.Done }

// Plan names the plan that is shown and its text. The regions that carry it are never left showing another.
func (c chatView) Plan() string {
	if c.Run == nil {
		return ""
	}
	return value.Digest(c.Run.ID, c.Run.State.Revision, c.Paused())
}

// Paused reports whether the plan's decisions wait, because the model is at a message that may replace it.
func (c chatView) Paused() bool {
	return c.Turn.Busy && (c.Run.Status == engine.Draft || c.Run.Status == engine.AwaitingApproval)
}

var errReplying = invalid.Errorf("the model is still replying; wait for it, or stop it")

func (r request) conversationID() int64 { return int64(r.number("c")) }

// conversation opens the one that the address names. If that is gone, as it is
// once it has been deleted or its only message has failed, the page goes on with a new one.
func (r request) conversation() (*chat.Conversation, error) {
	conversation, err := r.app.Chat.Converse(r.conversationID())
	if errors.Is(err, chat.ErrNoConversation) {
		return r.app.Chat.Converse(0)
	}
	return conversation, err
}

func chatPage(r request) (page, error) {
	// Asked first, so that a turn which ends meanwhile is not shown as over and unanswered.
	c := chatView{ID: r.conversationID(), Turn: r.turns.of(r.conversationID())}
	if c.ID == 0 {
		return newChatPage(r)
	}
	conversation, err := r.conversation()
	if err != nil {
		return page{}, err
	}
	if conversation.ID == 0 && c.Turn.Unsent == "" && !c.Turn.Busy {
		c.Turn.Notices = []string{"This conversation is not stored, or has been deleted. A message starts a new one."}
	}
	c.Entries, err = conversation.Entries(r.Context())
	if err != nil {
		return page{}, err
	}
	last, err := conversation.Last(r.Context())
	if last != nil {
		var run shownRun
		run, err = r.run(last.ID)
		if err != nil {
			return page{}, err
		}
		c.Run, c.Editor = &runTab{shownRun: run}, editorOf(run.Run)
		c.Run.Data, err = r.overview(run)
	}
	return page{Title: "Chat", Section: "/chat", Template: "chat", Data: c,
		Live: []string{"chat-turns", "chat-offers", "chat-playbook", "chat-head", "chat-decisions", "chat-progress", "chat-editor"}}, err
}

func newChatPage(r request) (page, error) {
	c := chatView{Search: verbatim(r.FormValue("search"))}
	c.Model, c.NoModel = r.app.Chat.ModelName()
	c.Model = r.turns.model(c.Model)
	earlier, err := r.app.Chat.Conversations(string(c.Search))
	c.Earlier = capOf(slices.DeleteFunc(earlier, func(one memory.Conversation) bool { return one.Simulated != r.app.Records.Selection.Simulated }))
	return page{Title: "Chat", Section: "/chat", Template: "chat", Data: c}, err
}

// send takes what was typed in the message box.
func send(r request) (reply, error) {
	if line := typed(r.PostFormValue("message")); chat.IsCommand(line) {
		return r.slash(line)
	}
	return drafting((*chat.Conversation).Say)(r)
}

func deleteChat(r request) (reply, error) {
	_, err := r.deleteConversation(r.conversationID())
	if errors.Is(err, chat.ErrNoConversation) { // It is gone already.
		err = nil
	}
	return goTo("/chat?search=" + url.QueryEscape(r.FormValue("search"))), err
}

func (r request) deleteConversation(id int64) (memory.Conversation, error) {
	if r.turns.of(id).Busy {
		return memory.Conversation{}, errReplying
	}
	r.turns.forget(id)
	return r.app.Chat.Delete(id)
}

// turn is one thing that the model can be asked to do. It gives what is to be shown beside the conversation.
type turn func(context.Context, *chat.Conversation, chat.Message) (modelTurn, error)

// converse begins a turn, and returns as soon as the conversation has a page to watch it on.
func (r request) converse(work turn) (reply, error) {
	conversation, err := r.conversation()
	if err != nil {
		return reply{}, err
	}
	// With no model, the turn itself says what to do.
	if configured, noModel := r.app.Chat.ModelName(); noModel == nil && r.turns.model(configured) != configured {
		conversation.Model, err = r.app.Chat.NamedModel(r.turns.model(configured))
		if err != nil {
			return reply{}, err
		}
	}
	// The turn outlives its request.
	var heard notice.List
	stoppable, stop := context.WithCancel(notice.WithHandler(context.Background(), heard.Add))
	t := &modelTurn{Busy: true, Doing: "Thinking", stop: stop}
	if conversation.ID != 0 && !r.turns.begin(conversation.ID, t) {
		stop()
		return reply{}, errReplying
	}
	// A new conversation has its ID by the time that the model is first called.
	begun, ended := make(chan int64, 1), make(chan error, 1)
	message := chat.Message{Text: typed(r.PostFormValue("message")), Drive: r.driveForChat, Progress: func(progress planner.Progress) {
		r.turns.begin(conversation.ID, t)
		r.turns.update(func() { t.hear(progress) })
		select {
		case begun <- conversation.ID:
		default:
		}
	}}
	go func() {
		defer stop()
		var result modelTurn
		err := r.background.Do(stoppable, func(lifetime context.Context) (err error) {
			defer context.AfterFunc(lifetime, stop)()
			result, err = work(stoppable, conversation, message)
			return err
		})
		result.Notices, result.Err = append(result.Notices, heard.Texts()...), err
		if errors.Is(err, context.Canceled) {
			result.Notices, result.Err = []string{"Stopped."}, nil
		}
		r.turns.update(func() { *t = result })
		ended <- err
	}()
	select {
	case id := <-begun:
		return toChat(id), nil
	case err := <-ended:
		if len(begun) > 0 {
			return toChat(<-begun), nil
		}
		// The model was never reached, so the message stays in its box, above the reason.
		r.turns.update(func() { *t = modelTurn{} })
		return toChat(conversation.ID), err
	}
}

func toChat(id int64) reply { return goTo("/chat?c=" + strconv.FormatInt(id, 10)) }

func (wb *Workbench) driveForChat(ctx context.Context, id string) (*runs.Run, error) {
	if err := wb.background.Go(id); err != nil {
		return nil, err
	}
	return wb.background.Wait(ctx, id)
}

// drafting is a turn in which the model may write a plan.
func drafting(ask func(*chat.Conversation, context.Context, chat.Message) (chat.Reply, error)) func(request) (reply, error) {
	return func(r request) (reply, error) {
		return r.converse(func(ctx context.Context, c *chat.Conversation, message chat.Message) (modelTurn, error) {
			replied, err := ask(c, ctx, message)
			if err == nil && replied.Mended && !replied.Ran && len(replied.Needs) == 0 {
				err = r.previewMended(ctx, replied.Run)
			}
			return modelTurn{Notices: describeRevision(replied.Revision), Cost: replied.Cost, Unsent: replied.Unsent}, err
		})
	}
}

// previewMended lists the writes of a plan that stands in for another. It sends none, since each waits for a person.
func (wb *Workbench) previewMended(ctx context.Context, run *runs.Run) error {
	if run.Status != engine.Draft {
		// A run that has started lists its writes by going on as far as the next.
		return wb.background.Go(run.ID)
	}
	_, err := wb.app.Plans.Preview(ctx, runs.Target{ID: run.ID})
	return err
}

func stopReply(r request) (reply, error) {
	if t := r.turns.of(r.conversationID()); t.Busy {
		t.stop()
	}
	return toChat(r.conversationID()), nil
}
