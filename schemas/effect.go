package schemas

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	writeVerbs = strings.Fields(`ack acknowledge activate add append apply approve assign attach cancel clear close commit
		configure copy create deactivate del delete deploy destroy detach disable drop edit enable erase exec execute grant
		insert install invoke kill link lock merge mkdir modify move overwrite override patch post provision publish purge push
		put reboot reject release remove rename replace reset restart restore revert revoke rm save send set shutdown start
		stop submit terminate toggle truncate turn uninstall unlink unlock unset update upload upsert wipe write`)

	// runTogether finds the verbs that are recognisable with no separator after them, as in deleteall.
	runTogether = regexp.MustCompile(`^(create|delete|remove|update|write)[a-z]{3}`)
	namespaces  = regexp.MustCompile(`[./:]|__`)
	// firstWord finds set in set_value, setValue, SetValue, SET_VALUE and SETValue.
	firstWord = regexp.MustCompile(`([A-Z]?[a-z]+)|([A-Z]+)(?:[A-Z][a-z]|[^a-zA-Z]|$)`)
)

// writeVerb is the verb with which a name, or its part after a namespace, starts like a write.
func writeVerb(name string) (string, bool) {
	for _, part := range namespaces.Split(name, -1) {
		found := firstWord.FindStringSubmatch(part)
		if found == nil {
			continue
		}
		word := strings.ToLower(found[1] + found[2])
		if slices.Contains(writeVerbs, word) {
			return word, true
		}
		if match := runTogether.FindStringSubmatch(word); match != nil {
			return match[1], true
		}
	}
	return "", false
}

// decideEffect says whether a tool writes, and what decided that.
func decideEffect(name string, profiled rules, readOnlyHint, distrust bool) (write bool, why string) {
	if profiled.effect != nil {
		return profiled.effect.write, profiled.effect.why
	}
	if verb, ok := writeVerb(name); ok {
		return true, fmt.Sprintf("its name starts with %q", verb)
	}
	switch {
	case !readOnlyHint:
		return true, "nothing says that it only reads"
	case distrust:
		return true, "the server's readOnlyHint is not trusted"
	}
	return false, "the server's readOnlyHint"
}
