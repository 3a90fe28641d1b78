package testserver

import (
	"net"
	"os/exec"
	"strconv"
	"testing"
	"time"
)

// FreePort is a loopback port that nothing listens on.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// StartTemporal starts a real Temporal server with these namespaces, and gives its address. It asks
// workflows to continue as new after so many events. It calls RequireProgram.
func StartTemporal(t testing.TB, continueAfter int, namespaces ...string) string {
	t.Helper()
	_, err := exec.LookPath("temporal")
	RequireProgram(t, "temporal on PATH", err)
	port := FreePort(t)
	args := []string{"server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", port,
		"--dynamic-config-value", "limit.historyCount.suggestContinueAsNew=" + strconv.Itoa(continueAfter)}
	for _, namespace := range namespaces {
		args = append(args, "--namespace", namespace)
	}
	server := exec.Command("temporal", args...)
	server.Env = []string{"HOME=" + t.TempDir(), "TEMPORAL_VERSION_CHECK_DISABLED=1"}
	err = server.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = server.Process.Kill() // It keeps nothing.
		_ = server.Wait()
	})
	address := "127.0.0.1:" + port
	for limit := time.Now().Add(2 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		ask := exec.Command("temporal", "operator", "namespace", "describe", "--address", address, "--namespace", "default")
		ask.Env = server.Env
		if output, err := ask.CombinedOutput(); err == nil {
			return address
		} else if time.Now().After(limit) {
			t.Fatalf("the Temporal server does not answer: %s", output)
		}
	}
}
