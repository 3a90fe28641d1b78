package framework

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	escapes  = regexp.MustCompile(`\$[0-9a-f]{2}`)
	slotName = regexp.MustCompile(`^([A-Za-z]|\$[0-9a-f]{2})(\w|\$[0-9a-f]{2}|\$u[0-9a-f]{4})*$`)
)

// Escape turns an ASCII display name into a slot name.
func Escape(display string) string {
	var name strings.Builder
	for i, r := range display {
		letter := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z'
		if letter || i > 0 && (r == '_' || r >= '0' && r <= '9') {
			name.WriteRune(r)
		} else {
			fmt.Fprintf(&name, "$%02x", r)
		}
	}
	return name.String()
}

// Unescape turns a slot name into a display name.
func Unescape(name string) string {
	if !strings.Contains(name, "$") {
		return name
	}
	return escapes.ReplaceAllStringFunc(name, func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 16, 8)
		return string(rune(code))
	})
}

// ValidName reports whether a station accepts the name for a slot.
func ValidName(name string) bool { return slotName.MatchString(name) }
