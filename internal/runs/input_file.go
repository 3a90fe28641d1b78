package runs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nmcp/engine"
	"nmcp/internal/config"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/value"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
	"nmcp/steps"
)

// plainlyPath matches what is meant as a file, by its start or its extension, unlike @name or @scope/package.
var plainlyPath = regexp.MustCompile(`^(\.{0,2}|~|[A-Za-z]:)[/\\]|\.[A-Za-z]\w{0,4}$`)

// expandFiles gives the pairs with the file's value in place of each @FILE, and with @ in place of a leading @@.
func (p *Plans) expandFiles(ctx context.Context, pinned *engine.Pinned, plan *steps.Plan, in Inputs) ([]string, error) {
	if !in.AtFiles || p.Library.Confined {
		return in.Pairs, nil
	}
	pairs := slices.Clone(in.Pairs)
	for i, pair := range pairs {
		name, text, _ := strings.Cut(pair, "=")
		path, hasAt := strings.CutPrefix(text, "@")
		at := slices.IndexFunc(plan.Inputs, func(input steps.Input) bool { return input.Name == name })
		if !hasAt || path == "" || at < 0 {
			continue
		}
		file := withHome(path)
		switch {
		case strings.HasPrefix(path, "@"):
			text = path
		case !isFile(file) && !plainlyPath.MatchString(path):
			// The value is left out, since it may be a password.
			notice.Warnf(ctx, "input %s starts with @ but names no file, so it is taken as it is; write @@ to mean that", name)
		case pinned.Assistant:
			return nil, errAssistantFile
		case plan.Inputs[at].Table:
			text = file
		default:
			var err error
			text, err = readInputFile(file, plan.Inputs[at].Schema)
			if err != nil {
				return nil, invalid.Errorf("input %s: %w", name, err)
			}
		}
		pairs[i] = name + "=" + text
	}
	return pairs, nil
}

// isFile includes pipes, such as /dev/stdin.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

// withHome expands ~/, which a shell leaves alone after an @.
func withHome(path string) string {
	rest, isAtHome := strings.CutPrefix(path, "~/")
	home, err := os.UserHomeDir()
	if !isAtHome || err != nil {
		return path
	}
	return filepath.Join(home, rest)
}

// looksLikeYAML matches the start of a list in YAML or JSON, of a document, or of a comment.
var looksLikeYAML = regexp.MustCompile(`^\s*(\[|-\s|---|#|/[/*]|$)`)

// readInputFile gives a file's value as it would be typed.
func readInputFile(path string, schema *schemas.Schema) (string, error) {
	data, err := files.ReadUpTo(path, yamldoc.MaxSize)
	if err != nil {
		return "", err
	}
	if len(data) > yamldoc.MaxSize {
		return "", fmt.Errorf("%s is larger than the limit of %d MiB", path, yamldoc.MaxSize>>20)
	}
	text, err := yamldoc.Decode(data)
	if err != nil || strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%s is not text in UTF-8, or in UTF-16 with a byte order mark", path)
	}
	types := schema.Types()
	isData := slices.Contains([]string{".json", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
	takesCollection := types == nil || slices.Contains(types, "object") || slices.Contains(types, "array")
	takesText := types == nil || slices.Contains(types, "string")
	switch {
	case schema.IsPlainList() && !isData && !looksLikeYAML.MatchString(text):
		return text, nil
	case takesCollection && (isData || !takesText):
		return parseInputFile(path, data, schema)
	case types == nil:
		return value.JSON(text), nil
	}
	return text, nil
}

func parseInputFile(path string, data []byte, schema *schemas.Schema) (string, error) {
	doc, faults := yamldoc.Parse(path, config.WithoutJSONComments(data))
	switch {
	case faults.Invalid() && schema.HasSecret():
		// A diagnostic would quote the line.
		return "", fmt.Errorf("%s:%d is neither JSON nor YAML", path, faults[0].Line)
	case faults.Invalid():
		return "", faults
	case yamldoc.IsNull(doc.Root) && doc.Root.Value == "":
		return "", errors.New(path + " is empty")
	}
	parsed := schema.ReadYAML(doc, doc.Root)
	if text, isText := parsed.(string); isText && schema.Types() != nil {
		return text, nil
	}
	return value.JSON(parsed), nil
}
