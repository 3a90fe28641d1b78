package niagara

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// An ORD is the address of a component in a station, such as
// station:|slot:/Drivers/VAV$2d1. Its slot path has one escaped name for each level.
const (
	ordPrefix = "station:|slot:"
	// Root is the ORD of the station itself.
	Root = ordPrefix + "/"
)

// Escape writes a name as Niagara does in a slot path: VAV-1 is VAV$2d1.
func Escape(name string) string {
	var escaped []byte
	for i, c := range utf16.Encode([]rune(name)) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', i > 0 && (c == '_' || '0' <= c && c <= '9'):
			escaped = append(escaped, byte(c))
		case c <= 0xff:
			escaped = fmt.Appendf(escaped, "$%02x", c)
		default:
			escaped = fmt.Appendf(escaped, "$u%04x", c)
		}
	}
	return string(escaped)
}

var escapeRun = regexp.MustCompile(`(\$([[:xdigit:]]{2}|u[[:xdigit:]]{4}))+`)

// Unescape undoes Escape, for a name or a whole path.
func Unescape(path string) string {
	if !strings.Contains(path, "$") {
		return path
	}
	return escapeRun.ReplaceAllStringFunc(path, func(run string) string {
		var codes []uint16
		for digits := range strings.SplitSeq(run[1:], "$") {
			code, _ := strconv.ParseUint(strings.TrimPrefix(digits, "u"), 16, 16)
			codes = append(codes, uint16(code))
		}
		return string(utf16.Decode(codes))
	})
}

var slotName = regexp.MustCompile(`^([A-Za-z]|\$[[:xdigit:]]{2}|\$u[[:xdigit:]]{4})(\w|\$[[:xdigit:]]{2}|\$u[[:xdigit:]]{4})*$`)

// EscapeORD escapes the names that were typed as they are displayed, and leaves the others exactly as they are.
func EscapeORD(ord string) string {
	names := strings.FieldsFunc(strings.TrimPrefix(ord, Root), func(r rune) bool { return r == '/' })
	for i, name := range names {
		if !slotName.MatchString(name) {
			names[i] = Escape(Unescape(name))
		}
	}
	return Root + strings.Join(names, "/")
}

// Child is the ORD of a slot of ord. The name is already escaped.
func Child(ord, name string) string { return strings.TrimSuffix(ord, "/") + "/" + name }

// LastSlot is the last name of an ORD, still escaped.
func LastSlot(ord string) string { return ord[strings.LastIndexByte(ord, '/')+1:] }

// Parent is the ORD one level up. The parent of Root is Root.
func Parent(ord string) string {
	return ord[:min(len(ord), max(strings.LastIndexByte(ord, '/'), len(Root)))]
}

// IsWithin reports whether ord is root or is under it.
func IsWithin(ord, root string) bool {
	return ord == root || strings.HasPrefix(ord, Child(root, ""))
}
