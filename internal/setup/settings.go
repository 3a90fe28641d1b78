package setup

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"nmcp/internal/config"
	"nmcp/internal/invalid"
	"nmcp/internal/value"
)

// Settings is what a page may see and change of the config. It holds no secret.
type Settings struct {
	File      string
	Servers   []ServerSettings
	Model     ModelSettings
	HasPolicy bool
}

// ServerSettings is a server. One that is a program has only its name.
type ServerSettings struct {
	Name, URL, Username, Agent string
	// Secret is the password or, with no Username, the token.
	Secret Secret
}

// ModelSettings is the model; Provider is empty if there is none.
type ModelSettings struct {
	Provider, Model, BaseURL string
	Key                      Secret
}

// Outcome is what there is to say of a change that has been made.
type Outcome struct {
	Notes []string
	// Unsaved is set if a secret that was typed will be lost, and says what to do about that.
	Unsaved string
}

// Unconfirmed is the error of a change that would lose something. Nothing has been changed.
type Unconfirmed struct {
	Losses []string
}

func (u *Unconfirmed) Error() string { return strings.Join(u.Losses, " ") }

// Token confirms these very losses.
func (u *Unconfirmed) Token() string { return value.Digest(u.Error())[:16] }

func confirm(losses []string, token string) error {
	if unconfirmed := (&Unconfirmed{losses}); len(losses) > 0 && unconfirmed.Token() != token {
		return unconfirmed
	}
	return nil
}

// Settings reads the settings.
func (s *Service) Settings() (shown Settings, err error) {
	loaded, err := s.Workspace.Config()
	if err != nil {
		return shown, err
	}
	shown.File, err = s.ConfigFile()
	if err != nil {
		return shown, err
	}
	written := config.AsWritten(loaded)
	for _, server := range loaded.Servers {
		if server.Command != "" {
			shown.Servers = append(shown.Servers, ServerSettings{Name: server.Name})
			continue
		}
		secret := s.describeSecret(written.ServerSetting(server.Name, "token"), server.Token)
		if server.Username != "" {
			secret = s.describeSecret(written.ServerSetting(server.Name, "password"), server.Password)
		}
		shown.Servers = append(shown.Servers, ServerSettings{server.Name, server.Address(), server.Username, server.Agent, secret})
	}
	llm := loaded.LLM
	shown.Model = ModelSettings{Provider: llm.Provider, Model: llm.Model, Key: s.describeSecret(written.LLMSetting("apiKey"), llm.APIKey)}
	if llm.BaseURL != "" {
		shown.Model.BaseURL = config.Server{URL: llm.BaseURL}.Address()
	}
	shown.HasPolicy = len(loaded.Policy) > 0
	return shown, nil
}

// Server is the server of that name, or else the zero one.
func (s Settings) Server(name string) ServerSettings {
	if i := slices.IndexFunc(s.Servers, func(server ServerSettings) bool { return server.Name == name }); i >= 0 {
		return s.Servers[i]
	}
	return ServerSettings{}
}

// change edits the config as it is on disk now, and goes on with the result.
func (s *Service) change(edit func(*config.Editor, Settings) error) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	// Whether an address has changed must not be judged by an old reading.
	s.Workspace.Reload()
	defer s.Reload()
	now, err := s.Settings()
	if err != nil {
		return err
	}
	if strings.EqualFold(filepath.Ext(now.File), ".json") {
		return invalid.Errorf("%s is JSON, which nmcp would rewrite as YAML; change it in an editor", now.File)
	}
	_, err = s.rewriteConfig(func(editor *config.Editor) error { return edit(editor, now) })
	return err
}

// changeServers is change for an edit of the servers.
func (s *Service) changeServers(edit func(*config.Editor, Settings) error) error {
	return s.change(func(editor *config.Editor, now Settings) error {
		loaded, err := s.Workspace.Config()
		if err != nil {
			return err
		}
		if err := editor.KeepStationOfVariables(loaded); err != nil {
			return err
		}
		return edit(editor, now)
	})
}

