package view

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"nmcp/engine"
	"nmcp/internal/runs"
	"nmcp/internal/value"
)

// Calls prints the exact calls of the writes that Writes puts in words.
func Calls(p *Printer, writes []runs.Write) {
	for _, entry := range runs.Fold(writes) {
		if entry.Title != "" {
			printCalls(p, entry.Writes)
		}
	}
}

// printCalls prints the writes of one entry exactly: in a table, unless they need more room.
func printCalls(p *Printer, writes []runs.Write) {
	otherStep := func(w runs.Write) bool { return engine.Path(w.Step) != engine.Path(writes[0].Step) }
	if len(writes) > 1 && !slices.ContainsFunc(writes, needsRoom) && !slices.ContainsFunc(writes, otherStep) {
		printCallTable(p, writes)
		p.Line("")
		return
	}
	for _, w := range writes {
		printCall(p, w)
		p.Line("")
	}
}

func printHeading(p *Printer, w runs.Write, step, title string) {
	mark, paint := markOf(w)
	p.Line("%s %s", paint(mark), bold(title))
	printField(p, "step", Format("%s (%s)", step, paint(string(w.Reversibility()))))
	printField(p, "tool", Format("%s on %s", w.Tool, w.Server))
}

func printField(p *Printer, name string, text Styled) {
	if text != "" {
		p.Line("    %s%s%s", faint(name), strings.Repeat(" ", 8-len(name)), text)
	}
}

func printCall(p *Printer, w runs.Write) {
	printHeading(p, w, w.Step, brief(w.Says, sentenceLimit))
	for _, change := range w.Detail.Changes {
		if shown := change.Shown; shown != nil {
			printField(p, "means", plain(shown.Name()+" "+shown.Change()))
			printField(p, "", yellow(shown.Note))
		}
	}
	printArguments(p, w, slices.Sorted(maps.Keys(w.Args)))
	if before, after, isText := texts(w); isText {
		printField(p, "change", plain(textLabel(w)))
		printDiff(p, before, after)
	} else {
		printField(p, "change", change(w))
	}
	printField(p, "undo", ownUndo(w))
	printField(p, "note", remarks(w))
}

func printArguments(p *Printer, w runs.Write, names []string) {
	label := "args"
	for _, name := range names {
		printField(p, label, Format("%s: %s", argumentName(name), argument(w, name)))
		label = ""
	}
}

// argumentName quotes a name that could pass for a name and a value.
func argumentName(name string) string {
	if runs.ShellWord(name) == name {
		return name
	}
	return value.JSON(name)
}

func argument(w runs.Write, name string) string {
	v, given := w.Args[name]
	if !given {
		return ""
	}
	if bounds, bounded := w.Within[name]; bounded {
		return data(v) + ", or any value within " + value.JSON(bounds)
	}
	return data(v)
}

// printCallTable prints once what the writes share, and a row for what differs.
func printCallTable(p *Printer, writes []runs.Write) {
	first := writes[0]
	names := map[string]bool{}
	for _, w := range writes {
		for name := range w.Args {
			names[name] = true
		}
	}
	var shared, varying []string
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if slices.ContainsFunc(writes, func(w runs.Write) bool { return argument(w, name) != argument(first, name) }) {
			varying = append(varying, name)
		} else {
			shared = append(shared, name)
		}
	}
	if slices.ContainsFunc(writes, func(w runs.Write) bool { return w.Server != first.Server }) {
		first.Server = "each item's server"
	}
	printHeading(p, first, engine.Path(first.Step), Count(len(writes), "write"))
	printArguments(p, first, shared)
	sameRemarks := !slices.ContainsFunc(writes, func(w runs.Write) bool { return remarks(w) != remarks(first) })
	if sameRemarks {
		printField(p, "note", remarks(first))
	}
	header := []string{"item", "what", "old → new", "note"}
	for _, name := range varying {
		header = append(header, argumentName(name))
	}
	var rows [][]Styled
	for _, w := range writes {
		row := []Styled{plain(item(w)), plain(brief(w.Says, sentenceLimit)), change(w), ""}
		if !sameRemarks {
			row[3] = remarks(w)
		}
		for _, name := range varying {
			row = append(row, plain(argument(w, name)))
		}
		rows = append(rows, append(row, ownUndo(w)))
	}
	p.table("    ", append(header, "undo"), rows)
}

var itemKey = regexp.MustCompile(`\[((?:\\.|[^\]\\])*)\]`)

// item is the keys in a write's address, but for long ones that its arguments show already.
func item(w runs.Write) string {
	var keys []string
	for _, match := range itemKey.FindAllStringSubmatch(w.Step, -1) {
		if key := match[1]; len(key) <= 24 || key == w.Server || !strings.Contains(value.JSON(w.Args), key) {
			keys = append(keys, key)
		}
	}
	return brief(strings.Join(keys, " / "), sentenceLimit)
}

func change(w runs.Write) Styled {
	if len(w.Detail.Changes) == 0 || w.Detail.Changes[0].Probe == nil {
		return ""
	}
	before, after := faint("unknown"), faint("unknown")
	if isNew(w) {
		before = faint("(does not exist)")
	} else if w.BeforeKnown {
		before = red(data(w.Before))
	}
	if w.After.Set {
		after = green(data(w.After.Value))
	}
	return Format("%s → %s", before, after)
}

// isNew reports whether the write's target was seen not to exist.
func isNew(w runs.Write) bool {
	return w.BeforeKnown && w.Before == nil && w.Detail.Changes[0].Probe.AbsentIf != ""
}

func textLabel(w runs.Write) string {
	if isNew(w) {
		return "new, with this text:"
	}
	return "old and new text:"
}

// texts gives the old and new value if they are text that reads better as a diff.
func texts(w runs.Write) (before, after string, isText bool) {
	before, wasText := w.Before.(string)
	after, isText = w.After.Value.(string)
	long := strings.Contains(before+after, "\n") || max(len(before), len(after)) > longValue
	return before, after, (wasText || isNew(w)) && isText && long && after != laterText
}

func needsRoom(w runs.Write) bool {
	_, _, isText := texts(w)
	return isText
}

func printDiff(p *Printer, before, after string) {
	_, hunks, changed := strings.Cut(string(diff.Diff("old", []byte(before), "new", []byte(after))), "+++ new\n")
	if !changed {
		printField(p, "", faint("(the same)"))
	}
	for line := range strings.Lines(hunks) {
		paint := faint
		switch line[0] {
		case '-':
			paint = red
		case '+':
			paint = green
		}
		printField(p, "", Format("│ %s", paint(strings.TrimSuffix(line, "\n"))))
	}
}

// ownUndo spells out an undo that the plan supplies, since approving the write approves it too.
func ownUndo(w runs.Write) Styled {
	if !w.Detail.OwnUndo {
		return ""
	}
	var calls []Styled
	for _, call := range w.Undo {
		calls = append(calls, Format("%s %s", call.Tool, value.JSON(call.Args)))
	}
	return join(calls, "; ")
}

func remarks(w runs.Write) Styled {
	var parts []Styled
	if w.MayBePartlyApplied {
		parts = append(parts, alarm("may be partly applied by an earlier attempt"))
	}
	if len(w.Omitted) > 0 {
		parts = append(parts, yellow("leaves out "+strings.Join(w.Omitted, ", ")))
	}
	if w.Possible {
		parts = append(parts, yellow("possible"))
	}
	return join(append(parts, noteStyle(w)(w.Remark())), "; ")
}
