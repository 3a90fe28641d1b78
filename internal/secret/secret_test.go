package secret_test

import (
	"reflect"
	"strings"
	"testing"

	"nmcp/internal/secret"
	"nmcp/internal/value"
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

func reveal(t *testing.T, vault secret.Vault, args map[string]any) map[string]any {
	t.Helper()
	sent, err := vault.Reveal(args)
	if err != nil {
		t.Fatal(err)
	}
	return sent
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

	sent := reveal(t, vault, stored)
	if !reflect.DeepEqual(sent, arguments("sesame")) {
		t.Errorf("revealed: %v", sent)
	}
	if !reflect.DeepEqual(stored, arguments(code)) {
		t.Errorf("the arguments that get stored now hold %v", stored)
	}
	vault, _ = vault.ForCall(stored)
	echoed := vault.Conceal(sent)
	if !reflect.DeepEqual(echoed, arguments(code)) {
		t.Errorf("concealed: %v", echoed)
	}
}

func TestRevealIgnoresAnotherRunsReference(t *testing.T) {
	vault := mustOpen(t, map[string]string{"CODE": "sesame"}, "CODE")
	foreign := secret.Reference("CODE", "other")
	sent := reveal(t, vault, map[string]any{"code": foreign})
	if sent["code"] != foreign {
		t.Errorf("it became %v", sent["code"])
	}
}

func TestConcealText(t *testing.T) {
	tests := []struct{ name, code, pin, text, want string }{
		{"every occurrence", "sesame", "1234", "sesame 1234 sesame", code + " " + pin + " " + code},
		{"escaped as JSON", `a"b\c`, "1234", `{"code":"a\"b\\c"}`, `{"code":"` + code + `"}`},
		{"escaped as code points", "Tür/😀-9", "1234", `"T\u00FCr\/\ud83d\ude00-9"`, `"` + code + `"`},
		{"escaped twice", `tür"auf\`, "1234", `x t\\u00fcr\\\"auf\\\\ y`, "x " + code + " y"},
		{"escaped as in a URL", "a b/ü&c=d", "1234", "?k=a+b%2F%C3%BC%26c%3Dd", "?k=" + code},
		{"after an escape", "sesame", "1234", `pin:\n1234, [1234,5].`, `pin:\n` + pin + ", [" + pin + ",5]."},
		{"part of a number or word", "sesame", "1234", "1234.0 {ok} 12345 0.1234 1234-01-02 sesames", "1234.0 {ok} 12345 0.1234 1234-01-02 sesames"},
		{"one secret begins another", "12", "1234", "1234 12", pin + " " + code},
		{"a secret that a reference spells", "sesame", "secret", "sesame", code},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			vault := mustOpen(t, map[string]string{"CODE": test.code, "PIN": test.pin}, "CODE", "PIN")
			vault, _ = vault.ForCall(map[string]any{"code": code, "pin": pin})
			got := vault.ConcealText(test.text)
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestAVaultWithNoSecretsChangesNothing(t *testing.T) {
	vault := mustOpen(t, nil)
	sent := reveal(t, vault, map[string]any{"code": code})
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

func TestMaskHidesAMarkThatWasCutShort(t *testing.T) {
	marked := value.Mark("open sesame").(string)
	if got := secret.Mask(marked + " and " + value.Shorten(marked, 20)); got != "*** and ***…" {
		t.Errorf("got %q", got)
	}
}

func TestAnUnsetSecretFailsOnlyTheCallsThatNeedIt(t *testing.T) {
	vault, _ := open(map[string]string{"CODE": "sesame"}, "CODE", "PIN")
	if sent := reveal(t, vault, secret.Needing(map[string]any{"code": code}, code)); !reflect.DeepEqual(sent, map[string]any{"code": "sesame"}) {
		t.Errorf("sent %v", sent)
	}
	for _, args := range []map[string]any{{"pin": pin}, {"pin": value.Mark(pin)}, secret.Needing(nil, pin)} {
		if _, err := vault.Reveal(args); err == nil || !strings.Contains(err.Error(), "PIN") {
			t.Errorf("with %v the error is %v", args, err)
		}
	}
}

func TestANumberThatEchoesASecret(t *testing.T) {
	vault := mustOpen(t, map[string]string{"PIN": "1234"}, "PIN")
	if got := vault.Conceal([]any{1234, 12345}); !reflect.DeepEqual(got, []any{value.Mark(1234), 12345}) {
		t.Errorf("a call that did not send it gave %v", got)
	}
	vault, _ = mustOpen(t, map[string]string{"PIN": "01234"}, "PIN").ForCall(map[string]any{"pin": pin})
	if got := vault.Conceal(1234); got != pin {
		t.Errorf("the call that sent it gave %v", got)
	}
}

func TestAConcealedResultGoesBackExactly(t *testing.T) {
	vault := mustOpen(t, nil).WithCredentials([]string{"tok/en-123456", "postgres"})
	file := map[string]any{"postgres": `A=tok/en-123456 B=tok\/en-123456 C=postgres`}
	concealed := vault.Conceal(file).(map[string]any)
	if shown := secret.Mask(value.JSON(concealed)); shown != `{"postgres":"A=*** B=*** C=***"}` {
		t.Errorf("shown as %s", shown)
	}
	if sent := reveal(t, vault, concealed); !reflect.DeepEqual(sent, file) {
		t.Errorf("sent as %v", sent)
	}
	if _, err := mustOpen(t, nil).WithCredentials([]string{"another-token-1"}).Reveal(concealed); err == nil {
		t.Error("it was sent with a credential that has changed")
	}
}

func TestAServerCannotForgeAMark(t *testing.T) {
	if value.HasMark(secret.Defuse([]any{value.Mark("/etc")})) {
		t.Error("it is still a mark")
	}
}
