package main

import (
	"context"
	"log/slog"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

const floorQueue = "floor"

// temporal is the least that Temporal can cost: a workflow that does nothing but run one activity for each call.
func (j job) temporal(ctx context.Context) error {
	server, err := client.Dial(client.Options{HostPort: j.database, Logger: log.NewStructuredLogger(slog.New(slog.DiscardHandler))})
	if err != nil {
		return err
	}
	defer server.Close()
	w := worker.New(server, floorQueue, worker.Options{})
	w.RegisterWorkflow(setAll)
	w.RegisterActivityWithOptions(j.set, activity.RegisterOptions{Name: "set"})
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	run, err := server.ExecuteWorkflow(ctx, client.StartWorkflowOptions{TaskQueue: floorQueue}, setAll, j.writes, j.parallel)
	if err != nil {
		return err
	}
	return run.Get(ctx, nil)
}

func setAll(ctx workflow.Context, writes, parallel int) (failure error) {
	ctx = workflow.WithStartToCloseTimeout(ctx, time.Minute)
	lanes := workflow.NewWaitGroup(ctx)
	key := 0
	for range parallel {
		lanes.Go(ctx, func(ctx workflow.Context) {
			for key < writes && failure == nil {
				key++
				if err := workflow.ExecuteActivity(ctx, "set", key).Get(ctx, nil); err != nil {
					failure = err
				}
			}
		})
	}
	lanes.Wait(ctx)
	return failure
}
