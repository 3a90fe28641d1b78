package auth

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/zalando/go-keyring"

	"nmcp/internal/config"
)

// login is all that is needed to use and refresh an OAuth login in a later process.
type login struct {
	Resource     string           `json:"resource,omitempty"`
	MetadataURL  string           `json:"metadataUrl,omitempty"`
	Issuer       string           `json:"issuer,omitempty"`
	ClientID     string           `json:"clientId,omitempty"`
	ClientSecret string           `json:"clientSecret,omitempty"` // only one that registration gave
	AuthMethod   string           `json:"authMethod,omitempty"`
	Scopes       []string         `json:"scopes,omitempty"` // asked for, and found wanting since
	Token        *transport.Token `json:"token,omitempty"`
}

// store keeps one server's login in the system keyring, or else in a private
// file. The file is there in either case, so that the keyring, which may ask
// for a password, is opened only for a server that has a login.
type store struct{ account, file string }

type storeFile struct {
	Login *login `json:"login"` // null: it is in the keyring
}

func newStore(dir, address string) store {
	account := fmt.Sprintf("oauth-%.12x", sha256.Sum256([]byte(address)))
	return store{account: account, file: filepath.Join(dir, "logins", account+".json")}
}

// load returns the zero login if there is none.
func (s store) load() (login, error) {
	data, err := os.ReadFile(s.file)
	if errors.Is(err, fs.ErrNotExist) {
		return login{}, nil
	}
	if err != nil {
		return login{}, fmt.Errorf("the saved login cannot be read: %w", err)
	}
	var file storeFile
	if json.Unmarshal(data, &file) != nil {
		return login{}, nil // logging in again repairs it
	}
	if file.Login != nil {
		return *file.Login, nil
	}
	secret, err := keyring.Get(config.KeyringService, s.account)
	if err != nil && !errors.Is(err, keyring.ErrNotFound) {
		return login{}, fmt.Errorf("the saved login is in the system keyring, which cannot be read (%w); unlock it, or log in again", err)
	}
	var saved login
	_ = json.Unmarshal([]byte(secret), &saved) // as above
	return saved, nil
}

// save returns a sentence for the person if the keyring did not take the login.
func (s store) save(saved login) (notice string, err error) {
	secret, err := json.Marshal(saved)
	if err != nil {
		return "", err
	}
	var file storeFile
	if err := keyring.Set(config.KeyringService, s.account, string(secret)); err != nil {
		file.Login = &saved
		notice = fmt.Sprintf("The system keyring is not available (%v), so the login is in %s, which only you can read.", err, s.file)
	}
	if err := writePrivate(s.file, file); err != nil {
		return "", fmt.Errorf("the login cannot be saved: %w", err)
	}
	return notice, nil
}

// writePrivate replaces a file whole, with mode 0600.
func writePrivate(path string, content storeFile) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new-*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(content), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
