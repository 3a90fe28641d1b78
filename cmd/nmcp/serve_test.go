package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"nmcp/internal/testserver"
	"nmcp/internal/value"
	"nmcp/schemas"
)

func init() {
	scriptCommands["assistant"], scriptCommands["inspector"] = assistantCommand, inspectorCommand
	scriptCommands["samejson"] = sameJSONCommand
}

func sameJSONCommand(ts *testscript.TestScript, negated bool, args []string) {
	needArgs(ts, negated, args, 2, "samejson FILE FILE")
	one, err := value.Decode([]byte(ts.ReadFile(args[0])))
	other, otherErr := value.Decode([]byte(ts.ReadFile(args[1])))
	ts.Check(errors.Join(err, otherErr))
	if value.JSON(one) != value.JSON(other) {
		ts.Fatalf("they differ:\n%s\n%s", value.JSON(one), value.JSON(other))
	}
}

// assistantCommand is an MCP client of a server that the script has started at $URL, with $TOKEN:
//
//	[!] assistant [-sse] [-protocol VERSION] [-reply ACTION:JSON] [-meanwhile 'ARG...'] [-until STATUS] TOOL|URI [NAME=VALUE]...
//
// A value is JSON, @FILE or else text. Standard output is the structured result, which has to fit the tool's output
// schema; standard error is the other texts, and any question. With -reply it can be asked, and runs nmcp with the
// arguments of -meanwhile before it replies. With -until it calls again until the run has that status.
func assistantCommand(ts *testscript.TestScript, negated bool, args []string) {
	flags := flag.NewFlagSet("assistant", flag.ContinueOnError)
	sse, protocol, until := flags.Bool("sse", false, ""), flags.String("protocol", "", ""), flags.String("until", "", "")
	user := &scriptedUser{ts: ts}
	flags.StringVar(&user.reply, "reply", "", "")
	flags.StringVar(&user.meanwhile, "meanwhile", "", "")
	ts.Check(flags.Parse(args))
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	c := connectAssistant(ctx, ts, *sse, *protocol, user)
	defer c.Close()
	output, err := "", error(nil)
	if strings.HasPrefix(flags.Arg(0), "nmcp://") {
		output, err = readResource(ctx, c, flags.Arg(0))
	} else {
		for output, err = callTool(ctx, ts, c, flags.Args()); err == nil && *until != "" && !strings.Contains(output, `"status":"`+*until+`"`); {
			time.Sleep(100 * time.Millisecond)
			output, err = callTool(ctx, ts, c, flags.Args())
		}
	}
	fmt.Fprintln(ts.Stdout(), output)
	fmt.Fprint(ts.Stderr(), user.asked)
	if err != nil {
		fmt.Fprintln(ts.Stderr(), err)
	}
	if (err != nil) != negated {
		ts.Fatalf("the error is %v", err)
	}
	notePlanID(ts, strings.ReplaceAll(output, `"id":"`, `"id": "`))
}

func connectAssistant(ctx context.Context, ts *testscript.TestScript, sse bool, protocol string, user *scriptedUser) *client.Client {
	headers := map[string]string{"Authorization": "Bearer " + ts.Getenv("TOKEN")}
	var wire transport.Interface
	var err error
	if sse {
		wire, err = transport.NewSSE(ts.Getenv("URL")+"/sse", transport.WithHeaders(headers))
	} else {
		wire, err = transport.NewStreamableHTTP(ts.Getenv("URL")+"/mcp", transport.WithHTTPHeaders(headers))
	}
	ts.Check(err)
	var options []client.ClientOption
	if protocol != "" {
		options = append(options, client.WithProtocolVersion(protocol))
	}
	if user.reply != "" {
		options = append(options, client.WithElicitationHandler(user))
	}
	c := client.NewClient(wire, options...)
	ts.Check(c.Start(ctx))
	_, err = c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: "script", Version: "1"}}})
	ts.Check(err)
	return c
}

func readResource(ctx context.Context, c *client.Client, uri string) (string, error) {
	read, err := c.ReadResource(ctx, mcp.ReadResourceRequest{Params: mcp.ReadResourceParams{URI: uri}})
	if err != nil {
		return "", err
	}
	return read.Contents[0].(mcp.TextResourceContents).Text, nil
}

