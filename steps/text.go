package steps

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"nmcp/internal/expression"
	"nmcp/internal/value"
	"nmcp/schemas"
)

var (
	// foreignSyntax is how other tools write an expression.
	foreignSyntax = regexp.MustCompile(`(?:^|[^$])(\{\{\s*([A-Za-z_][^{}]*?)\s*\}\})|(\$\{\s*([A-Za-z_][^{}]*?)\s*\})|(\$\(?((?:steps|inputs|vars)\.[\w.]+)\)?)`)
	bareReference = regexp.MustCompile(`^(\w+)((?:\.[A-Za-z_]\w*|\[\d+\])*)$`)
)

// warnOfLiteral points out text that looks as if it were meant to be an expression.
func (c checker) warnOfLiteral(n *yaml.Node, in view) {
	const code, message = "literal-text", "%s is plain text here, not an expression"
	if strings.ContainsAny(n.Value, "{$") {
		for _, match := range foreignSyntax.FindAllStringSubmatchIndex(n.Value, maxLiteralWarnings) {
			group := 2
			for match[group] < 0 {
				group += 4
			}
			written, meant := n.Value[match[group]:match[group+1]], n.Value[match[group+2]:match[group+3]]
			if hasExpression(n) && insideBraces(n.Value, match[group]) {
				continue
			}
			c.Warnf(c.Within(n, len([]rune(n.Value[:match[group]]))), code, "if an expression was meant, write ${{ "+meant+" }}", message, written)
		}
		return
	}
	match := bareReference.FindStringSubmatch(n.Value)
	if match == nil {
		return
	}
	root, rest := match[1], match[2]
	member, _, _ := strings.Cut(strings.TrimPrefix(rest, "."), ".")
	member, _, _ = strings.Cut(member, "[")
	if c.declares(root, member) || slices.Contains(in.items(), root) && (rest != "" || root == defaultItem) {
		c.Warnf(n, code, "if its value was meant, write ${{ "+n.Value+" }}", message, n.Value)
	}
}

const maxLiteralWarnings = 10

var leadingZero = regexp.MustCompile(`^0\d`)

// warnOfLeadingZero points out a room or device number that no schema says is text.
func (c checker) warnOfLeadingZero(n *yaml.Node, read any, wanted *schemas.Schema) {
	if _, isNumber := value.Float(read); isNumber && wanted.Types() == nil && leadingZero.MatchString(n.Value) {
		c.Warnf(n, "leading-zero", fmt.Sprintf("write %q for text, or %s for the number", n.Value, value.Text(read)), "%s is read as the number %s", n.Value, value.Text(read))
	}
}

// checkSecrets lets a secret stand only where its placeholder goes straight to a tool.
func (c checker) checkSecrets(n *yaml.Node, paths [][]string, in view) {
	if len(c.current.secrets) == 0 || c.secretIn(paths) == "" {
		return
	}
	if in.inArguments {
		rest, err := expression.Text(bareInput.ReplaceAllString(n.Value, "-"))
		if err == nil {
			paths = rest.Paths()
		}
	}
	if name := c.secretIn(paths); name != "" {
		c.Errorf(c.find(n, "inputs."+name, "inputs"), "secret-use", fmt.Sprintf(`write only ${{ inputs.%s }}, alone or in text, in the "with:" of a call, undo or use`, name),
			"the input %s is secret, so it can be sent but not read", name)
	}
}

var bareInput = regexp.MustCompile(`\$\{\{\s*inputs\.\w+\s*\}\}`)

// secretIn names a secret input that one of the paths reads.
func (c checker) secretIn(paths [][]string) string {
	for _, path := range paths {
		switch {
		case path[0] != "inputs":
		case len(path) == 1:
			return slices.Min(slices.Collect(maps.Keys(c.current.secrets)))
		case c.current.secrets[path[1]]:
			return path[1]
		}
	}
	return ""
}
