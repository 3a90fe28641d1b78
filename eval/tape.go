package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"nmcp/internal/building"
	"nmcp/internal/config"
	"nmcp/planner"
)

// standIn takes the place of a trial's folder in what is recorded.
const standIn = "/srv/files"

var errNoReply = errors.New("no reply is recorded")

// tape stands between one trial and the model, to record its replies or to replay them.
type tape struct {
	options
	name, folder string
	calls        int
}

func modelSettings() (config.LLM, error) {
	building.Install() // the config's policy may call its functions
	loaded, err := config.Load(config.Options{Getenv: os.LookupEnv})
	if err != nil {
		return config.LLM{}, err
	}
	if loaded.LLM.Provider == "" && loaded.LLM.Problem == nil {
		return config.LLM{}, planner.ErrNoModel
	}
	return loaded.LLM.Resolve()
}

func (t *tape) file(dir string, call int) string {
	return filepath.Join(dir, fmt.Sprintf("%s.%d.txt", t.name, call))
}

// exchange gives the reply to a prompt.
func (t *tape) exchange(prompt string, ask func() (planner.Reply, error)) (planner.Reply, error) {
	t.calls++
	if t.replay == "" {
		reply, err := ask()
		if err == nil && t.record != "" {
			err = t.keep(t.record, reply.Text)
		}
		return reply, err
	}
	text, err := os.ReadFile(t.file(t.replay, t.calls))
	if errors.Is(err, os.ErrNotExist) {
		err = errNoReply
		if t.prompts != "" {
			err = errors.Join(err, t.keep(t.prompts, prompt))
		}
	}
	usage := planner.Usage{Input: estimate(prompt), Output: estimate(string(text))}
	return planner.Reply{Text: strings.ReplaceAll(string(text), standIn, t.folder), Usage: usage}, err
}

func (t *tape) keep(dir, text string) error {
	file := t.file(dir, t.calls)
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(strings.ReplaceAll(text, t.folder, standIn)), 0o644))
}

// estimate counts tokens at the planner's own rate of 3.7 bytes each.
func estimate(text string) int { return len(text) * 10 / 37 }
