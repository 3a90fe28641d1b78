package setup

import (
	"errors"
	"regexp"
	"strings"

	"github.com/zalando/go-keyring"

	"nmcp/internal/config"
	"nmcp/internal/value"
)

// SecretState is how long a password, token or key will last.
type SecretState string

// The states of a secret.
const (
	NoSecret SecretState = ""
	// SecretSaved is in the keyring or in the config.
	SecretSaved SecretState = "saved"
	// SecretInEnvironment is in a variable that nmcp was started with.
	SecretInEnvironment SecretState = "environment"
	// SecretTemporary was typed where there is no keyring, and is lost when this process ends.
	SecretTemporary SecretState = "temporary"
	// SecretMissing is in a variable that is not set.
	SecretMissing SecretState = "missing"
)

// Secret says where a secret is, and never what.
type Secret struct {
	State SecretState
	// Variable is the one that the config reads it from, if any.
	Variable string
}

func (s Secret) lasts() bool { return s.State == SecretSaved || s.State == SecretInEnvironment }

var wholeVariable = regexp.MustCompile(`^\$\{(?:env:)?(\w+)\}$`)

// describeSecret takes a setting as the file has it, and as it was loaded.
func (s *Service) describeSecret(written, loaded string) Secret {
	named := wholeVariable.FindStringSubmatch(written)
	switch {
	case named == nil && loaded == "":
		return Secret{}
	case written == "":
		return Secret{State: SecretInEnvironment}
	case named == nil:
		return Secret{State: SecretSaved}
	case s.Workspace.Variables()[named[1]] != "":
		return Secret{SecretTemporary, named[1]}
	case loaded == written || loaded == "":
		return Secret{SecretMissing, named[1]}
	}
	return Secret{SecretInEnvironment, named[1]}
}

// ownSecret finds the names that SecretName makes.
var ownSecret = regexp.MustCompile(`NMCP_SECRET_[0-9A-F]{16}`)

// SecretName names a secret after where it goes, so that no other address can come to share it.
func SecretName(destination ...string) string {
	return "NMCP_SECRET_" + strings.ToUpper(value.Digest(strings.Join(destination, "\n"))[:16])
}

// KeepSecret stores a secret in the system keyring, and returns how a config refers to it.
func KeepSecret(name, secret string) (string, error) {
	return "keyring:" + name, keyring.Set(config.KeyringService, name, secret)
}

// typedSecret is a secret from a form, which is stored only once the rest of the change is settled.
type typedSecret struct {
	// noun is password, token or key.
	noun, name, text string
	// isTemporary is set if there is no keyring.
	isTemporary bool
}

func newTypedSecret(noun, text string, destination ...string) typedSecret {
	secret := typedSecret{noun: noun, name: SecretName(destination...), text: text}
	if text != "" {
		_, err := keyring.Get(config.KeyringService, secret.name)
		secret.isTemporary = err != nil && !errors.Is(err, keyring.ErrNotFound)
	}
	return secret
}

// reference is how the config refers to it, and is empty if nothing was typed.
func (t typedSecret) reference() string {
	switch {
	case t.text == "":
		return ""
	case t.isTemporary:
		return "${" + t.name + "}"
	}
	return "keyring:" + t.name
}

// lossOf says what is lost if this takes another's place.
func (t typedSecret) lossOf(old Secret) []string {
	if !t.isTemporary || !old.lasts() {
		return nil
	}
	return []string{"There is no system keyring, so the " + t.noun + " that you typed lasts only until nmcp stops. It takes the place of one that would have lasted."}
}

func (s *Service) store(t typedSecret, outcome *Outcome) error {
	if t.text == "" {
		return nil
	}
	if !t.isTemporary {
		_, err := KeepSecret(t.name, t.text)
		return err
	}
	s.Workspace.SetVariable(t.name, t.text)
	outcome.Unsaved = "The " + t.noun + " is not saved: there is no system keyring, and nmcp writes none to a file. It works until nmcp stops. " +
		"To keep it, and for other nmcp commands, put it in the environment variable " + t.name + "."
	return nil
}

// forgetSecrets deletes the secrets that nmcp stored for a config, if the new config no longer names them.
func (s *Service) forgetSecrets(before, after []byte) {
	for _, name := range ownSecret.FindAllString(string(before), -1) {
		if strings.Contains(string(after), name) {
			continue
		}
		s.Workspace.UnsetVariable(name)
		// With no keyring, there is nothing in it.
		_ = keyring.Delete(config.KeyringService, name)
	}
}
