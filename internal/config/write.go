package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/yamldoc"
)

// NewServer is a server entry to be written. Its values stand in the file as they are here.
type NewServer struct {
	URL         string `yaml:"url,omitempty"`
	Command     string `yaml:"command,omitempty"`
	Username    string `yaml:"username,omitempty"`
	Password    string `yaml:"password,omitempty"`
	Token       string `yaml:"token,omitempty"`
	Agent       string `yaml:"agent,omitempty"`
	CAFile      string `yaml:"caFile,omitempty"`
	Fingerprint string `yaml:"fingerprint,omitempty"`
}

// NewLLM is an llm section to be written.
type NewLLM struct {
	Provider string `yaml:"provider,omitempty"`
	Model    string `yaml:"model,omitempty"`
	BaseURL  string `yaml:"baseUrl,omitempty"`
	APIKey   string `yaml:"apiKey,omitempty"`
}

// Editor adds to a config file's text, and keeps what is there with its comments.
type Editor struct {
	document *yaml.Node
	// Replace lets an addition take the place of what has its name.
	Replace bool
	// Added names what has been added.
	Added []string
}

// Edit reads a config file, which need not exist.
func Edit(file string) (*Editor, error) {
	data, err := readLimited(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, unreadable(file, "the config", err)
	}
	if _, diags := yamldoc.Parse(file, withoutJSONComments(data)); len(bytes.TrimSpace(data)) > 0 && diags.Invalid() {
		return nil, withoutSecrets(diags)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(withoutJSONComments(data), &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	return &Editor{document: &document}, nil
}

func lookup(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func text(s string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s} }

func (e *Editor) put(mapping, key, entry *yaml.Node, what string) error {
	switch old := lookup(mapping, key.Value); {
	case old == nil:
		mapping.Content = append(mapping.Content, key, entry)
	case !e.Replace && !yamldoc.IsNull(old):
		return fmt.Errorf("the config has %s already; add --force to replace it", what)
	default:
		*old = *entry
	}
	e.Added = append(e.Added, what)
	return nil
}

func (e *Editor) putServer(name string, entry *yaml.Node) error {
	root := e.document.Content[0]
	section := cmp.Or(lookup(root, "mcpServers"), lookup(root, "servers"))
	if section == nil {
		section = &yaml.Node{}
		root.Content = append([]*yaml.Node{text("mcpServers"), section}, root.Content...)
	}
	if section.Kind != yaml.MappingNode {
		*section = yaml.Node{Kind: yaml.MappingNode}
	}
	section.Style = 0
	return e.put(section, text(name), entry, "the server "+name)
}

// AddServer adds a server.
func (e *Editor) AddServer(name string, server NewServer) error {
	// In the file, a command is one program unless it has the prefix.
	_, err := exec.LookPath(server.Command)
	if err != nil && strings.Contains(server.Command, " ") && !strings.HasPrefix(server.Command, "@") {
		server.Command = stdioPrefix + server.Command
	}
	var entry yaml.Node
	if err := entry.Encode(server); err != nil {
		return err
	}
	return e.putServer(name, &entry)
}

// SetLLM adds the model.
func (e *Editor) SetLLM(llm NewLLM) error {
	var entry yaml.Node
	if err := entry.Encode(llm); err != nil {
		return err
	}
	return e.put(e.document.Content[0], text("llm"), &entry, "a model")
}

// HasPolicy reports whether the config has a policy section.
func (e *Editor) HasPolicy() bool { return lookup(e.document.Content[0], "policy") != nil }

// AddStarterPolicy adds StarterPolicy, with its comments.
func (e *Editor) AddStarterPolicy() error {
	var starter yaml.Node
	if err := yaml.Unmarshal([]byte(StarterPolicy), &starter); err != nil {
		return err
	}
	if e.HasPolicy() {
		return errors.New("the config has a policy already, which is never replaced; copy the rules that you want from `nmcp init --show-policy`")
	}
	return e.put(e.document.Content[0], starter.Content[0].Content[0], starter.Content[0].Content[1], "the starter policy")
}

// Import adds the enabled servers of another client's file. Variables stay
// variables, and paths that were relative to that file become absolute.
func (e *Editor) Import(options Options) error {
	loaded, err := Load(options)
	if err != nil {
		return err
	}
	source, err := Edit(loaded.File)
	if err != nil {
		return err
	}
	x := (&loader{config: loaded, env: loaded.Getenv, dir: filepath.Dir(loaded.File)}).expander("")
	root, imported := source.document.Content[0], 0
	for _, server := range loaded.Servers {
		for _, section := range []*yaml.Node{lookup(root, "mcpServers"), lookup(root, "servers")} {
			if section == nil || lookup(section, server.Name) == nil {
				continue
			}
			if err := e.putServer(server.Name, x.portable(lookup(section, server.Name), server)); err != nil {
				return err
			}
			imported++
		}
	}
	if imported == 0 {
		return fmt.Errorf("%s has no servers under mcpServers or servers", loaded.File)
	}
	return nil
}

// portable is an entry that means the same in any file, without other clients' keys.
func (x *expander) portable(entry *yaml.Node, server Server) *yaml.Node {
	x.detach(entry)
	if entry.Kind != yaml.MappingNode {
		return entry
	}
	kept := &yaml.Node{Kind: yaml.MappingNode}
	for pair := range slices.Chunk(entry.Content, 2) {
		key, field := pair[0].Value, pair[1]
		isPath := slices.Contains([]string{"cwd", "envFile", "caFile", "profile", "site"}, key) ||
			key == "command" && strings.HasPrefix(field.Value, ".")
		if isPath && !strings.HasPrefix(field.Value, "${") {
			field.Value = x.absolute(field.Value)
		}
		if slices.Contains(serverKeys, key) {
			kept.Content = append(kept.Content, pair...)
		}
	}
	if server.Transport == Stdio && lookup(kept, "cwd") == nil {
		kept.Content = append(kept.Content, text("cwd"), text(x.dir))
	}
	return kept
}

// detach turns JSON into block style, and fills in the variables that only the old file's place gave a meaning.
func (x *expander) detach(n *yaml.Node) {
	n.Style = 0
	for _, name := range []string{"workspaceFolder", "workspaceFolderBasename"} {
		folder, _ := x.editorVariable(name)
		n.Value = strings.ReplaceAll(n.Value, "${"+name+"}", folder)
	}
	for _, child := range n.Content {
		x.detach(child)
	}
}

// Text is the file as edited.
func (e *Editor) Text() ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(e.document)
	return out.Bytes(), err
}
