package temporal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"nmcp/engine"
	"nmcp/internal/remote"
)

func (s *service) Open(ctx context.Context, id, site string, events []engine.Event) error {
	input := carried{ID: id, Site: site, Journal: []remote.Entry{{Events: events}}}
	if err := fits("the plan with its inputs", input, maxEntry); err != nil {
		return err
	}
	return s.start(ctx, input, enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE)
}

// revive starts a terminated workflow again from its journal, as after a crash.
func (s *service) revive(ctx context.Context, id string) error {
	page, err := s.Read(ctx, id, "")
	if err != nil {
		return err
	}
	r := run{carried: carried{ID: id, Site: page.Site, Journal: page.Entries}}
	if r.state().Status.Final() {
		return fmt.Errorf("run %s has finished and been pruned", id)
	}
	for _, hold := range r.state().Holds() {
		r.Reserved = append(r.Reserved, hold.Change.Target)
	}
	if err := fits("the run's record", r.carried, maxCarried); err != nil {
		return err
	}
	return s.start(ctx, r.carried, enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY)
}

func (s *service) start(ctx context.Context, input carried, reuse enums.WorkflowIdReusePolicy) error {
	_, err := s.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: runPrefix + input.ID, TaskQueue: queueOf(input.Site),
		WorkflowTaskTimeout: taskTimeout, WorkflowIDReusePolicy: reuse}, runWorkflow, input)
	if is[*serviceerror.WorkflowExecutionAlreadyStarted](err) {
		return nil
	}
	return s.explain(err)
}

func (s *service) explainRun(id string, err error) error {
	if notFound(err) {
		return fmt.Errorf("run %s %w, in namespace %s at %s", id, remote.ErrUnknown, s.settings.Namespace, s.settings.Address)
	}
	return s.explain(err)
}

// take adds what an event of the history says to a page.
func take(page *remote.Page, event *history.HistoryEvent) error {
	if started := event.GetWorkflowExecutionStartedEventAttributes(); started != nil {
		var input struct {
			Site    string
			Journal []remote.Entry
		}
		err := packing.FromPayloads(started.GetInput(), &input)
		page.Site, page.First, page.Entries = input.Site, 0, input.Journal
		return err
	}
	if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED {
		page.Entries = append(page.Entries, remote.Entry{End: true, Failure: &remote.Failure{Message: "its workflow was terminated; resume or cancel restores what it held"}})
	}
	if signal := event.GetWorkflowExecutionSignaledEventAttributes(); signal.GetSignalName() == noteSignal {
		page.Notes = append(page.Notes, remote.Note{})
		return packing.FromPayloads(signal.GetInput(), &page.Notes[len(page.Notes)-1])
	}
	// These are the SDK's names for a side effect and its result. They are in every history, so it cannot change them.
	if marker := event.GetMarkerRecordedEventAttributes(); marker.GetMarkerName() == "SideEffect" {
		var made struct{ Entry *remote.Entry }
		if err := packing.FromPayloads(marker.GetDetails()["data"], &made); err != nil || made.Entry == nil {
			return err
		}
		page.Entries = append(page.Entries, *made.Entry)
	}
	return nil
}

func (s *service) Read(ctx context.Context, id, mark string) (*remote.Page, error) {
	info, err := s.describe(ctx, runPrefix+id)
	if err != nil {
		return nil, s.explainRun(id, err)
	}
	page := &remote.Page{Mark: fmt.Sprint(info.GetExecution().GetRunId(), " ", info.GetHistoryLength())}
	if page.Mark == mark {
		return nil, nil
	}
	events := s.client.GetWorkflowHistory(ctx, runPrefix+id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for err == nil && events.HasNext() {
		var event *history.HistoryEvent
		if event, err = events.Next(); err == nil {
			err = take(page, event)
		}
	}
	return page, s.explainRun(id, err)
}

func (s *service) Follow(ctx context.Context, id string, handle func(*remote.Page) (bool, error)) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	events := make(chan *history.HistoryEvent, 256)
	var failure error
	go func() {
		defer close(events)
		failure = s.stream(ctx, id, events)
	}()
	page := &remote.Page{}
	for event := range events {
		if err := take(page, event); err != nil {
			return s.explain(err)
		}
		// Whatever else has arrived shares the page.
		if len(events) > 0 || len(page.Entries)+len(page.Notes) == 0 {
			continue
		}
		if enough, err := handle(page); enough || err != nil {
			return err
		}
		page = &remote.Page{Site: page.Site, First: page.First + len(page.Entries)}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return s.explainRun(id, failure)
}

// stream sends the history as it grows, and goes on where the workflow continues as new.
func (s *service) stream(ctx context.Context, id string, to chan<- *history.HistoryEvent) error {
	for {
		var last *history.HistoryEvent
		for events := s.client.GetWorkflowHistory(ctx, runPrefix+id, "", true, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			var err error
			if last, err = events.Next(); err != nil {
				return err
			}
			select {
			case to <- last:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if last.GetEventType() != enums.EVENT_TYPE_WORKFLOW_EXECUTION_CONTINUED_AS_NEW {
			return fmt.Errorf("the workflow of run %s has been ended; `nmcp show %[1]s` says what it left", id)
		}
	}
}

func (s *service) Submit(ctx context.Context, id, site string, request remote.Request) error {
	if err := fits("the decision", request, maxEntry); err != nil {
		return err
	}
	taken := false
	err := s.withWorker(ctx, site, func(ctx context.Context) error {
		update, err := s.client.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{WorkflowID: runPrefix + id, UpdateName: submitUpdate,
			Args: []any{request}, WaitForStage: client.WorkflowUpdateStageCompleted})
		if err != nil {
			return err
		}
		return update.Get(ctx, &taken)
	})
	switch {
	case notFound(err):
		return cmp.Or(s.revive(ctx, id), fmt.Errorf("run %s %w", id, remote.ErrOutdated))
	case err != nil && !errors.Is(err, context.Canceled):
		return fmt.Errorf("%w. The request may still be taken when a worker comes; `nmcp show %s` will tell", err, id)
	case err == nil && !taken:
		return fmt.Errorf("run %s %w", id, remote.ErrOutdated)
	}
	return err
}

func (s *service) Tell(ctx context.Context, id string, note remote.Note) error {
	return s.explainRun(id, s.client.SignalWorkflow(ctx, runPrefix+id, "", noteSignal, note))
}

func (s *service) Forget(ctx context.Context, id string) error {
	if err := s.client.SignalWorkflow(ctx, runPrefix+id, "", forgetSignal, nil); !notFound(err) {
		return s.explain(err)
	}
	return nil
}

func (s *service) List(ctx context.Context) (ids []string, err error) {
	runs, err := s.open(ctx, runWorkflow)
	for _, run := range runs {
		ids = append(ids, strings.TrimPrefix(run.GetExecution().GetWorkflowId(), runPrefix))
	}
	return ids, err
}

func (s *service) Holders(ctx context.Context) ([]string, error) {
	markers, err := s.open(ctx, holdMarker)
	ids := make([]string, len(markers))
	for i, marker := range markers {
		err = errors.Join(err, readMemo(marker.GetMemo(), &ids[i]))
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}
