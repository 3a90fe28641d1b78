package schemas

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"nmcp/internal/testserver"
	"nmcp/internal/value"
)

// files is the real filesystem server, spoken to line by line.
type files struct {
	*testing.T
	in  io.Writer
	out *bufio.Reader
}

func startFiles(t *testing.T, root string) files {
	command := exec.CommandContext(t.Context(), "node", testserver.NPM(t, "server-filesystem"), root)
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() })
	return files{t, in, bufio.NewReader(out)}
}

func (f files) request(method string, params any) object {
	fmt.Fprintln(f.in, value.JSON(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
	line, _ := f.out.ReadBytes('\n')
	reply, err := value.Decode(line)
	if err != nil {
		f.Fatal(err)
	}
	return asObject(asObject(reply)["result"])
}

func (f files) call(c Call) any {
	result := f.request("tools/call", object{"name": c.Tool, "arguments": c.Args})
	if result["isError"] == true {
		f.Fatal(result)
	}
	return result["structuredContent"]
}

func TestFilesProfileOnTheRealServer(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{"a.txt": "old\r\n°F\n", "latin1.txt": "\xb0F"} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	f := startFiles(t, root)
	hello := f.request("initialize", args(t, `{protocolVersion: 2025-11-25, capabilities: {}, clientInfo: {name: test, version: "1"}}`))
	s := NewServer(Listing{
		Name: "files", Product: asText(asObject(hello["serverInfo"])["name"]), Tools: rawTools(asList(f.request("tools/list", object{})["tools"])...),
		Profile: profile(t, string(readFile(t, "../docs/examples/files.profile.yaml"))),
	})
	same(t, "problems", s.Problems, []string(nil))
	for _, tool := range s.Tools {
		same(t, tool.Name, tool.Write, slices.Contains([]string{"write_file", "edit_file", "move_file", "create_directory"}, tool.Name))
	}

	write := s.Tool("write_file")
	overwrite := func(path string) []Call {
		given := object{"path": path, "content": "new"}
		probe := oneProbe(t, write, given)
		found := f.call(probe.Call)
		before, beforeErr := probe.Value(found)
		f.call(Call{"write_file", given})
		after, afterErr := probe.Value(f.call(probe.Call))
		undo, undoErr := write.Undo(given, &probe, Found{Before: before, Result: found})
		same(t, path, []any{probe.Same(after, probe.Becomes.Value), beforeErr, afterErr, undoErr}, []any{true, nil, nil, nil})
		return undo.Calls
	}
	same(t, "an undo that would damage the file", len(overwrite("latin1.txt")), 0)
	undo := overwrite("a.txt")

	move := Call{"move_file", value.Object{"source": "a.txt", "destination": "b.txt"}}
	f.call(move)
	moveBack, err := s.Tool("move_file").Undo(move.Args, nil, Found{})
	same(t, "undo of a move", errorText(err), "")
	for _, call := range append(moveBack.Calls, undo...) {
		f.call(call)
	}
	edit := args(t, `{path: a.txt, edits: [{oldText: old, newText: new}], dryRun: true}`)
	same(t, "a dry run", s.Tool("edit_file").IsWrite(edit), false)
	f.call(Call{"edit_file", edit})
	same(t, "rolled back", string(readFile(t, filepath.Join(root, "a.txt"))), "old\r\n°F\n")

	for paths, want := range map[string]string{`{paths: [a.txt]}`: "", `{paths: [a.txt, absent.txt]}`: "ENOENT"} {
		given := args(t, paths)
		mentions(t, paths, errorText(s.Tool("read_multiple_files").Failure(given, f.call(Call{"read_multiple_files", given}))), want)
	}
}
