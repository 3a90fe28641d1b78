package config

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
)

const quotedName = `(?:"[^"\\]*"|'[^'\\]*')`

var (
	quoted = regexp.MustCompile(quotedName)
	// serverTest finds where a rule compares server with whole names, which can be rewritten without changing what it means.
	serverTest = regexp.MustCompile(`(?:^|[^\w.])server\s*(?:[=!]=\s*` + quotedName + `|(?:not\s+)?in\s*\[\s*(?:` + quotedName + `\s*,?\s*)*\])`)
)

// matches lists the condition of each rule.
func (e *Editor) matches() (conditions []*yaml.Node) {
	for _, rule := range cmp.Or(lookup(e.document.Content[0], "policy"), &yaml.Node{}).Content {
		rule = cmp.Or(rule.Alias, rule)
		if match := lookup(rule, "match"); match != nil {
			conditions = append(conditions, cmp.Or(match.Alias, match))
		}
	}
	return conditions
}

// withName is a condition with one server's name in place of another's.
func withName(condition, from, to string) string {
	return serverTest.ReplaceAllStringFunc(condition, func(test string) string {
		return quoted.ReplaceAllStringFunc(test, func(name string) string {
			if name[1:len(name)-1] != from {
				return name
			}
			return name[:1] + to + name[:1]
		})
	})
}

// RulesNaming counts the rules of the policy that name a server.
func (e *Editor) RulesNaming(name string) (count int) {
	for _, match := range e.matches() {
		if withName(match.Value, name, name+"?") != match.Value {
			count++
		}
	}
	return count
}

// RenameServer renames a server's entry, and the server in the policy. It fails unless every rule will judge that server as before.
func (e *Editor) RenameServer(from, to string) error {
	section, at := e.server(from)
	switch {
	case section == nil:
		return fmt.Errorf("the config has no server %q", from)
	case e.HasServer(to):
		return fmt.Errorf("there is a server %s already; choose another name", to)
	case e.RulesNaming(to) > 0:
		return fmt.Errorf("the policy has a rule about a server %s, which would come to apply to this one; choose another name, or change the policy in the config file", to)
	}
	for _, match := range e.matches() {
		rest, err := expression.Compile(serverTest.ReplaceAllStringFunc(match.Value, func(test string) string {
			lead, _, _ := strings.Cut(test, "server")
			return lead + "true"
		}))
		if err != nil || slices.ContainsFunc(rest.Paths(), func(path []string) bool { return path[0] == "server" }) {
			return fmt.Errorf("the policy's rule `%s` might judge the server differently under another name; rename it in the config file, with that rule", match.Value)
		}
		match.Value = withName(match.Value, from, to)
	}
	section.Content[at].Value, section.Content[at].Tag = to, "!!str"
	return nil
}