// AddStarterPolicy adds the starter policy to a config that has none.
func (s *Service) AddStarterPolicy() error {
	return s.change(func(editor *config.Editor, _ Settings) error { return editor.AddStarterPolicy() })
}

// NameSiteFile sets a server's site file, by its path from the config's folder.
func (s *Service) NameSiteFile(server, file string) error {
	return s.changeServers(func(editor *config.Editor, _ Settings) error { return editor.SetSite(server, file) })
}

// ServerChange is a server as a person has typed it.
type ServerChange struct {
	Name, URL, Username, Agent string
	// Secret is the password, or with no Username the token. If it is empty, the one that was saved for this URL stays.
	Secret string
	// Fingerprint pins a certificate that is not trusted.
	Fingerprint string
	Replace     bool
	// Confirmed is the Token of an earlier Unconfirmed.
	Confirmed string
}

// ChangeServer saves a server that is reached at a URL; it never adds a program. It saves nothing, and returns a
// *connect.CertificateError, for a new address whose certificate is neither trusted nor pinned. It returns an
// *Unconfirmed for a change that would drop a setting.
func (s *Service) ChangeServer(ctx context.Context, c ServerChange) (outcome Outcome, err error) {
	if c.Name == "" {
		return outcome, invalid.Errorf("the server needs a name")
	}
	err = s.changeServers(func(editor *config.Editor, settings Settings) error {
		now := settings.Server(c.Name)
		switch {
		case !c.Replace && editor.HasServer(c.Name):
			return fmt.Errorf("there is a server %s already; change that one, or choose another name", c.Name)
		case c.Replace && now.Name == "":
			return fmt.Errorf("there is no longer a server %s; reload the page", c.Name)
		}
		if err := c.check(now); err != nil {
			return err
		}
		server := config.NewServer{URL: c.URL, Username: c.Username, Agent: c.Agent, Fingerprint: c.Fingerprint}
		var secret typedSecret
		if c.Username != "" {
			secret = newTypedSecret("password", c.Secret, c.URL, c.Name, c.Username)
			server.Password = secret.reference()
		} else {
			secret = newTypedSecret("token", c.Secret, c.URL, c.Name)
			server.Token = secret.reference()
		}
		dropped, err := editor.ChangeServer(c.Name, server, config.NewServer{URL: now.URL, Username: now.Username, Agent: now.Agent})
		if err != nil {
			return err
		}
		isSecure := strings.HasPrefix(c.URL, "https:") || strings.HasPrefix(c.URL, "wss:")
		if c.URL != now.URL && isSecure && c.Fingerprint == "" {
			if untrusted := s.Certificate(ctx, c.URL); untrusted != nil {
				return untrusted
			}
		}
		if err := confirm(append(c.losses(now, dropped), secret.lossOf(now.Secret)...), c.Confirmed); err != nil {
			return err
		}
		return s.store(secret, &outcome)
	})
	return outcome, err
}

// check looks only at what has been changed, since the rest stays as the file has it.
func (c ServerChange) check(now ServerSettings) error {
	if c.URL != now.URL || c.URL == "" {
		return literalSettings(c.URL, []string{"https", "http", "wss", "ws"}, c.Name, c.Username, c.Agent, c.Fingerprint)
	}
	changed := slices.DeleteFunc([]string{c.Username, c.Agent, c.Fingerprint}, func(typed string) bool { return typed == now.Username || typed == now.Agent })
	return literalSettings("", []string{""}, changed...)
}

func (c ServerChange) losses(now ServerSettings, dropped []string) []string {
	// A login may also stand inside the old address, where it has no key.
	if c.URL != now.URL && c.Secret == "" && now.Secret.lasts() && !slices.Contains(dropped, "password") && !slices.Contains(dropped, "token") {
		dropped = append(dropped, "login")
	}
	switch {
	case len(dropped) == 0:
		return nil
	case c.URL == now.URL:
		return []string{"With no user name, the saved password is dropped."}
	}
	return []string{fmt.Sprintf("What was set for %s is not sent to another address, so this is dropped: %s.", now.URL, strings.Join(dropped, ", "))}
}

