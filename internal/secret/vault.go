package secret

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"nmcp/internal/value"
)

// credentialPrefix begins the name in a reference to a credential. No variable's name has it.
const credentialPrefix = "config="

// Vault swaps one run's references for their values and back. The zero Vault has none.
type Vault struct {
	nonce string
	// values holds the secret of each reference. It is empty for a variable that is not set.
	values map[string]string
	// known says what is known of each secret.
	known map[string]entry
}

type entry struct {
	// reference is empty for a secret that is only marked.
	reference string
	// sent is set if the call that is being answered holds the reference.
	sent bool
}

// Open reads the variables from the environment. The error names one that is
// not set. The vault is usable even then, for the calls that do not need it.
func Open(variables []string, nonce string, getenv func(string) (string, bool)) (Vault, error) {
	v := Vault{nonce: nonce, values: map[string]string{}, known: map[string]entry{}}
	var err error
	for _, variable := range variables {
		secret, _ := getenv(variable)
		v.values[Reference(variable, nonce)] = secret
		if secret == "" {
			err = cmp.Or(err, unset(variable))
		} else if v.known[secret].reference == "" {
			v.known[secret] = entry{reference: Reference(variable, nonce)}
		}
	}
	return v, err
}

func unset(variable string) error {
	return fmt.Errorf("the plan has a secret input that is read from %s, which is not set; set it and try again", variable)
}

func (v Vault) clone() Vault {
	copied := Vault{nonce: v.nonce, values: map[string]string{}, known: map[string]entry{}}
	maps.Copy(copied.values, v.values)
	maps.Copy(copied.known, v.known)
	return copied
}

// WithCredentials returns a vault that also knows secrets of the config. The
// zero Vault stays as it is: it serves nmcp's own reads, which belong to no run.
func (v Vault) WithCredentials(credentials []string) Vault {
	if v.nonce == "" {
		return v
	}
	v = v.clone()
	for _, secret := range credentials {
		// The digest is short, so that it tells credentials apart and cannot confirm a guess.
		name := Reference(credentialPrefix+value.Digest(v.nonce, secret)[:6], v.nonce)
		v.values[name] = secret
		if _, has := v.known[secret]; has {
			continue
		}
		if Common(secret) {
			// The password postgres is also the name of a database, which a plan must still be able to compare.
			name = ""
		}
		v.known[secret] = entry{reference: name}
	}
	return v
}

// WithMarked returns a vault that also marks these secrets wherever they are repeated.
func (v Vault) WithMarked(secrets []string) Vault {
	if len(secrets) == 0 {
		return v
	}
	v = v.clone()
	for _, secret := range secrets {
		if _, has := v.known[secret]; !has {
			v.known[secret] = entry{}
		}
	}
	return v
}

// ForCall returns the vault for the reply to a call with these arguments, and the secrets that they hold.
func (v Vault) ForCall(args map[string]any) (Vault, []string) {
	if !Hidden(args) {
		return v, nil
	}
	sent := value.Marked(args)
	v = v.WithMarked(sent).clone()
	plain := value.Unmark(args)
	for name, secret := range v.values {
		if secret != "" && value.ContainsText(plain, name) {
			v.known[secret] = entry{reference: name, sent: true}
			sent = append(sent, secret)
		}
	}
	return v, sent
}

// Reveal puts the values into arguments that are about to be sent. It fails if one is not at hand.
func (v Vault) Reveal(args map[string]any) (map[string]any, error) {
	args = value.Unmark(args).(map[string]any)
	var pairs []string
	for _, match := range reference.FindAllStringSubmatch(value.JSON(args), -1) {
		name, variable, nonce := match[0], match[1], match[2]
		secret, listed := v.values[name]
		switch {
		case secret != "":
			pairs = append(pairs, name, secret)
		case listed:
			return nil, unset(variable)
		case nonce == v.nonce && strings.HasPrefix(variable, credentialPrefix):
			return nil, errors.New("the call holds a credential that a tool echoed, and the config no longer has it")
		}
	}
	args = WithoutNeeds(args)
	if len(pairs) == 0 {
		return args, nil
	}
	return value.ReplaceText(args, strings.NewReplacer(pairs...)).(map[string]any), nil
}

