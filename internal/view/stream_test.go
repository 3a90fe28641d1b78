package view

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestAFullPipeBlocksNoProgress(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	output := NewOutput(writer, writer)
	line := []byte(strings.Repeat("x", 1023) + "\n")
	for range 2 * queueLimit / len(line) {
		if _, err := output.Err.Write(line); err != nil {
			t.Fatal(err)
		}
	}
	go func() {
		output.Out.Line("the result")
		output.Flush()
		writer.Close()
	}()
	all, err := io.ReadAll(reader)
	text := string(all)
	if err != nil || !strings.Contains(text, "were left out") || !strings.Contains(text, "the result\n") || len(text) > queueLimit+1<<20 {
		t.Errorf("%d bytes arrived, ending in %q, with the error %v", len(text), text[max(len(text)-200, 0):], err)
	}
}