// ModelChange is a model as a person has typed it.
type ModelChange struct {
	Provider, Model, BaseURL string
	// Key may be empty. The saved one then stays, if the provider and the address do.
	Key string
	// Confirmed is the Token of an earlier Unconfirmed.
	Confirmed string
}

// ChangeModel saves the model. It returns an *Unconfirmed for a change that would drop the key.
func (s *Service) ChangeModel(c ModelChange) (outcome Outcome, err error) {
	if !slices.Contains(config.ProviderNames(), c.Provider) {
		return outcome, invalid.Errorf("choose the provider: %s", strings.Join(config.ProviderNames(), ", "))
	}
	err = s.change(func(editor *config.Editor, settings Settings) error {
		now := settings.Model
		moved := c.Provider != now.Provider || strings.TrimSuffix(c.BaseURL, "/") != strings.TrimSuffix(now.BaseURL, "/")
		key := newTypedSecret("key", c.Key, c.BaseURL, c.Provider)
		llm, err := c.toWrite(editor, moved)
		if err != nil {
			return err
		}
		llm.APIKey = key.reference()
		var losses []string
		if moved && c.Key == "" && now.Key.State != NoSecret {
			losses = []string{fmt.Sprintf("The key for %s is not sent to %s, so it is dropped from the settings.",
				cmp.Or(now.BaseURL, now.Provider), cmp.Or(c.BaseURL, c.Provider))}
		}
		if err := confirm(append(losses, key.lossOf(now.Key)...), c.Confirmed); err != nil {
			return err
		}
		if now.Provider != "" && c.Provider != now.Provider {
			outcome.Notes = append(outcome.Notes, fmt.Sprintf("The provider is now %s, and was %s.", c.Provider, now.Provider))
		}
		if c.Key != "" && now.Key.lasts() {
			outcome.Notes = append(outcome.Notes, "The key that you typed takes the place of the earlier one.")
		}
		outcome.Notes = append(outcome.Notes, losses...)
		if err := editor.ChangeLLM(llm, moved); err != nil {
			return err
		}
		return s.store(key, &outcome)
	})
	return outcome, err
}

// toWrite is the model's section, less its key.
func (c ModelChange) toWrite(editor *config.Editor, moved bool) (config.NewLLM, error) {
	llm := config.NewLLM{Provider: c.Provider, Model: c.Model, BaseURL: c.BaseURL}
	// Naming the provider would bring the key in its usual variable to an address that never had it.
	hasNoKeyForAddress := c.Key == "" && c.BaseURL != "" && c.Provider != "ollama"
	switch {
	case !moved:
		// What the file says of the address stays, variables and all.
		llm.BaseURL = ""
		if editor.LLMSetting("provider") == "" && editor.LLMSetting("baseUrl") != "" {
			llm.Provider = ""
		}
	case hasNoKeyForAddress && c.Provider != "openai":
		return llm, invalid.Errorf("type the key that %s takes; for a server that takes none and answers as OpenAI does, choose openai", c.BaseURL)
	case hasNoKeyForAddress:
		llm.Provider = ""
	}
	if llm.Provider == "" && llm.Model == "" {
		return llm, invalid.Errorf("name the model that %s serves", c.BaseURL)
	}
	return llm, literalSettings(llm.BaseURL, []string{"https", "http", ""}, llm.Model)
}

// literalSettings refuses what the config would read as a command, a variable or a login. The scheme "" allows no address.
func literalSettings(address string, schemes []string, others ...string) error {
	if strings.Contains(address+" "+strings.Join(others, " "), "${") {
		return invalid.Errorf("a setting cannot name a variable here; write that in the config file")
	}
	parsed, err := url.Parse(address)
	switch {
	case address == "" && slices.Contains(schemes, ""):
	case err != nil || parsed.Hostname() == "" || parsed.Scheme == "" || !slices.Contains(schemes, parsed.Scheme):
		return invalid.Errorf("the address must be a URL, such as https://host/path")
	case parsed.User != nil || strings.Contains(address, "***") || config.Server{URL: address}.Address() != address:
		return invalid.Errorf("the address seems to hold a login or key; give that in its own field")
	}
	return nil
}
