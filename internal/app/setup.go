package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/zalando/go-keyring"

	"nmcp/internal/building/niagara"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/diag"
)

// Setup is what to add to the config. Each part is optional.
type Setup struct {
	Name   string
	Server config.NewServer
	// Import is a Claude Desktop, VS Code or Cursor file.
	Import        string
	LLM           config.NewLLM
	StarterPolicy bool
	Replace       bool
}

// ConfigFile is the config file that is in use, or else where a new one belongs.
func (a *App) ConfigFile() (string, error) {
	if a.options.ConfigFile != "" {
		return a.options.ConfigFile, nil
	}
	loaded, err := config.Load(a.configOptions())
	if err != nil {
		return "", Invalid(err)
	}
	return cmp.Or(loaded.File, loaded.DefaultFile), nil
}

// Configure adds to the config file, and says what it added. It writes nothing
// unless the result is a valid config. This App goes on with the old one.
func (a *App) Configure(setup Setup) (file string, added []string, err error) {
	return a.rewriteConfig(func(editor *config.Editor) error { return a.edit(editor, setup) })
}

func (a *App) rewriteConfig(edit func(*config.Editor) error) (file string, added []string, err error) {
	if file, err = a.ConfigFile(); err != nil {
		return "", nil, err
	}
	editor, err := config.Edit(file)
	if err != nil {
		return "", nil, Invalid(err)
	}
	if err := edit(editor); err != nil {
		return "", nil, Invalid(err)
	}
	text, err := editor.Text()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o700)
	}
	if err == nil {
		err = a.checkConfig(file, text)
	}
	if err == nil {
		err = replaceFile(file, text, 0o600)
	}
	return file, editor.Added, err
}

func (a *App) edit(editor *config.Editor, setup Setup) error {
	editor.Replace = setup.Replace
	var errs []error
	if setup.Import != "" {
		options := a.configOptions()
		options.File = setup.Import
		errs = append(errs, editor.Import(options))
	}
	if setup.Server != (config.NewServer{}) {
		errs = append(errs, editor.AddServer(setup.Name, setup.Server))
	}
	if setup.LLM != (config.NewLLM{}) {
		errs = append(errs, editor.SetLLM(setup.LLM))
	}
	if setup.StarterPolicy {
		errs = append(errs, editor.AddStarterPolicy())
	}
	return errors.Join(errs...)
}

// checkConfig loads text from beside file, where its relative paths will point.
func (a *App) checkConfig(file string, text []byte) error {
	options := a.configOptions()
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

// KeepSecret stores a secret in the system keyring, and returns how a config refers to it.
func KeepSecret(name, secret string) (string, error) {
	return "keyring:" + name, keyring.Set(config.KeyringService, name, secret)
}

// Certificate returns the certificate of an https address if it is not trusted. No credential is sent.
func (a *App) Certificate(ctx context.Context, url string) *connect.CertificateError {
	conn, err := connect.Dial(ctx, config.Server{Name: "new", URL: url}, connect.Options{Version: a.options.Version, Vendor: niagara.Vendor()})
	if err == nil {
		conn.Close()
	}
	untrusted, _ := errors.AsType[*connect.CertificateError](err)
	return untrusted
}

// Login signs in to an OAuth server. open is given the address for a browser.
func (a *App) Login(ctx context.Context, name string, open func(url string) error) error {
	loaded, err := a.config()
	if err != nil {
		return err
	}
	i := slices.IndexFunc(loaded.Servers, func(server config.Server) bool { return server.Name == name })
	if i < 0 {
		return invalidf("the config has no server %q; `nmcp doctor` lists them", name)
	}
	return connect.Login(ctx, loaded.Servers[i], a.connectOptions(loaded), open)
}

// HasPolicy reports whether the config has any rule.
func (a *App) HasPolicy() bool {
	policy, _ := a.policy()
	return len(policy) > 0
}
