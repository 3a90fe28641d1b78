package config

import (
	"cmp"
	"fmt"
	"slices"

	"gopkg.in/yaml.v3"
)

// ProviderNames lists the providers of models.
func ProviderNames() (names []string) {
	for _, p := range providers {
		names = append(names, p.name)
	}
	return names
}

// keysOfAnyAddress say how to treat a server, and neither where it is nor how to log in.
var keysOfAnyAddress = []string{"maxInFlight", "maxRate", "profile", "site", "stationName", "trustAnnotations", "timeout", "enabledTools", "disabledTools"}

// server finds a server's entry, disabled or not. The section is nil if there is none.
func (e *Editor) server(name string) (section *yaml.Node, at int) {
	for _, section := range sectionsOf(e.document.Content[0]) {
		for i, entry := range pairs(section.Value) {
			if entry.Key.Value == name {
				return section.Value, 2 * i
			}
		}
	}
	return nil, 0
}

// HasServer reports whether the file has an entry of that name, disabled or not.
func (e *Editor) HasServer(name string) bool {
	section, _ := e.server(name)
	return section != nil
}

// entry gives a server's entry as a mapping, which is empty if there is none.
func (e *Editor) entry(name string) *yaml.Node {
	section, at := e.server(name)
	if section == nil {
		return &yaml.Node{Kind: yaml.MappingNode}
	}
	entry := section.Content[at+1]
	switch entry.Kind {
	case yaml.ScalarNode:
		return &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{text("url"), text(entry.Value)}}
	case yaml.AliasNode:
		return &yaml.Node{Kind: yaml.MappingNode, Content: slices.Clone(entry.Alias.Content)}
	}
	return entry
}

// AsWritten gives the file that a config was loaded from, to look at. It is empty if that is neither YAML nor JSON.
func AsWritten(loaded *Config) *Editor {
	var document yaml.Node
	if yaml.Unmarshal(WithoutJSONComments(loaded.Text), &document) != nil || len(document.Content) == 0 {
		document.Content = []*yaml.Node{{Kind: yaml.MappingNode}}
	}
	return &Editor{document: &document}
}

// ServerSetting is a server's setting as the file has it, with no variable filled in.
func (e *Editor) ServerSetting(name, key string) string { return setting(e.entry(name), key) }

// LLMSetting is ServerSetting for the model.
func (e *Editor) LLMSetting(key string) string {
	return setting(lookup(e.document.Content[0], "llm"), key)
}

func setting(mapping *yaml.Node, key string) string {
	if mapping == nil {
		return ""
	}
	return cmp.Or(lookup(mapping, key), &yaml.Node{}).Value
}

// stationVariables are the settings of the station that variables alone make.
var stationVariables = [][2]string{
	{"url", "MCP_SERVER_URL"}, {"username", "NIAGARA_USERNAME"}, {"password", "NIAGARA_PASSWORD"}, {"token", "NIAGARA_TOKEN"},
	{"agent", "NMCP_AGENT_NAME"}, {"stationName", "NIAGARA_STATION_NAME"},
}

// KeepStationOfVariables gives an entry to the station that variables alone make, which would vanish once the file had any server.
func (e *Editor) KeepStationOfVariables(loaded *Config) error {
	if len(loaded.Servers) != 1 || e.HasServer(loaded.Servers[0].Name) {
		return nil
	}
	entry := &yaml.Node{Kind: yaml.MappingNode}
	for _, pair := range stationVariables {
		if setting, _ := loaded.Getenv(pair[1]); setting != "" {
			entry.Content = append(entry.Content, text(pair[0]), text("${"+pair[1]+"}"))
		}
	}
	return e.putServer(loaded.Servers[0].Name, entry)
}

// ChangeServer writes over a server's entry, or adds one. now is what the entry comes to, and a setting that stays
// the same stays as it is written. It returns the keys that it has dropped though nobody asked: if the address
// has changed, those of the login and the certificate, which were meant for the old one.
func (e *Editor) ChangeServer(name string, server, now NewServer) (dropped []string, err error) {
	moved := server.URL != now.URL
	same := map[string]bool{"url": !moved, "username": !moved && server.Username == now.Username, "agent": server.Agent == now.Agent}
	if same["url"] {
		server.URL = ""
	}
	if same["username"] {
		server.Username = ""
	}
	if same["agent"] {
		server.Agent = ""
	}
	hasUser := server.Username != "" || same["username"] && now.Username != ""
	entry, gone, err := amended(e.entry(name), server, func(key string) bool {
		key = cmp.Or(synonyms[key], key)
		if isSame, isInForm := same[key]; isInForm {
			return isSame
		}
		return slices.Contains(keysOfAnyAddress, key) || !moved && (key != "password" || hasUser)
	})
	if err != nil {
		return nil, err
	}
	dropped = slices.DeleteFunc(gone, func(key string) bool {
		_, isInForm := same[cmp.Or(synonyms[key], key)]
		return isInForm
	})
	return dropped, e.replaceServer(name, entry)
}

func (e *Editor) replaceServer(name string, entry *yaml.Node) error {
	section, at := e.server(name)
	if section == nil {
		return e.putServer(name, entry)
	}
	section.Content[at+1] = entry
	return nil
}

// SetSite names a server's site file.
func (e *Editor) SetSite(name, file string) error {
	if !e.HasServer(name) {
		return fmt.Errorf("the config has no server %q", name)
	}
	entry := e.entry(name)
	e.Replace = true
	if err := e.put(entry, text("site"), text(file), "the site file"); err != nil {
		return err
	}
	return e.replaceServer(name, entry)
}

// RemoveServer removes a server's entry, if there is one.
func (e *Editor) RemoveServer(name string) {
	if section, at := e.server(name); section != nil {
		section.Content = slices.Delete(section.Content, at, at+2)
	}
}

// ChangeLLM writes over the model's settings. Its key is dropped if moved is set.
func (e *Editor) ChangeLLM(llm NewLLM, moved bool) error {
	root := e.document.Content[0]
	entry, _, err := amended(lookup(root, "llm"), llm, func(key string) bool {
		return key == "maxTokens" || key == "timeout" || !moved && key != "model"
	})
	if err != nil {
		return err
	}
	e.Replace = true
	return e.put(root, text("llm"), entry, "a model")
}

// amended is a mapping of fields, and of those other keys of old that are to be kept. dropped names the rest of old's.
func amended(old *yaml.Node, fields any, keep func(key string) bool) (entry *yaml.Node, dropped []string, err error) {
	entry = &yaml.Node{}
	if err := entry.Encode(fields); err != nil {
		return nil, nil, err
	}
	entry.Style = 0
	for _, pair := range pairs(cmp.Or(old, &yaml.Node{})) {
		switch key := pair.Key.Value; {
		case lookup(entry, key) != nil:
		case keep(key):
			entry.Content = append(entry.Content, pair.Key, pair.Value)
		default:
			dropped = append(dropped, key)
		}
	}
	return entry, dropped, nil
}
