package listen_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"nmcp/internal/listen"
)

func serve(t *testing.T, options listen.Options, handler http.Handler) (url string, stop func()) {
	t.Helper()
	options.MaxBody = 1 << 20
	listener, err := listen.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := listener.Serve(ctx, handler); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-ended }
	t.Cleanup(stop)
	return listener.URL(), stop
}

var drain = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if _, err := io.Copy(io.Discard, r.Body); err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
	}
})

// status posts body with headers, given as names and values.
func status(t *testing.T, client *http.Client, url string, body io.Reader, headers ...string) int {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, body)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestWhatCannotBeListenedOn(t *testing.T) {
	taken, _ := serve(t, listen.Options{}, drain)
	for _, c := range []struct {
		options listen.Options
		want    string
	}{
		{listen.Options{Address: "0.0.0.0:0"}, "needs TLS"},
		{listen.Options{Address: "[::]:0"}, "needs TLS"},
		{listen.Options{Address: "localhost.invalid:0"}, "needs TLS"},
		{listen.Options{Address: "localhost"}, "write PORT or HOST:PORT"},
		{listen.Options{Address: "70000"}, "write PORT or HOST:PORT"},
		{listen.Options{Address: "http://127.0.0.1:80"}, "write PORT or HOST:PORT"},
		{listen.Options{CertFile: "cert.pem"}, "needs both"},
		{listen.Options{CertFile: "listen.go", KeyFile: "listen.go"}, "in PEM"},
		{listen.Options{Address: strings.TrimPrefix(taken, "http://")}, "choose another address"},
	} {
		if _, err := listen.Open(c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v, want %q", c.options, err, c.want)
		}
	}
}

func TestNoHostMeansLoopback(t *testing.T) {
	for _, address := range []string{"", "0", ":0"} {
		if url, _ := serve(t, listen.Options{Address: address}, drain); !strings.HasPrefix(url, "http://127.0.0.1:") {
			t.Errorf("%q listens at %s", address, url)
		}
	}
}

func TestOtherSitesAreRefused(t *testing.T) {
	url, _ := serve(t, listen.Options{Hosts: []string{"Proxy.test"}}, drain)
	for want, cases := range map[int][][]string{
		http.StatusOK: {{}, {"Origin", url}, {"Host", "localhost:9"}, {"Host", "[::1]"}, {"Host", "proxy.test", "Origin", "https://proxy.test"}},
		http.StatusForbidden: {{"Host", "other.test"}, {"Host", "127.0.0.1.other.test"}, {"Host", "other.test", "Origin", "http://other.test"},
			{"Origin", "http://other.test"}, {"Origin", "http://127.0.0.1:1"}, {"Origin", "null"}, {"Sec-Fetch-Site", "same-site"}},
	} {
		for _, headers := range cases {
			if got := status(t, http.DefaultClient, url, nil, headers...); got != want {
				t.Errorf("%v: %d, want %d", headers, got, want)
			}
		}
	}
}

func TestBodiesAreBounded(t *testing.T) {
	url, _ := serve(t, listen.Options{}, drain)
	fits := strings.Repeat("x", 1<<20)
	for body, want := range map[io.Reader]int{
		strings.NewReader(fits):       http.StatusOK,
		strings.NewReader(fits + "x"): http.StatusRequestEntityTooLarge,
		// This one declares no length.
		io.MultiReader(strings.NewReader(fits + "x")): http.StatusRequestEntityTooLarge,
	} {
		if got := status(t, http.DefaultClient, url, body); got != want {
			t.Errorf("%T: %d, want %d", body, got, want)
		}
	}
}

func TestOnlyTheTokenLetsIn(t *testing.T) {
	token := listen.NewToken()
	url, _ := serve(t, listen.Options{}, token.Require(drain))
	text := string(token)
	for header, admitted := range map[string]bool{
		"Bearer " + text: true, "bearer  " + text: true,
		"": false, "Bearer": false, text: false, "Basic " + text: false, "Bearer " + text[1:]: false, "Bearer " + string(listen.NewToken()): false,
	} {
		if got := status(t, http.DefaultClient, url+"/?token="+text, nil, "Authorization", header); (got == http.StatusOK) != admitted {
			t.Errorf("%q: %d", header, got)
		}
	}
	if listen.Token("").Matches("") {
		t.Error("an empty token lets in a request with none")
	}
}

func TestTLSAnswersToItsCertificate(t *testing.T) {
	// This server only lends its certificate, which is for example.com and loopback.
	lender := httptest.NewTLSServer(drain)
	defer lender.Close()
	options := listen.Options{CertFile: filepath.Join(t.TempDir(), "cert.pem"), KeyFile: filepath.Join(t.TempDir(), "key.pem")}
	certificate := lender.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	err = errors.Join(err,
		os.WriteFile(options.CertFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}), 0o600),
		os.WriteFile(options.KeyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	url, _ := serve(t, options, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS == nil || r.TLS.Version < tls.VersionTLS12 {
			w.WriteHeader(http.StatusUpgradeRequired)
		}
	}))
	for want, headers := range map[int][]string{http.StatusOK: {"Host", "example.com"}, http.StatusForbidden: {"Host", "other.test"}} {
		if got := status(t, lender.Client(), url, nil, headers...); got != want {
			t.Errorf("%v: %d, want %d", headers, got, want)
		}
	}
	if got := status(t, lender.Client(), url, nil, "Origin", strings.Replace(url, "https", "http", 1)); got != http.StatusForbidden {
		t.Errorf("a page without TLS got %d", got)
	}
}

func TestStoppingEndsAStreamAndLetsItFinish(t *testing.T) {
	url, stop := serve(t, listen.Options{}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		_, _ = io.WriteString(w, "goodbye")
	}))
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stop()
	if body, err := io.ReadAll(response.Body); string(body) != "goodbye" || err != nil {
		t.Errorf("%q, %v", body, err)
	}
}
