package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"nmcp/checkpoints"
	"nmcp/engine"
	"nmcp/internal/fleet"
)

// campaign is one spell of driving a fleet.
type campaign struct {
	*App
	run      *checkpoints.Run
	how      Driving
	settings *engine.Fleet

	warned  sync.Once
	mu      sync.Mutex
	members []Member
	// reached marks the members that have been driven in this spell.
	reached map[int]bool
}

func (a *App) driveFleet(ctx context.Context, run *checkpoints.Run, how Driving) error {
	from := run.State.Status
	if err := a.begin(run.State, how); err != nil || from.Final() {
		return err
	}
	if err := a.note(run, run.State.Resumption()); err != nil {
		return err
	}
	status, reason, err := a.rollOut(ctx, run, how, from)
	return errors.Join(err, a.note(run, engine.Event{Kind: engine.KindStopped, Status: status, Reason: reason}))
}

// rollOut shows every member's writes for one approval, and then runs them in
// waves. It says how the fleet stops, with or without an error.
func (a *App) rollOut(ctx context.Context, run *checkpoints.Run, how Driving, from engine.Status) (status engine.Status, reason string, err error) {
	c := &campaign{App: a, run: run, how: how, settings: run.State.Pinned.Fleet, reached: map[int]bool{}}
	order, err := orderOfMarch(c.settings)
	states, loadErr := a.members(run.State)
	if err := errors.Join(err, loadErr); err != nil {
		return engine.Interrupted, "", err
	}
	order.PastVerdicts, order.Settled = from == engine.Failed, map[int]bool{}
	for i, member := range c.settings.Members {
		c.members = append(c.members, describeMember(member, states[i]))
		if position, mirrored, _ := a.position(member.ID); mirrored && position.Spell.Token == how.token && !position.Busy {
			order.Settled[i] = true
			c.update(i, nil, errorOf(position.Failure))
		}
	}
	status = engine.AwaitingApproval
	begun := slices.ContainsFunc(c.members, func(m Member) bool { return m.Status != engine.Draft })
	if !run.State.Cancelling() && (begun || from == engine.AwaitingApproval || how.Yes || !c.previewAll(ctx)) {
		status, reason = c.march(ctx, order, states)
	}
	switch calledOff := c.calledOff(); {
	case run.State.Cancelling():
		status, err = a.cancelFleet(ctx, run.State)
		return status, "", err
	case status == engine.Done && !slices.ContainsFunc(c.members, func(m Member) bool { return m.Status != engine.Done }):
		return status, "", nil
	case ctx.Err() != nil || status == engine.Done && !calledOff:
		return engine.MostUrgent(status, engine.Interrupted), reason, nil
	case calledOff:
		return engine.MostUrgent(status, engine.Rejected), reason, nil
	}
	return status, reason, nil
}

// cancelFleet cancels the members, and gives the fleet's status, which is final once none holds anything.
func (a *App) cancelFleet(ctx context.Context, state *engine.State) (engine.Status, error) {
	err := a.cancelMembers(ctx, state)
	states, loadErr := a.members(state)
	status := engine.Cancelled
	if err = errors.Join(err, loadErr); err != nil {
		status = engine.Interrupted
	}
	for _, state := range states {
		if state.Status == engine.NeedsAttention {
			status = state.Status
		}
	}
	return status, err
}

// endFleet cancels a fleet that nobody is driving.
func (a *App) endFleet(ctx context.Context, run *checkpoints.Run) error {
	status, err := a.cancelFleet(ctx, run.State)
	return errors.Join(err, a.note(run, engine.Event{Kind: engine.KindStopped, Status: status}))
}

// calledOff looks for a rejection or cancellation of the fleet as a whole.
func (c *campaign) calledOff() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.busyThere(c.run.State.ID) {
		_, err := c.catchUp(c.run)
		return err != nil || c.run.State.StopRequested()
	}
	news, err := c.run.News()
	for _, event := range news {
		c.run.State.Apply(event)
	}
	return err != nil || c.run.State.StopRequested()
}

