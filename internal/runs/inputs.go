package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"nmcp/engine"
	"nmcp/internal/diag"
	"nmcp/internal/files"
	"nmcp/internal/invalid"
	"nmcp/internal/notice"
	"nmcp/internal/table"
	"nmcp/internal/yamldoc"
	"nmcp/schemas"
	"nmcp/steps"
)

// Inputs is the values that a plan is given, as they were typed or saved. Pairs win over File.
type Inputs struct {
	// Pairs are NAME=VALUE.
	Pairs []string
	// AtFiles lets a value in Pairs be @FILE. Only a command line may set it.
	AtFiles bool
	File    string
	// Values are data already.
	Values map[string]any
	// Uploads are the files of table inputs, by input, where no path can be given.
	Uploads map[string]Upload
	// Tables settles what is ambiguous in them.
	Tables table.Options
	// TableOptions, by input, stands in for Tables.
	TableOptions map[string]table.Options
	// Sheets, if there are any, stand in for its sheet. Each is NAME, for every table, or INPUT=NAME.
	Sheets []string
}

// Upload is a CSV or XLSX file.
type Upload struct {
	Name string
	Data []byte
}

// Empty reports whether no input is given.
func (in Inputs) Empty() bool {
	return len(in.Pairs) == 0 && in.File == "" && len(in.Values)+len(in.Uploads) == 0
}

// optionsFor says how to read the table of one input.
func (in Inputs) optionsFor(plan *steps.Plan, name string) table.Options {
	options, hasOwn := in.TableOptions[name]
	if !hasOwn {
		options = in.Tables
	}
	if len(in.Sheets) == 0 {
		return options
	}
	own, shared := "", ""
	for _, sheet := range in.Sheets {
		owner, ownersSheet, hasOwner := strings.Cut(sheet, "=")
		hasOwner = hasOwner && slices.ContainsFunc(plan.Inputs, func(input steps.Input) bool { return input.Table && input.Name == owner })
		switch {
		case !hasOwner:
			shared = sheet
		case owner == name:
			own = ownersSheet
		}
	}
	options.Sheet = cmp.Or(own, shared)
	return options
}

// PinInputs reads the inputs with the plan's schemas in hand, over those that were given before.
func (p *Plans) PinInputs(ctx context.Context, pinned *engine.Pinned, plan *steps.Plan, in Inputs) error {
	declared := map[string]*schemas.Schema{}
	given := map[string]any{}
	for _, input := range plan.Inputs {
		declared[input.Name] = input.Schema
		if input.Table {
			declared[input.Name] = pathSchema()
		}
		if slices.Contains(pinned.Given, input.Name) {
			given[input.Name] = pinned.Inputs[input.Name]
		}
	}
	pairs, err := p.expandFiles(ctx, pinned, plan, in)
	if err != nil {
		return err
	}
	typed, err := readInputPairs(pairs, declared)
	if err == nil && pinned.Assistant {
		err = refuseFiles(plan, in, typed)
	}
	if err != nil {
		return err
	}
	saved, err := readInputsFile(in.File, declared)
	if err != nil {
		return err
	}
	values, err := readValues(in.Values, declared)
	for _, input := range plan.Inputs {
		if input.Table {
			err = errors.Join(err, p.readTable(ctx, plan, input, in, saved, typed))
		}
	}
	if err != nil {
		return err
	}
	for _, layer := range []map[string]any{saved, typed, values} {
		maps.Copy(given, layer)
	}
	pinned.Inputs, err = plan.CheckInputs(given)
	if err != nil {
		return invalid.Wrap(err)
	}
	if len(pinned.Inputs) == 0 {
		// As it comes back from storage, since approvals are bound to a digest of it.
		pinned.Inputs = nil
	}
	pinned.Given = slices.Sorted(maps.Keys(given))
	return nil
}

var errAssistantFile = invalid.Errorf("a run that an assistant started reads no file; give each input as a value, and a table as its list of rows")

// refuseFiles keeps files of inputs and tables out of an assistant's run.
func refuseFiles(plan *steps.Plan, in Inputs, typed map[string]any) error {
	readsFile := in.File != "" || len(in.Uploads) > 0
	for _, input := range plan.Inputs {
		_, isPath := typed[input.Name].(string)
		_, isValuedPath := in.Values[input.Name].(string)
		readsFile = readsFile || input.Table && (isPath || isValuedPath)
	}
	if readsFile {
		return errAssistantFile
	}
	return nil
}

// pathSchema is what a table input takes where it is typed or saved: a path, or the rows themselves.
var pathSchema = sync.OnceValue(func() *schemas.Schema {
	schema, _ := schemas.Compile(map[string]any{"type": []any{"string", "array"}})
	return schema
})

