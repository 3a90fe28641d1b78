// Package setup holds init, the settings that a page may change, and the doctor.
package setup

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/workspace"
)

// Service reads and changes the config.
type Service struct {
	Workspace *workspace.Workspace
	// ConnectOptions says how servers are reached.
	ConnectOptions func(*config.Config) connect.Options
	// Reload has later work go by the config as it is on disk.
	Reload func()
	// Records and MoveNotes are for what refers to a server by its name.
	Records   *runs.Records
	MoveNotes func(from, to string) error

	// changing is held while the config file is being changed.
	changing sync.Mutex
}

// Additions is what to add to the config. Each part is optional.
type Additions struct {
	Name   string
	Server config.NewServer
	// Import is a file of another client.
	Import        string
	LLM           config.NewLLM
	StarterPolicy bool
	Replace       bool
}

// ConfigFile is the config file that is in use, or else where a new one belongs.
func (s *Service) ConfigFile() (string, error) {
	if file := s.Workspace.ConfigOptions().File; file != "" {
		return file, nil
	}
	loaded, err := config.Load(s.Workspace.ConfigOptions())
	if err != nil {
		return "", invalid.Wrap(err)
	}
	return cmp.Or(loaded.File, loaded.DefaultFile), nil
}

// Added is what Configure has done.
type Added struct {
	File  string   `json:"file"`
	Parts []string `json:"added"`
	// Variables names those that have to be set before the imported servers can be used.
	Variables []string `json:"variables,omitempty"`
}

// Configure adds to the config file. It writes nothing unless the result is a valid config, and
// this process goes on with the old one. ask, which may be nil, answers the inputs of an imported file.
func (s *Service) Configure(add Additions, ask func(config.Input) (config.Answer, error)) (Added, error) {
	return s.rewriteConfig(func(editor *config.Editor) error { return s.edit(editor, add, ask) })
}

func (s *Service) rewriteConfig(edit func(*config.Editor) error) (Added, error) {
	file, err := s.ConfigFile()
	if err != nil {
		return Added{}, err
	}
	editor, err := config.Edit(file)
	if err != nil {
		return Added{}, invalid.Wrap(err)
	}
	if err := edit(editor); err != nil {
		return Added{}, invalid.Wrap(err)
	}
	text, err := editor.Text()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o700)
	}
	if err == nil {
		err = s.checkConfig(file, text)
	}
	if err == nil {
		err = files.Replace(file, text, 0o600)
	}
	return Added{File: file, Parts: editor.Added, Variables: editor.Variables}, err
}

func (s *Service) edit(editor *config.Editor, add Additions, ask func(config.Input) (config.Answer, error)) error {
	editor.Replace = add.Replace
	var errs []error
	if add.Import != "" {
		options := s.Workspace.ConfigOptions()
		options.File = add.Import
		errs = append(errs, editor.Import(options, ask))
	}
	if add.Server != (config.NewServer{}) {
		errs = append(errs, editor.AddServer(add.Name, add.Server))
	}
	if add.LLM != (config.NewLLM{}) {
		errs = append(errs, editor.SetLLM(add.LLM))
	}
	if add.StarterPolicy {
		errs = append(errs, editor.AddStarterPolicy())
	}
	return errors.Join(errs...)
}

// checkConfig loads text from beside file, where its relative paths will point.
func (s *Service) checkConfig(file string, text []byte) error {
	options := s.Workspace.ConfigOptions()
	options.File = file + ".new"
	if err := os.WriteFile(options.File, text, 0o600); err != nil {
		return err
	}
	defer os.Remove(options.File)
	_, err := config.Load(options)
	faults, _ := errors.AsType[diag.List](err)
	for i := range faults {
		faults[i].File = file
		faults[i].Message = "it is left as it was, since with this change " + faults[i].Message
	}
	return err
}

// Certificate returns the certificate of an https address if it is not trusted. No credential is sent.
func (s *Service) Certificate(ctx context.Context, url string) *connect.CertificateError {
	conn, err := connect.Dial(ctx, config.Server{Name: "new", URL: url}, s.ConnectOptions(&config.Config{Getenv: os.LookupEnv}))
	if err == nil {
		conn.Close()
	}
	untrusted, _ := errors.AsType[*connect.CertificateError](err)
	return untrusted
}

// Login signs in to an OAuth server. open is given the address for a browser.
func (s *Service) Login(ctx context.Context, name string, open func(url string) error) error {
	loaded, err := s.Workspace.Config()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(loaded.Servers, func(server config.Server) bool { return server.Name == name })
	if i < 0 {
		return invalid.Errorf("the config has no server %q; `nmcp doctor` lists them", name)
	}
	return connect.Login(ctx, loaded.Servers[i], s.ConnectOptions(loaded), open)
}

// HasPolicy reports whether the config has any rule.
func (s *Service) HasPolicy() bool {
	policy, _ := s.Workspace.Policy()
	return len(policy) > 0
}