func (a *App) note(run *checkpoints.Run, event engine.Event) error {
	_, err := a.record(run, "", func(d engine.Decider, _ *engine.State) ([]engine.Event, error) {
		event.At = d.At
		return []engine.Event{event}, nil
	})
	return err
}

// previewAll reports whether any member has a write that waits.
func (c *campaign) previewAll(ctx context.Context) bool {
	waiting := make([]bool, len(c.members))
	sideBySide(len(c.members), c.settings.Parallel, func(i int) {
		if ctx.Err() != nil {
			return
		}
		run, err := c.Preview(ctx, Target{ID: c.members[i].ID})
		if err != nil && ctx.Err() == nil {
			c.options.Warn(fmt.Sprintf("%s is left out of the list, and asks when it is reached: %v", c.members[i].Server, err))
		}
		waiting[i] = err == nil && len(run.Pending) > 0
	})
	return slices.Contains(waiting, true)
}

func (c *campaign) march(ctx context.Context, order fleet.Rollout, states []*engine.State) (status engine.Status, reason string) {
	standings := make([]fleet.Standing, len(c.members))
	for i, member := range c.members {
		standings[i] = member.standing()
	}
	// What a dead process left held comes before any wave.
	sideBySide(len(states), order.Parallel, func(i int) {
		if leftBehind(states[i]) && states[i].Status != engine.Running && !order.Settled[i] {
			run, err := c.claimed(states[i].ID, func(run *checkpoints.Run) error { return c.recover(ctx, run, Driving{}) })
			if err != nil || leftBehind(run.State) {
				c.update(i, run, err)
			}
		}
	})
	reason = order.Run(ctx, standings, func(i int) fleet.Standing {
		if c.calledOff() {
			return fleet.Stopped
		}
		run, err := c.driveMember(ctx, c.members[i].ID)
		if errors.Is(context.Cause(ctx), ErrDetached) && c.how.token != "" {
			return fleet.Stopped
		}
		return c.update(i, run, err).standing()
	})
	statuses := []engine.Status{engine.Done}
	if reason != "" {
		statuses = append(statuses, engine.Failed)
	}
	for i, member := range c.members {
		switch {
		case member.standing() == fleet.Failed:
			statuses = append(statuses, engine.Failed)
			reason = strings.TrimPrefix(reason+"; "+member.Server+": "+cmp.Or(member.Error, string(member.Status)), "; ")
		case c.reached[i]:
			// How a member stopped in an earlier spell says nothing of this one.
			statuses = append(statuses, member.Status)
		}
	}
	return engine.MostUrgent(statuses...), reason
}

func (c *campaign) driveMember(ctx context.Context, id string) (*Run, error) {
	if _, err := c.Prepare(ctx, Target{ID: id}); err != nil {
		return nil, err
	}
	// The fleet may have been called off while the server was being reached.
	if c.calledOff() {
		return nil, nil
	}
	return c.Drive(ctx, id, Driving{Yes: c.how.Yes, token: c.how.token, Observe: func(event engine.Event) {
		// A rejection of the fleet passes over a member that is still a draft.
		if event.Kind == engine.KindResumed && c.calledOff() {
			if _, err := c.Reject(id, "its fleet was called off"); err != nil && !IsInvalid(err) {
				c.options.Warn(err.Error())
			}
		}
		// A person who approved has read this in the preview.
		if event.Kind == engine.KindIntended && event.Write.Temporary && c.how.Yes && c.how.token == "" {
			c.warned.Do(func() { c.options.Warn(HoldNotice) })
		}
	}})
}

func (c *campaign) update(i int, run *Run, err error) Member {
	c.mu.Lock()
	defer c.mu.Unlock()
	member := &c.members[i]
	c.reached[i] = true
	if run != nil {
		*member = describeMember(member.Member, run.State)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		member.Error = err.Error()
		member.Status = engine.MostUrgent(member.Status, engine.Failed)
	}
	if c.options.Member != nil && (run != nil || member.Error != "") {
		c.options.Member(*member)
	}
	return *member
}
