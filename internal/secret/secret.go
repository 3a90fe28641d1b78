// Package secret keeps a plan's secret inputs out of everything that is stored
// or shown. A plan works with a reference; the value takes its place only on
// the wire.
package secret

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"nmcp/internal/value"
)

var reference = regexp.MustCompile(`⟦secret [^⟧ ]+ [0-9a-zA-Z]+⟧`)

// Reference stands for an environment variable in one run. The run's nonce
// keeps a tool result from forging one.
func Reference(variable, nonce string) string {
	return "⟦secret " + variable + " " + nonce + "⟧"
}

// In reports whether any part of v refers to a secret.
func In(v any) bool {
	switch v := v.(type) {
	case string:
		return strings.Contains(v, "⟦secret ")
	case []any:
		return slices.ContainsFunc(v, In)
	case map[string]any:
		for _, field := range v {
			if In(field) {
				return true
			}
		}
	}
	return false
}

// Mask is text as it may be shown.
func Mask(text string) string {
	return reference.ReplaceAllLiteralString(text, "***")
}

// Vault swaps one run's references for their values and back. The zero Vault has none.
type Vault struct {
	reveal, conceal *strings.Replacer
}

// Open reads the variables from the environment.
func Open(variables []string, nonce string, getenv func(string) (string, bool)) (Vault, error) {
	if len(variables) == 0 {
		return Vault{}, nil
	}
	var reveal []string
	var forms [][2]string
	for _, variable := range variables {
		secret, _ := getenv(variable)
		if secret == "" {
			return Vault{}, fmt.Errorf("the plan has a secret input that is read from %s, which is not set; set it and try again", variable)
		}
		reveal = append(reveal, Reference(variable, nonce), secret)
		// A result's text is often JSON, where quotes and backslashes are escaped.
		quoted := value.JSON(secret)
		for _, form := range []string{secret, quoted[1 : len(quoted)-1]} {
			forms = append(forms, [2]string{form, Reference(variable, nonce)})
		}
	}
	// The longest first, in case one secret contains another.
	slices.SortStableFunc(forms, func(a, b [2]string) int { return cmp.Compare(len(b[0]), len(a[0])) })
	var conceal []string
	for _, form := range forms {
		conceal = append(conceal, form[:]...)
	}
	return Vault{strings.NewReplacer(reveal...), strings.NewReplacer(conceal...)}, nil
}

// Reveal puts the values into arguments that are about to be sent.
func (v Vault) Reveal(args map[string]any) map[string]any {
	if v.reveal == nil {
		return args
	}
	return value.ReplaceText(args, v.reveal).(map[string]any)
}

// Conceal takes the values out of what a server sent back.
func (v Vault) Conceal(result any) any {
	if v.conceal == nil {
		return result
	}
	return value.ReplaceText(result, v.conceal)
}

// ConcealText is Conceal for a message.
func (v Vault) ConcealText(text string) string {
	return v.Conceal(text).(string)
}
