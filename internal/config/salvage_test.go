package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestLoadServersPassesOverOtherFaults(t *testing.T) {
	const good = "  good:\n    url: http://127.0.0.1:1/mcp\n"
	for name, text := range map[string]string{
		"a typo under llm":      "mcpServers:\n" + good + "llm: {provder: x}\n",
		"a bad policy":          "policy: 7\nmcpServers:\n" + good,
		"a bad server":          "mcpServers:\n  bad: {url: 7, fingerprnt: x}\n" + good,
		"bad YAML before":       "llm:\n  model: \"open\nmcpServers:\n" + good,
		"bad YAML in a server":  "mcpServers:\n  bad:\n    url: [\n" + good,
		"a section given twice": "llm: {}\nllm: {}\nmcpServers:\n" + good,
		"bad JSON after":        `{"mcpServers": {"good": {"url": "http://127.0.0.1:1/mcp"}}, "llm": {"model" "x"`,
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			if err := os.WriteFile(filepath.Join(home, "config.yaml"), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			options := Options{Getenv: func(name string) (string, bool) { return home, name == "NMCP_HOME" }}
			if _, err := Load(options); err == nil {
				t.Fatal("the config has no fault")
			}
			loaded, err := LoadServers(options)
			if err != nil {
				t.Fatal(err)
			}
			var usable []string
			for _, server := range loaded.Servers {
				if server.Problem == nil {
					usable = append(usable, server.Name+" "+server.URL)
				}
			}
			if len(usable) != 1 || usable[0] != "good http://127.0.0.1:1/mcp" {
				t.Errorf("the usable servers are %q", usable)
			}
		})
	}
}
