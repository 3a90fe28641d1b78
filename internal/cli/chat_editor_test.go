package cli

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

func TestTheLineEditor(t *testing.T) {
	const up, down, left = "\x1b[A", "\x1b[B", "\x1b[D"
	for name, c := range map[string]struct {
		keys, want string
		err        error
	}{
		"editing":              {"open 13" + left + "0\x01please \r", "please open 103", nil},
		"history":              {up + up + up + down + "!\r", "newer!", nil},
		"a draft is kept":      {"half" + up + down + "\r", "half", nil},
		"completion":           {"/he\t\r", "/help", nil},
		"a paste is one":       {"\x1b[200~a\ry\r空調\x1b[201~\r", "a\ny\n空調", nil},
		"Ctrl-C clears":        {"wrong\x03right\r", "right", nil},
		"Ctrl-C alone":         {"\x03", "", context.Canceled},
		"Ctrl-D":               {"\x04", "", io.EOF},
		"Ctrl-D within a line": {"ab" + left + "\x04\r", "a", nil},
		"a long paste":         {"\x1b[200~" + strings.Repeat("x\r", 200) + "y\x1b[201~\r", strings.Repeat("x\n", 200) + "y", nil},
	} {
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		got, err := editLine(ctx, strings.NewReader(c.keys), io.Discard, []string{"older", "newer"}, []string{"/help", "/tools"})
		stop()
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
