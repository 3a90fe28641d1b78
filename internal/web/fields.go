package web

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"nmcp/internal/building/names"
	"nmcp/internal/building/niagara"
	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/table"
	"nmcp/internal/value"
	"nmcp/schemas"
	"nmcp/steps"
)

// fieldPrefix keeps a plan's or tool's names apart from the form's own.
const fieldPrefix = "in."

// field is a form's control for one value, made from its schema.
type field struct {
	Name, Description string
	// Key is its name in the form.
	Key verbatim
	// Kind is text, lines, choice, table or secret.
	Kind     string
	Types    string
	Required bool
	// Usual is set if it is required unless another input stands in for it.
	Usual   bool
	Choices []choice
	// Default is what leaving it empty means, and Example shows how to write a value where that is nothing.
	Default, Example string
	// Value is what it is filled in with.
	Value verbatim
	// Options is the address of the list that it is picked from, if it has one.
	Options verbatim
}

type choice struct {
	Value verbatim
	Label string
}

func newField(name, description string, schema *schemas.Schema, required bool) field {
	types := schema.Types()
	f := field{Name: name, Description: description, Key: verbatim(fieldPrefix + name), Kind: "text", Types: strings.Join(types, " or "), Required: required}
	document, _ := schema.Document().(map[string]any)
	choices, _ := document["enum"].([]any)
	if slices.Equal(types, []string{"boolean"}) {
		choices = []any{true, false}
	}
	for _, option := range choices {
		f.Kind, f.Choices = "choice", append(f.Choices, choice{verbatim(value.Text(option)), value.Text(option)})
	}
	if f.Kind == "text" && (slices.Contains(types, "array") || slices.Contains(types, "object")) {
		f.Kind, f.Example = "lines", "JSON"
	}
	if fallback, given := document["default"]; given {
		f.Default = value.Text(fallback)
	}
	return f
}

// typeWords are the names of JSON's types on a plan's form. Text goes without saying.
var typeWords = map[string]string{"string": "", "integer": "a whole number", "number": "a number", "boolean": "", "number or boolean": "a number, true or false"}

// newInputField is the field of a plan's input, which takes lists and mappings without JSON.
func newInputField(address string, input steps.Input, given map[string]any) field {
	earlier, wasGiven := given[input.Name]
	f := newField(input.Name, input.Description, input.Schema, !input.HasDefault && !wasGiven)
	if words, ok := typeWords[f.Types]; ok {
		f.Types = words
	}
	f.Usual = input.RequiredUnless != "" && !wasGiven
	if !wasGiven {
		earlier = input.Default
	}
	f.Default = asTyped(earlier, input.Schema)
	switch {
	case input.SecretEnv != "":
		f.Kind, f.Default = "secret", input.SecretEnv
	case input.Table:
		f.Kind, f.Types = "table", "CSV or XLSX"
	case input.Schema.IsPlainList():
		f.Types, f.Example = "with commas, or one to a line", ""
	case input.Schema.IsPlainMapping():
		f.Types, f.Example = "one to a line", "name: value"
	}
	switch input.Format {
	case names.Folder:
		f.Default = niagara.Unescape(strings.ReplaceAll(f.Default, niagara.Root, ""))
	case names.Equipment, names.Role, names.Point:
		if !input.Schema.IsPlainMapping() {
			f.Options = verbatim(address + "/options?input=" + url.QueryEscape(input.Name))
		}
	}
	return f
}

// asTyped writes a value as a person would type it.
func asTyped(v any, schema *schemas.Schema) string {
	var entries []string
	list, isList := v.([]any)
	fields, isMapping := v.(map[string]any)
	switch {
	case v == nil:
	case isList && schema.IsPlainList():
		for _, item := range list {
			entries = append(entries, value.Text(item))
		}
	case isMapping && schema.IsPlainMapping():
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			entries = append(entries, name+": "+asTyped(fields[name], schema.Property(name)))
		}
	default:
		return value.Text(v)
	}
	return strings.Join(entries, ", ")
}

// inputsForm is the form that starts a plan.
type inputsForm struct {
	Address string
	Fields  []field
	// TakesExports offers to run the plan on uploaded trend exports.
	TakesExports bool
	// Server is nil unless there are several to choose from.
	Server *field
}

