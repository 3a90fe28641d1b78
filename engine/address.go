package engine

import "strings"

// An address names a step or loop item by its path, as in boxes[KEY]/open.
// The plan itself has the empty address. Keys are often paths, so a slash may
// appear inside brackets; a closing bracket or backslash there is escaped.

var (
	keyEscapes   = strings.NewReplacer(`\`, `\\`, `]`, `\]`)
	keyUnescapes = strings.NewReplacer(`\\`, `\`, `\]`, `]`)
)

func stepAddress(block, key string) string {
	if block == "" {
		return key
	}
	return block + "/" + key
}

func itemAddress(loop, key string) string {
	return loop + "[" + keyEscapes.Replace(key) + "]"
}

// ancestry lists the addresses from the outermost step down to address itself.
func ancestry(address string) []string {
	var line []string
	eachOuter(address, func(outer string) { line = append(line, outer) })
	if address != "" {
		line = append(line, address)
	}
	return line
}

// eachOuter visits the addresses around an address, the outermost first.
func eachOuter(address string, visit func(string)) {
	inKey := false
	for i := 0; i < len(address); i++ {
		switch c := address[i]; {
		case inKey && c == '\\':
			i++
		case inKey:
			inKey = c != ']'
		case c == '[' || c == '/':
			inKey = c == '['
			visit(address[:i])
		}
	}
}

func parentAddress(address string) (parent string) {
	eachOuter(address, func(outer string) { parent = outer })
	return parent
}

func isItem(address string) bool { return strings.HasSuffix(address, "]") }

// stepKeys is the path to a step without the keys of loop items.
func stepKeys(address string) []string {
	var keys []string
	parent := ""
	for _, part := range ancestry(address) {
		if !isItem(part) {
			keys = append(keys, strings.TrimPrefix(part[len(parent):], "/"))
		}
		parent = part
	}
	return keys
}

// Path is an address without the keys of loop items, as in boxes/open.
func Path(address string) string { return strings.Join(stepKeys(address), "/") }

// Subject is the outermost loop item that an address lies in: that loop's
// address and the item's key. The loop is "" if there is none.
func Subject(address string) (loop, key string) {
	for _, part := range ancestry(address) {
		if isItem(part) {
			return loop, keyUnescapes.Replace(part[len(loop)+1 : len(part)-1])
		}
		loop = part
	}
	return "", ""
}

// IsSubject reports whether an address is that of an outermost loop's item.
func IsSubject(address string) bool {
	loop, key := Subject(address)
	return loop != "" && itemAddress(loop, key) == address
}

// inside reports whether address is block or lies in it.
func inside(address, block string) bool {
	rest, found := strings.CutPrefix(address, block)
	return found && (block == "" || rest == "" || rest[0] == '/' || rest[0] == '[')
}
