package web

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"nmcp/engine"
	"nmcp/internal/chat"
	"nmcp/internal/invalid"
	"nmcp/internal/memory"
	"nmcp/internal/notice"
	"nmcp/internal/runs"
	"nmcp/planner"
)

type chatView struct {
	ID      int64
	Entries []memory.Entry
	Turn    modelTurn
	Earlier []memory.Conversation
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

func (r request) conversationID() int64 { return int64(r.number("c")) }

func chatPage(r request) (page, error) {
	// Asked first, so that a turn which ends meanwhile is not shown as over and unanswered.
	c := chatView{ID: r.conversationID(), Turn: r.turns.of(r.conversationID())}
	conversation, err := r.app.Chat.Converse(c.ID)
	if err != nil {
		return page{}, err
	}
	c.Entries = conversation.Entries()
	if c.ID == 0 {
		c.Model, c.NoModel = r.app.Chat.ModelName()
		c.Earlier, err = r.app.Chat.Conversations()
		c.Earlier = slices.DeleteFunc(c.Earlier, func(earlier memory.Conversation) bool { return earlier.Simulated != r.app.Records.Selection.Simulated })
		c.Earlier = c.Earlier[:min(len(c.Earlier), pageSize)]
		return page{Title: "Chat", Section: "/chat", Template: "chat", Data: c}, err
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
		Live: []string{"chat-turns", "chat-offers", "chat-head", "chat-decisions", "chat-progress", "chat-editor"}}, err
}

// turn is one thing that the model can be asked to do. It gives what is to be said beside the conversation.
type turn func(context.Context, *chat.Conversation, chat.Message) (chat.Reply, []string, error)

// converse begins a turn, and returns as soon as the conversation has a page to watch it on.
func (r request) converse(work turn) (reply, error) {
	conversation, err := r.app.Chat.Converse(r.conversationID())
	if err != nil {
		return reply{}, err
	}
	// The turn outlives its request.
	var heard notice.List
	stoppable, stop := context.WithCancel(notice.WithHandler(context.Background(), heard.Add))
	t := &modelTurn{Busy: true, Doing: "Thinking", stop: stop}
	if conversation.ID != 0 && !r.turns.begin(conversation.ID, t) {
		stop()
		return reply{}, invalid.Errorf("the model is still replying; wait for it, or stop it")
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
		var replied chat.Reply
		var notices []string
		err := r.background.Do(stoppable, func(lifetime context.Context) (err error) {
			defer context.AfterFunc(lifetime, stop)()
			replied, notices, err = work(stoppable, conversation, message)
			return err
		})
		r.turns.update(func() {
			*t = modelTurn{Notices: append(notices, heard.Texts()...), Err: err, Cost: replied.Cost}
			if errors.Is(err, context.Canceled) {
				t.Notices, t.Err = []string{"Stopped."}, nil
			}
		})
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
		r.turns.update(func() { t.Err = nil })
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
		return r.converse(func(ctx context.Context, c *chat.Conversation, message chat.Message) (chat.Reply, []string, error) {
			replied, err := ask(c, ctx, message)
			return replied, describeRevision(replied.Revision), err
		})
	}
}

func saveFromChat(r request) (reply, error) {
	name := r.word("name")
	return r.converse(func(ctx context.Context, c *chat.Conversation, message chat.Message) (chat.Reply, []string, error) {
		file, replied, err := c.Save(ctx, name, message)
		if file == "" || err != nil {
			return replied, []string{"No playbook was saved. " + replied.Text}, err
		}
		return replied, []string{fmt.Sprintf("Saved the playbook %s in %s.", name, file)}, nil
	})
}

func stopReply(r request) (reply, error) {
	if t := r.turns.of(r.conversationID()); t.Busy {
		t.stop()
	}
	return toChat(r.conversationID()), nil
}