// newInputsForm takes the values that were given before as the defaults.
func newInputsForm(address string, inputs []steps.Input, given map[string]any) inputsForm {
	form := inputsForm{Address: address}
	for _, input := range inputs {
		document, _ := input.Schema.Document().(map[string]any)
		if document["deprecated"] != true || !input.HasDefault {
			form.Fields = append(form.Fields, newInputField(address, input, given))
		}
	}
	return form
}

// fillIn sets the fields that an address names, as in ?equipment=VAV-102.
func (f *inputsForm) fillIn(query url.Values) {
	for i := range f.Fields {
		f.Fields[i].fillIn(strings.Join(query[f.Fields[i].Name], ", "))
	}
	if f.Server != nil {
		f.Server.fillIn(query.Get(serverKey))
	}
}

func (f *field) fillIn(text string) {
	f.Value = verbatim(text)
	if f.Kind != "choice" || text == "" {
		return
	}
	i := slices.IndexFunc(f.Choices, func(c choice) bool { return strings.EqualFold(string(c.Value), text) })
	if i >= 0 {
		f.Value = f.Choices[i].Value
		return
	}
	// It is refused when the form is sent. Dropping it would run the default in its place.
	f.Choices = append(f.Choices, choice{f.Value, text})
}

// typed is a control's text with the line ends that were typed, rather than those of the wire.
func typed(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// pairs gives NAME=VALUE for each of those fields that is filled in.
func (r request) pairs(names []string) (pairs []string) {
	for _, name := range names {
		if text := r.PostFormValue(fieldPrefix + name); text != "" {
			pairs = append(pairs, name+"="+typed(text))
		}
	}
	return pairs
}

// inputs reads an inputsForm. A table comes only as an upload, never as a path on this machine.
func (r request) inputs(declared []steps.Input) (in runs.Inputs, err error) {
	in.Uploads, in.TableOptions = map[string]runs.Upload{}, map[string]table.Options{}
	var filled []string
	for _, input := range declared {
		if !input.Table {
			isBlankList := input.Schema.IsPlainList() && strings.TrimSpace(r.PostFormValue(fieldPrefix+input.Name)) == ""
			if !isBlankList {
				filled = append(filled, input.Name)
			}
			continue
		}
		if r.MultipartForm == nil || len(r.MultipartForm.File[fieldPrefix+input.Name]) == 0 {
			continue
		}
		in.Uploads[input.Name], err = r.upload(fieldPrefix + input.Name)
		if err == nil {
			in.TableOptions[input.Name], err = r.tableOptions(input.Name)
		}
		if err != nil {
			return in, &steps.InputError{Input: input.Name, Err: err}
		}
	}
	in.Pairs = r.pairs(filled)
	return in, nil
}

func (r request) upload(key string) (runs.Upload, error) {
	header := r.MultipartForm.File[key][0]
	data, err := readUpload(header)
	return runs.Upload{Name: header.Filename, Data: data}, err
}

// tableOptions reads the settings under one upload.
func (r request) tableOptions(input string) (options table.Options, err error) {
	setting := func(name string) string { return r.FormValue(name + "." + input) }
	options = table.Options{Sheet: strings.TrimSpace(setting("sheet")), Delimiter: setting("delimiter"), Decimal: setting("decimal"),
		ExpandRanges: setting("expand-ranges") != "", Columns: map[string]string{}}
	if row := strings.TrimSpace(setting("header-row")); row != "" {
		options.HeaderRow, err = strconv.Atoi(row)
		if err != nil {
			return options, invalid.Errorf("the header row must be a number, not %q", row)
		}
	}
	for line := range strings.Lines(setting("columns")) {
		name, header, isPair := strings.Cut(line, "=")
		switch {
		case isPair:
			options.Columns[strings.TrimSpace(name)] = strings.TrimSpace(header)
		case strings.TrimSpace(line) != "":
			return options, invalid.Errorf("%q does not name a column; write FIELD=HEADER", strings.TrimSpace(line))
		}
	}
	return options, nil
}
