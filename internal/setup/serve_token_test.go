package setup_test

import (
	"os"
	"path/filepath"
	"testing"

	"nmcp/internal/app"
	"nmcp/internal/invalid"
)

func TestTheTokenIsPrivateAndSurvivesAnEditor(t *testing.T) {
	t.Setenv("NMCP_SERVE_TOKEN", "")
	a := app.New(app.Options{Home: filepath.Join(t.TempDir(), "new")})
	token, file, err := a.Setup.ServeToken()
	if info, _ := os.Stat(file); err != nil || info.Mode().Perm()&0o077 != 0 && filepath.Separator == '/' {
		t.Fatal(info, err)
	}
	for text, fits := range map[string]bool{"\uFEFF" + string(token) + "\r\n": true, "": false, "two tokens, each of some length": false} {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if read, _, err := a.Setup.ServeToken(); (read == token) != fits || invalid.Is(err) == fits {
			t.Errorf("%q: %q, %v", text, read, err)
		}
	}
}