func callTool(ctx context.Context, ts *testscript.TestScript, c *client.Client, args []string) (string, error) {
	given := map[string]any{}
	for _, pair := range args[1:] {
		name, text, _ := strings.Cut(pair, "=")
		if file, isFile := strings.CutPrefix(text, "@"); isFile {
			given[name] = ts.ReadFile(file)
		} else if json.Valid([]byte(text)) {
			given[name] = json.RawMessage(text)
		} else {
			given[name] = text
		}
	}
	result, err := c.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: args[0], Arguments: given}})
	if err != nil {
		return "", err
	}
	output := string(result.RawStructuredContent)
	if output != "" {
		checkOutput(ctx, ts, c, args[0], result)
		result.Content = result.Content[1:]
	}
	for _, content := range result.Content {
		fmt.Fprintln(ts.Stderr(), content.(mcp.TextContent).Text)
	}
	if result.IsError {
		return output, errors.New("the result is an error")
	}
	return output, nil
}

func checkOutput(ctx context.Context, ts *testscript.TestScript, c *client.Client, name string, result *mcp.CallToolResult) {
	listed, err := c.ListTools(ctx, mcp.ListToolsRequest{})
	ts.Check(err)
	output, err := value.Decode(result.RawStructuredContent)
	ts.Check(err)
	if text, _ := value.Decode([]byte(result.Content[0].(mcp.TextContent).Text)); value.JSON(text) != value.JSON(output) {
		ts.Fatalf("the text differs from the structured content")
	}
	for _, tool := range listed.Tools {
		if tool.Name != name {
			continue
		}
		document, _ := value.Normalize(tool.OutputSchema)
		schema, err := schemas.Compile(document)
		ts.Check(err)
		if len(schema.Validate(output)) > 0 || tool.OutputSchema.Type != "object" {
			ts.Fatalf("the result does not fit the output schema: %v", schema.Validate(output))
		}
	}
}

// scriptedUser is the person at the client.
type scriptedUser struct {
	ts                      *testscript.TestScript
	reply, meanwhile, asked string
}

func (u *scriptedUser) Elicit(_ context.Context, request mcp.ElicitationRequest) (*mcp.ElicitationResult, error) {
	again := u.asked != ""
	u.asked += "ASKED: " + request.Params.Message
	action, content, _ := strings.Cut(u.reply, ":")
	if again {
		action, content = "cancel", ""
	}
	if u.meanwhile != "" {
		command := exec.Command("nmcp", strings.Fields(u.meanwhile)...)
		command.Dir, command.Env = u.ts.MkAbs("."), isolation(u.ts.Getenv("NMCP_HOME"))
		output, _ := command.CombinedOutput()
		u.asked += "MEANWHILE: " + string(output)
	}
	if action == "fail" {
		return nil, errors.New("no dialog can be shown")
	}
	reply := &mcp.ElicitationResult{ElicitationResponse: mcp.ElicitationResponse{Action: mcp.ElicitationResponseAction(action)}}
	reply.Content, _ = value.Decode([]byte(content))
	return reply, nil
}

// inspectorCommand runs the official MCP Inspector's command line, which has to succeed unless it is negated.
func inspectorCommand(ts *testscript.TestScript, negated bool, args []string) {
	script := filepath.Join(ts.Getenv("REPO"), "testdata/npm/node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js")
	node, err := newerNode(ts.Getenv("REPO"))
	_, missing := os.Stat(script)
	testserver.RequireProgram(scriptOf(ts).t, "the Inspector (`make test-servers`) and Node 22.19 or later (`make node`)", errors.Join(err, missing))
	if err := ts.Exec(node, append([]string{script, "--cli"}, args...)...); (err != nil) != negated {
		ts.Fatalf("the error is %v", err)
	}
	notePlanID(ts, ts.ReadFile("stdout"))
}

func newerNode(repository string) (node string, err error) {
	const check = `const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 100 + minor >= 2219 ? 0 : 1)`
	for _, node = range []string{filepath.Join(repository, ".tools/node24/bin/node"), "node"} {
		err = exec.Command(node, "-e", check).Run()
		if err == nil {
			break
		}
	}
	return node, err
}
