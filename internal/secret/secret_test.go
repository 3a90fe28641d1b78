package secret_test

import (
	"reflect"
	"strings"
	"testing"

	"nmcp/internal/secret"
)

const nonce = "n0nce"

var (
	code = secret.Reference("CODE", nonce)
	pin  = secret.Reference("PIN", nonce)
)

func open(environment map[string]string, variables ...string) (secret.Vault, error) {
	return secret.Open(variables, nonce, func(name string) (string, bool) {
		text, set := environment[name]
		return text, set
	})
}

func mustOpen(t *testing.T, environment map[string]string, variables ...string) secret.Vault {
	t.Helper()
	vault, err := open(environment, variables...)
	if err != nil {
		t.Fatal(err)
	}
	return vault
}

func TestOpenNamesAVariableThatIsUnsetOrEmpty(t *testing.T) {
	for _, environment := range []map[string]string{
		{"CODE": "sesame"},
		{"CODE": "sesame", "PIN": ""},
	} {
		_, err := open(environment, "CODE", "PIN")
		if err == nil || !strings.Contains(err.Error(), "PIN") || strings.Contains(err.Error(), "sesame") {
			t.Errorf("with %v the error is %v", environment, err)
		}
	}
}

func TestRevealAndConcealReachEveryDepth(t *testing.T) {
	vault := mustOpen(t, map[string]string{"CODE": "sesame"}, "CODE")
	arguments := func(text string) map[string]any {
		return map[string]any{
			"line":  "open " + text,
			"doors": []any{map[string]any{"code": text}, 7, nil},
		}
	}
	stored := arguments(code)

	sent := vault.Reveal(stored)
	if !reflect.DeepEqual(sent, arguments("sesame")) {
		t.Errorf("revealed: %v", sent)
	}
	if !reflect.DeepEqual(stored, arguments(code)) {
		t.Errorf("the arguments that get stored now hold %v", stored)
	}
	echoed := vault.Conceal(sent)
	if !reflect.DeepEqual(echoed, arguments(code)) {
		t.Errorf("concealed: %v", echoed)
	}
}

func TestRevealIgnoresAnotherRunsReference(t *testing.T) {
	vault := mustOpen(t, map[string]string{"CODE": "sesame"}, "CODE")
	foreign := secret.Reference("CODE", "other")
	sent := vault.Reveal(map[string]any{"code": foreign})
	if sent["code"] != foreign {
		t.Errorf("it became %v", sent["code"])
	}
}

func TestConcealText(t *testing.T) {
	tests := []struct{ name, code, pin, text, want string }{
		{"every occurrence", "sesame", "1234", "sesame 1234 sesame", code + " " + pin + " " + code},
		{"escaped as JSON", `a"b\c`, "1234", `{"code":"a\"b\\c"}`, `{"code":"` + code + `"}`},
		{"one secret begins another", "12", "1234", "1234 12", pin + " " + code},
		{"a secret that a reference spells", "sesame", "secret", "sesame", code},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			vault := mustOpen(t, map[string]string{"CODE": test.code, "PIN": test.pin}, "CODE", "PIN")
			got := vault.ConcealText(test.text)
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAVaultWithNoSecretsChangesNothing(t *testing.T) {
	vault := mustOpen(t, nil)
	sent := vault.Reveal(map[string]any{"code": code})
	if sent["code"] != code || vault.ConcealText("sesame") != "sesame" {
		t.Errorf("got %v and %q", sent, vault.ConcealText("sesame"))
	}
}

func TestIn(t *testing.T) {
	tests := []struct {
		value any
		want  bool
	}{
		{"open " + code, true},
		{map[string]any{"doors": []any{1, map[string]any{"code": code}}}, true},
		{map[string]any{"doors": []any{1, "secret"}}, false},
		{nil, false},
	}
	for _, test := range tests {
		if secret.In(test.value) != test.want {
			t.Errorf("In(%v) should be %v", test.value, test.want)
		}
	}
}

func TestMask(t *testing.T) {
	got := secret.Mask("code " + code + " and pin " + pin + ".")
	if got != "code *** and pin ***." {
		t.Errorf("got %q", got)
	}
}
