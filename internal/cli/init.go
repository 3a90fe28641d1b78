package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"

	"nmcp/internal/config"
	"nmcp/internal/invalid"
	"nmcp/internal/setup"
	"nmcp/internal/view"
)

func newInitCommand(s *session) *cli.Command {
	return &cli.Command{
		Name: "init", Usage: "add a server, a model or the starter policy to the config; with no flags, ask",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "name", Value: "station", Usage: "call the server `NAME`"},
			&cli.StringFlag{Name: "url", Usage: "reach it at `URL`"},
			&cli.StringFlag{Name: "command", Usage: "start it with the command `LINE`"},
			&cli.StringFlag{Name: "username", Usage: "log in as `NAME`"},
			&cli.StringFlag{Name: "password-env", Value: "NIAGARA_PASSWORD", Usage: "read the password from the variable `NAME`"},
			&cli.StringFlag{Name: "token-env", Usage: "read the token from the variable `NAME`"},
			&cli.StringFlag{Name: "agent", Usage: "give the server `NAME` as the agent"},
			&cli.StringFlag{Name: "ca-file", Usage: "trust the certificate authority in `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "fingerprint", Usage: "trust the one certificate with this `SHA256`"},
			&cli.StringFlag{Name: "import", Usage: "add the servers of another MCP client's `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "provider", Usage: "plan with openai, anthropic, xai, openrouter or ollama"},
			&cli.StringFlag{Name: "model", Usage: "plan with the model `NAME`"},
			&cli.StringFlag{Name: "base-url", Usage: "reach the model at `URL`"},
			&cli.BoolFlag{Name: "starter-policy", Usage: "deny restarts, emergency actions and smoke, fire and freeze points"},
			&cli.BoolFlag{Name: "show-policy", Usage: "print the starter policy, and change nothing"},
			&cli.BoolFlag{Name: "force", Usage: "replace a server or model that is there"},
		},
		Action: s.action(0, 0, runInit),
	}
}

func runInit(ctx context.Context, s *session, command *cli.Command, _ []string) error {
	if command.Bool("show-policy") {
		return s.result(map[string]any{"policy": config.StarterPolicy}, func(p *view.Printer) { p.Text("", config.StarterPolicy) })
	}
	add, err := setupFromFlags(command)
	asking := add == setup.Additions{Name: add.Name, Replace: add.Replace}
	switch {
	case err != nil:
	case asking && s.keyboard == nil:
		err = invalid.Errorf("with no terminal, give --url, --command, --import, --provider or --starter-policy; see `nmcp init --help`")
	case asking:
		err = (&wizard{session: s, ctx: ctx}).fillIn(&add)
	}
	if err != nil {
		return err
	}
	var ask func(config.Input) (config.Answer, error)
	if s.keyboard != nil {
		ask = (&wizard{session: s, ctx: ctx}).askInput
	}
	added, err := s.app().Setup.Configure(add, ask)
	if err != nil {
		return err
	}
	for _, name := range added.Variables {
		s.err.Warn("set the variable " + name + " before you run nmcp; it stands for one of VS Code's inputs")
	}
	return s.result(added, func(p *view.Printer) {
		s.hints(p).Line("Added %s to %s.\nCheck it with `nmcp doctor`.", strings.Join(added.Parts, ", "), added.File)
	})
}

func setupFromFlags(command *cli.Command) (add setup.Additions, err error) {
	flag := command.String
	add = setup.Additions{Name: flag("name"), Import: flag("import"), StarterPolicy: command.Bool("starter-policy"), Replace: command.Bool("force"),
		Server: config.NewServer{URL: flag("url"), Command: flag("command"), Username: flag("username"), Agent: flag("agent"), Fingerprint: flag("fingerprint")},
		LLM:    config.NewLLM{Provider: flag("provider"), Model: flag("model"), BaseURL: flag("base-url")}}
	if add.Server.Username != "" {
		add.Server.Password = "${" + flag("password-env") + "}"
	}
	if flag("token-env") != "" {
		add.Server.Token = "${" + flag("token-env") + "}"
	}
	if flag("ca-file") != "" {
		add.Server.CAFile, err = filepath.Abs(flag("ca-file"))
	}
	if add.Server != (config.NewServer{}) && (flag("url") == "") == (flag("command") == "") {
		return add, invalid.Errorf("a server needs either --url or --command")
	}
	return add, err
}

// wizard asks for a setup. After an error it asks nothing more.
type wizard struct {
	*session
	ctx context.Context
	err error
}

