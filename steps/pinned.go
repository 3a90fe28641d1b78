package steps

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// BuiltInPrefix begins the reference to a playbook by name, and the source name of one that is built in.
const BuiltInPrefix = "playbook:"

// IsPlanFile tells a file from a playbook's name.
func IsPlanFile(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

// Reference names what a use refers to, in the same way wherever the run is resumed.
func Reference(ref, from string) (name string, isFile bool) {
	switch {
	case !IsPlanFile(ref):
		return BuiltInPrefix + ref, false
	case filepath.IsAbs(ref):
		return ref, true
	}
	return filepath.Join(filepath.Dir(from), ref), true
}

// PinnedLoader gives the playbooks as they were when a run started. used holds them by their Reference.
func PinnedLoader(used map[string]Source) Loader {
	return func(ref, from string) (Source, error) {
		name, _ := Reference(ref, from)
		source, pinned := used[name]
		if !pinned {
			return source, fmt.Errorf("%s was not pinned with the run", ref)
		}
		return source, nil
	}
}