// readTable puts a table's rows in place of the path or upload that names it.
func (p *Plans) readTable(ctx context.Context, plan *steps.Plan, input steps.Input, in Inputs, saved, typed map[string]any) (err error) {
	upload, given := in.Uploads[input.Name]
	path, isPath := typed[input.Name].(string)
	if beside, isSaved := saved[input.Name].(string); isSaved && typed[input.Name] == nil {
		path, isPath = beside, true
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(in.File), path)
		}
	}
	if isPath && p.Library.Confined {
		return invalid.Errorf("input %s has to be uploaded here, not named", input.Name)
	}
	if isPath {
		upload.Name = path
		upload.Data, err = files.ReadUpTo(path, table.MaxSize)
	}
	if err != nil || !given && !isPath {
		return err
	}
	read, err := table.Read(upload.Name, upload.Data, input.Schema, in.optionsFor(plan, input.Name))
	if err != nil {
		return invalid.Wrap(&steps.InputError{Input: input.Name, Err: err})
	}
	describeTable(ctx, upload.Name, read)
	typed[input.Name] = read.Rows
	return nil
}

// describeTable shows which column was taken for which field, since a wrong guess would be a wrong value.
func describeTable(ctx context.Context, name string, read *table.Table) {
	var columns, unused []string
	for _, column := range read.Columns {
		if column.Field != "" {
			columns = append(columns, fmt.Sprintf("%s from %q (column %s)", column.Field, column.Header, column.Letter))
		} else {
			unused = append(unused, fmt.Sprintf("%q", column.Header))
		}
	}
	rows, taken := fmt.Sprintf("%d rows", len(read.Rows)), strings.Join(columns, ", ")
	if len(read.Rows) == 1 {
		rows = "1 row"
	}
	if len(unused) > 0 {
		taken += "; not used: " + strings.Join(unused, ", ")
	}
	notice.Infof(ctx, "Read %s of %s: %s", rows, strings.TrimSpace(name+" "+read.Sheet), taken)
	for _, warning := range read.Warnings {
		notice.Warnf(ctx, "%s", warning.Headline())
	}
}

func readInputsFile(path string, declared map[string]*schemas.Schema) (map[string]any, error) {
	if path == "" {
		return nil, nil
	}
	data, err := files.ReadYAML(path)
	if err != nil {
		return nil, err
	}
	doc, faults := yamldoc.Parse(path, data)
	if doc == nil {
		return nil, faults
	}
	values := map[string]any{}
	for _, entry := range doc.Entries(doc.Root, "the file of inputs") {
		name := entry.Key.Value
		schema, known := declared[name]
		if !known {
			doc.Errorf(entry.Key, "unknown-input", diag.Suggest(name, slices.Collect(maps.Keys(declared))), "the plan has no input %q", name)
			continue
		}
		values[name] = schema.ReadYAML(doc, entry.Value)
		if text, isText := values[name].(string); isText && schema.IsPlainList() {
			// What cannot be read as a list is reported below.
			if list, err := schema.ReadTyped(text); err == nil {
				values[name] = list
			}
		}
		for _, violation := range schema.Validate(values[name]) {
			doc.Errorf(entry.Value, "invalid-input", "", "input %s: %s", name, violation)
		}
	}
	if faults := doc.Diagnostics(); faults.Invalid() {
		return nil, faults
	}
	return values, nil
}

// readValues takes text where a list is wanted, as if it had been typed.
func readValues(given map[string]any, declared map[string]*schemas.Schema) (map[string]any, error) {
	values := maps.Clone(given)
	for _, name := range slices.Sorted(maps.Keys(given)) {
		text, isText := given[name].(string)
		if !isText || !declared[name].IsPlainList() {
			continue
		}
		list, err := declared[name].ReadTyped(text)
		if err != nil {
			return nil, invalid.Wrap(&steps.InputError{Input: name, Err: err})
		}
		values[name] = list
	}
	return values, nil
}

// readInputPairs reads the inputs that were typed as NAME=VALUE.
func readInputPairs(pairs []string, declared map[string]*schemas.Schema) (map[string]any, error) {
	return splitPairs("input", pairs, func(name, text string) (any, error) {
		v, err := declared[name].ReadTyped(text)
		if err != nil {
			return nil, &steps.InputError{Input: name, Err: withoutSecret(declared[name], err)}
		}
		return v, nil
	})
}

// readPairs reads NAME=VALUE, each value as its schema wants it.
func readPairs(what string, pairs []string, schemaOf func(name string) *schemas.Schema) (map[string]any, error) {
	return splitPairs(what, pairs, func(name, text string) (any, error) {
		v, err := schemaOf(name).Read(text)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", what, name, withoutSecret(schemaOf(name), err))
		}
		return v, nil
	})
}

// withoutSecret replaces an error that would repeat a secret value.
func withoutSecret(schema *schemas.Schema, err error) error {
	if schema.HasSecret() {
		return errors.New("its secret value does not fit the schema")
	}
	return err
}

func splitPairs(what string, pairs []string, read func(name, text string) (any, error)) (map[string]any, error) {
	values := map[string]any{}
	var faults []error
	for _, pair := range pairs {
		name, text, isPair := strings.Cut(pair, "=")
		if _, repeated := values[name]; repeated {
			faults = append(faults, fmt.Errorf("%s %s is given twice", what, name))
			continue
		}
		if !isPair || name == "" {
			faults = append(faults, fmt.Errorf("%q is not an %s; write NAME=VALUE", pair, what))
			continue
		}
		var err error
		values[name], err = read(name, text)
		faults = append(faults, err)
	}
	return values, invalid.Wrap(errors.Join(faults...))
}