func (w *wizard) ask(question, fallback string) (answer string) {
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	if w.err == nil {
		answer, w.err = w.keyboard.ask(w.ctx, view.Format("%s:", question))
	}
	if answer == "" {
		return fallback
	}
	return answer
}

func (w *wizard) agrees(question, fallback string) bool {
	return strings.HasPrefix(strings.ToLower(w.ask(question+" (yes or no)", fallback)), "y")
}

func (w *wizard) fillIn(add *setup.Additions) error {
	target := w.ask("A station's address, a server's command, or another MCP client's file", "")
	info, statErr := os.Stat(target)
	switch {
	case target == "":
	case statErr == nil && !info.IsDir() && slices.Contains([]string{".json", ".jsonc", ".toml", ".code-workspace"}, filepath.Ext(target)):
		add.Import = target
	case strings.Contains(target, "://") || !strings.ContainsAny(target, ` /\`) && strings.ContainsAny(target, ".:"):
		w.askURL(add, target)
	default:
		add.Server.Command, add.Name = strings.TrimPrefix(target, "@stdio:"), w.ask("Its name", "server")
	}
	add.LLM.Provider = w.ask("The model's provider: openai, anthropic, xai, openrouter or ollama; empty to leave it", "")
	if add.LLM.Provider != "" {
		add.LLM.Model = w.ask("The model; empty for the provider's default", "")
	}
	if w.err == nil && target == "" && add.LLM.Provider == "" {
		return invalid.Errorf("there is nothing to add")
	}
	return w.err
}

func (w *wizard) askURL(add *setup.Additions, address string) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	if strings.Count(strings.TrimSuffix(address, "/"), "/") == 2 {
		address = strings.TrimSuffix(address, "/") + "/nmcp"
	}
	server := &add.Server
	server.URL, add.Name = address, w.ask("Its name", add.Name)
	if w.err != nil {
		return
	}
	if untrusted := w.app().Setup.Certificate(w.ctx, address); untrusted != nil {
		w.session.err.Line("Its certificate is not trusted, as is usual for a station.\n  subject  %s\n  SHA-256  %s", untrusted.Subject, untrusted.Fingerprint)
		if w.agrees("Is that the fingerprint in the station's certificate manager? It will be pinned", "no") {
			server.Fingerprint = untrusted.Fingerprint
		}
	}
	server.Username = w.ask("User name; empty for none", "")
	if server.Username != "" {
		server.Password = w.secret("Password", setup.SecretName(address, add.Name, server.Username), "NIAGARA_PASSWORD")
	} else {
		server.Token = w.secret("Token; empty for none", setup.SecretName(address, add.Name), "NIAGARA_TOKEN")
	}
	if strings.HasSuffix(address, "/nmcp") && !w.app().Setup.HasPolicy() {
		add.StarterPolicy = w.agrees("Deny restarts, emergency actions and smoke, fire and freeze points?", "yes")
	}
}

// secret asks for a secret and returns how the config refers to it. It is never written to the file.
func (w *wizard) secret(question, account, variable string) string {
	typed := ""
	if w.err == nil {
		typed, w.err = w.keyboard.askSecret(w.ctx, view.Format("%s:", question))
	}
	if typed == "" {
		return ""
	}
	reference, err := setup.KeepSecret(account, typed)
	if err != nil {
		w.session.err.Warn("that is not saved, since there is no system keyring to keep it in; set the variable " + variable + " before you run nmcp")
		return "${" + variable + "}"
	}
	return reference
}

// askInput asks what VS Code would. A password goes to the keyring, and never to the file.
func (w *wizard) askInput(in config.Input) (config.Answer, error) {
	question := cmp.Or(in.Description, in.ID)
	if len(in.Options) > 0 {
		question += " (" + strings.Join(in.Options, ", ") + ")"
	}
	if !in.Password {
		text := w.ask(question, in.Default)
		if text == in.Default {
			return config.Answer{}, w.err
		}
		return config.Answer{Text: text}, w.err
	}
	typed, err := w.keyboard.askSecret(w.ctx, view.Format("%s:", question))
	if err != nil || typed == "" {
		return config.Answer{}, err
	}
	// Many files call their input "token", and one must not take the place of another's.
	account := in.ID + "-" + strings.ToLower(rand.Text()[:6])
	_, keyringErr := setup.KeepSecret(account, typed)
	if keyringErr != nil {
		w.session.err.Warn("that is not saved, since there is no system keyring to keep it in")
		account = ""
	}
	return config.Answer{Keyring: account}, nil
}