// Conceal takes the secrets out of a result, in such a way that Reveal gives it back exactly.
func (v Vault) Conceal(result any) any {
	if len(v.known) == 0 {
		return result
	}
	secrets := slices.Sorted(maps.Keys(v.known))
	if !v.changes(result, secrets) {
		return result
	}
	return v.conceal(result, secrets)
}

// changes reports whether conceal would change a result. Most have no secret, and need no copy.
func (v Vault) changes(result any, secrets []string) bool {
	switch result := result.(type) {
	case string:
		return v.concealString(result, secrets) != result
	case int, uint64, float64:
		return v.concealNumber(result) != result
	case []any:
		return slices.ContainsFunc(result, func(element any) bool { return v.changes(element, secrets) })
	case map[string]any:
		for key, field := range result {
			if v.concealKey(key, secrets) != key || v.changes(field, secrets) {
				return true
			}
		}
	}
	return false
}

func (v Vault) conceal(result any, secrets []string) any {
	switch result := result.(type) {
	case string:
		return v.concealString(result, secrets)
	case int, uint64, float64:
		return v.concealNumber(result)
	case []any:
		list := make([]any, len(result))
		for i, element := range result {
			list[i] = v.conceal(element, secrets)
		}
		return list
	case map[string]any:
		object := make(map[string]any, len(result))
		for key, field := range result {
			object[v.concealKey(key, secrets)] = v.conceal(field, secrets)
		}
		return object
	}
	return result
}

func (v Vault) concealString(text string, secrets []string) string {
	return replace(text, secrets, func(secret, spelling string) string {
		if spelling != secret {
			// A reference would lose the escapes, and an undo would write the text back changed.
			return value.Mark(spelling).(string)
		}
		return v.standIn(secret, text)
	})
}

// concealKey spares a name that is a common word, since a plan has to spell it.
func (v Vault) concealKey(key string, secrets []string) string {
	return replace(key, secrets, func(secret, spelling string) string {
		known := v.known[secret]
		if Common(secret) && (!numeric(secret) || !known.sent) {
			return spelling
		}
		return cmp.Or(known.reference, masked)
	})
}

func (v Vault) concealNumber(number any) any {
	text := value.Text(number)
	for secret, known := range v.known {
		// A PIN that is echoed as a number loses its leading zeros.
		if secret != text && (!known.sent || strings.TrimLeft(secret, "0") != text) {
			continue
		}
		if known.reference != "" && (known.sent || !Common(secret)) {
			return known.reference
		}
		return value.Mark(number)
	}
	return number
}

// standIn is what takes the place of a secret in text. One that may be there
// by chance gets a mark, with which expressions can still compute.
func (v Vault) standIn(secret, text string) string {
	known := v.known[secret]
	byChance := Common(secret) && !known.sent && secret != text
	if known.reference == "" || byChance {
		return value.Mark(secret).(string)
	}
	return known.reference
}

// ConcealText is Conceal for a message, or for the text beside a result.
func (v Vault) ConcealText(text string) string {
	return replace(text, slices.Sorted(maps.Keys(v.known)), func(secret, spelling string) string {
		if v.known[secret].reference == "" {
			return value.Mark(spelling).(string)
		}
		return v.standIn(secret, text)
	})
}

// Defuse rewrites what looks like a mark in data from a server, which could
// otherwise hide a value from the person who approves it.
func Defuse(v any) any {
	if !value.HasMark(v) {
		return v
	}
	return value.ReplaceText(v, strings.NewReplacer(value.MarkPrefix, "[secret:"))
}
