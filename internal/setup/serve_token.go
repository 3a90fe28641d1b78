package setup

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/listen"
	"nmcp/internal/yamldoc"
)

const tokenVariable = "NMCP_SERVE_TOKEN"

var fitToken = regexp.MustCompile(`^[A-Za-z0-9._~+/=-]{20,}$`)

// ServeToken is the bearer token of `nmcp serve`, and where it is kept: in the
// environment, or in a private file so that a client's settings outlast a restart.
func (s *Service) ServeToken() (token listen.Token, kept string, err error) {
	text, kept := os.Getenv(tokenVariable), tokenVariable
	if text == "" {
		text, kept, err = s.tokenFile()
		if err != nil {
			return "", kept, err
		}
	}
	text = strings.TrimSpace(text)
	if !fitToken.MatchString(text) {
		return "", kept, invalid.Errorf("%s has to hold one token of at least 20 letters, digits or ._~+/=-; remove it to get a random one", kept)
	}
	return listen.Token(text), kept, nil
}

func (s *Service) tokenFile() (text, path string, err error) {
	dir, err := s.Workspace.StateDir()
	if err != nil {
		return "", "", err
	}
	path = filepath.Join(dir, "serve.token")
	data, err := files.ReadUpTo(path, 4096)
	if errors.Is(err, os.ErrNotExist) {
		data = []byte(listen.NewToken() + "\n")
		err = os.MkdirAll(dir, 0o700)
		if err == nil {
			err = files.Replace(path, data, 0o600)
		}
	}
	if err != nil {
		return "", path, err
	}
	// What cannot be decoded is no token, which the caller says.
	text, _ = yamldoc.Decode(data)
	return text, path, nil
}
