package setup

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/config"
	"nmcp/internal/connect/auth"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/servers"
)

var serverName = regexp.MustCompile(`^[\pL\pN][\pL\pN _.-]*$`)

// RenameServer renames a server in the config, the policy and the notes. Its login and site file stay with it.
// It refuses while a run holds anything there, and otherwise returns an *Unconfirmed until it is given that one's Token.
func (s *Service) RenameServer(ctx context.Context, from, to, confirmed string) (outcome Outcome, err error) {
	switch {
	case !serverName.MatchString(to):
		return outcome, invalid.Errorf("a name starts with a letter or digit, and may also have spaces, hyphens, underscores and dots")
	case to == servers.SimulatedName || to == servers.ExportsName:
		return outcome, invalid.Errorf("nmcp keeps the name %s for a server of its own", to)
	case to == from:
		return outcome, invalid.Errorf("that is its name already")
	}
	err = s.changeServers(func(editor *config.Editor, _ Settings) error {
		if editor.RulesNaming(from) > 0 {
			outcome.Notes = append(outcome.Notes, "The policy has the new name too.")
		}
		if err := editor.RenameServer(from, to); err != nil {
			return err
		}
		losses, err := s.runsLosing(ctx, from)
		if err != nil {
			return err
		}
		losses = append(losses, fmt.Sprintf("Plans, scripts and schedules that say %s have to be changed, and its earlier runs can be retested or rolled back only under that name.", from))
		return confirm(losses, confirmed)
	})
	if err != nil {
		return outcome, err
	}
	if err := s.MoveNotes(from, to); err != nil {
		return outcome, fmt.Errorf("the server is renamed, but its notes are still under %s: %w", from, err)
	}
	return outcome, nil
}

// RemoveServer removes a server from the config, with the secrets that nmcp stored for it. Its site file, notes and runs stay.
// It refuses while a run holds anything there, and otherwise returns an *Unconfirmed until it is given that one's Token.
func (s *Service) RemoveServer(ctx context.Context, name, confirmed string) (outcome Outcome, err error) {
	var before *config.Config
	var removed config.Server
	err = s.change(func(editor *config.Editor, _ Settings) (err error) {
		before, err = s.Workspace.Config()
		if err != nil {
			return err
		}
		i := slices.IndexFunc(before.Servers, func(server config.Server) bool { return server.Name == name })
		if i < 0 {
			return fmt.Errorf("the config has no server %q", name)
		}
		if !editor.HasServer(name) {
			return fmt.Errorf("%s comes from the variable MCP_SERVER_URL; unset that, and start nmcp again", name)
		}
		removed = before.Servers[i]
		losses, err := s.runsLosing(ctx, name)
		if err != nil {
			return err
		}
		losses = append(losses, "Its settings are deleted, with any login that nmcp has stored for it. Its earlier runs stay, but cannot be retested or rolled back without it.")
		if editor.RulesNaming(name) > 0 {
			outcome.Notes = append(outcome.Notes, "The policy still names it, and will apply to any server that is given that name.")
		}
		editor.RemoveServer(name)
		return confirm(losses, confirmed)
	})
	if err != nil {
		return outcome, err
	}
	if removed.Site != "" {
		outcome.Notes = append(outcome.Notes, "Its site file is left at "+removed.Site+".")
	}
	return outcome, s.forgetLogin(before, removed)
}

// forgetLogin deletes what nmcp has stored for a server that is gone, unless another still uses it.
func (s *Service) forgetLogin(before *config.Config, removed config.Server) error {
	after, err := s.Workspace.Config()
	if err != nil {
		return err
	}
	s.forgetSecrets(before.Text, after.Text)
	if removed.URL == "" || slices.ContainsFunc(after.Servers, func(server config.Server) bool { return server.URL == removed.URL }) {
		return nil
	}
	if err := auth.Forget(after.StateDir, removed.URL); err != nil {
		return fmt.Errorf("the server is removed, but its login is still stored: %w", err)
	}
	return nil
}

// runsLosing says which unfinished runs could not go on without a server's name. It fails if one needs it to restore anything.
func (s *Service) runsLosing(ctx context.Context, server string) ([]string, error) {
	if !s.Records.HasStore() {
		return nil, nil
	}
	summaries, err := s.Records.List(ctx, 0)
	if err != nil {
		return nil, err
	}
	var stranded []string
	for _, summary := range summaries {
		if summary.Simulated || summary.Status.Final() || summary.Status == engine.Draft {
			continue
		}
		run, err := s.Records.Show(ctx, summary.ID)
		if err != nil {
			return nil, fmt.Errorf("nmcp cannot tell whether run %s holds anything on %s: %w", summary.ID, server, err)
		}
		if !uses(run, server) {
			continue
		}
		switch {
		case run.Status == engine.Running:
			return nil, fmt.Errorf("run %s is using %s; wait for it, or stop it first", run.ID, server)
		case slices.ContainsFunc(run.Holding, func(held runs.Holding) bool { return held.Server == server }):
			return nil, fmt.Errorf("run %s still holds something on %s, and could no longer release it; resume or cancel that run first", run.ID, server)
		case slices.ContainsFunc(run.Pending, func(write runs.Write) bool { return write.Server == server && write.Approval == runs.InDoubt }):
			return nil, fmt.Errorf("run %s has a write on %s that is in doubt; settle that first", run.ID, server)
		}
		stranded = append(stranded, run.ID)
	}
	if len(stranded) == 0 {
		return nil, nil
	}
	return []string{fmt.Sprintf("These runs have not finished, and can go on only with a server called %s: %s. They hold nothing.", server, strings.Join(stranded, ", "))}, nil
}

func uses(run *runs.Run, server string) bool {
	if run.State.Pinned.InProcess() {
		return false
	}
	_, isBound := run.State.Servers[server]
	return isBound || run.State.Pinned.Server == server || slices.ContainsFunc(run.Writes, func(write runs.Write) bool { return write.Server == server })
}
