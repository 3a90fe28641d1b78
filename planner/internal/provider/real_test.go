package provider

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"nmcp/internal/config"
)

var realServers = flag.String("real-servers", "", "the `FOLDER` of the conda environments ollama and llama-server")

// realServer is a model server on loopback, in a folder of its own that holds tiny.gguf.
type realServer struct {
	*testing.T
	folder, address string
}

func newRealServer(t *testing.T) realServer {
	if *realServers == "" {
		t.Skip("`make test-models` runs this on real model servers")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	s := realServer{t, t.TempDir(), listener.Addr().String()}
	s.save("tiny.gguf", tinyModel())
	return s
}

func (s realServer) save(name string, data []byte) {
	if err := os.WriteFile(filepath.Join(s.folder, name), data, 0o600); err != nil {
		s.Fatal(err)
	}
}

func (s realServer) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(*realServers, program, "bin", program), args...)
	command.Dir, command.Env = s.folder, []string{"HOME=" + s.folder, "OLLAMA_HOST=" + s.address, "OLLAMA_NO_CLOUD=1"}
	return command
}

func (s realServer) start(command *exec.Cmd, health string) {
	var log bytes.Buffer
	command.Stdout, command.Stderr, command.WaitDelay = &log, &log, time.Second
	if err := command.Start(); err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() {
		if err := errors.Join(command.Process.Signal(os.Interrupt), command.Wait()); s.Failed() {
			s.Logf("%v\n%s", err, log.Bytes()[max(0, log.Len()-4000):])
		}
	})
	for range 600 {
		if response, err := http.Get("http://" + s.address + health); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return
			}
		}
		time.Sleep(100 * time.Millisecond)
	}
	s.Fatal("the server did not start")
}

func (s realServer) ask(ctx context.Context, settings config.LLM, bytes int, stream func(string)) (Reply, error) {
	settings.Timeout = 30 * time.Second
	client, err := New(settings)
	if err != nil {
		s.Fatal(err)
	}
	return client.Complete(ctx, []Message{{"system", "Be brief."}, {"user", strings.Repeat("x", bytes) + "?"}}, stream)
}

func (s realServer) refuses(settings config.LLM, bytes int, words string) {
	s.Helper()
	if reply, err := s.ask(s.Context(), settings, bytes, nil); err == nil || !strings.Contains(err.Error(), words) {
		s.Errorf("got %+v and %v, want an error with %q", reply, err, words)
	} else {
		s.Log(err)
	}
}

// behaves checks what every server should do. The prompt is longer than Ollama's default context.
func (s realServer) behaves(settings config.LLM) {
	const long = 6000
	var pieces []string
	reply, err := s.ask(s.Context(), settings, long, func(piece string) { pieces = append(pieces, piece) })
	if err != nil || reply.Text != tinySays || len(pieces) < 2 || reply.Usage.Input < long || reply.Usage.Output < len(tinySays) {
		s.Errorf("got %+v in the pieces %q, and %v", reply, pieces, err)
	}
	s.refuses(settings, 60_000, "context")

	short := settings
	short.MaxTokens = 2
	if _, err := s.ask(s.Context(), short, 10, nil); !errors.Is(err, ErrCutShort) {
		s.Errorf("at the token limit, the error is %v", err)
	}
	stopped, stop := context.WithTimeout(s.Context(), time.Millisecond)
	defer stop()
	if _, err := s.ask(stopped, settings, long, nil); !errors.Is(err, context.DeadlineExceeded) {
		s.Errorf("when stopped, the error is %v", err)
	}
}

func TestRealOllama(t *testing.T) {
	s := newRealServer(t)
	s.start(s.command("ollama", "serve"), "/api/version")
	s.save("Modelfile", []byte("FROM ./tiny.gguf\nTEMPLATE \"{{ range .Messages }}{{ .Role }}: {{ .Content }}\n{{ end }}assistant:\"\n"))
	if output, err := s.command("ollama", "create", "tiny").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	settings := config.LLM{Provider: "ollama", Model: "tiny", BaseURL: "http://" + s.address}
	s.behaves(settings)
	settings.Model = "absent"
	s.refuses(settings, 10, "not found")
}

func TestRealLlamaCpp(t *testing.T) {
	s := newRealServer(t)
	host, port, _ := net.SplitHostPort(s.address)
	s.start(s.command("llama-server", "--model", "tiny.gguf", "--host", host, "--port", port, "--ctx-size", "8192", "--parallel", "1",
		"--api-key", "right-key", "--offline"), "/health")
	settings := config.LLM{Provider: "openai", Model: "tiny", BaseURL: "http://" + s.address + "/v1", APIKey: "right-key"}
	s.behaves(settings)
	settings.APIKey = "wrong-key"
	s.refuses(settings, 10, "401")
}
