package auth

import (
	"errors"
	"io/fs"
	"net/url"
	"os"

	"github.com/zalando/go-keyring"

	"nmcp/internal/config"
)

// Forget deletes the OAuth login that is saved for an address, if there is one.
func Forget(stateDir, address string) error {
	endpoint, err := url.Parse(address)
	if err != nil {
		return err
	}
	saved := newStore(stateDir, withoutQuery(endpoint))
	err = os.Remove(saved.file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// With no keyring, the file was all that there was.
	_ = keyring.Delete(config.KeyringService, saved.account)
	return err
}
