package web

import (
	"strings"
	"time"

	"nmcp/internal/invalid"
	"nmcp/internal/runs"
	"nmcp/internal/setup"
	"nmcp/internal/value"
	"nmcp/schemas"
)

type serverList struct {
	Servers []setup.ServerStatus
	// Settings has those of them that are in this machine's config.
	Settings setup.Settings
}

func serversPage(r request) (page, error) {
	// Loading the page always asks the servers. Its polls ask every few seconds.
	var maxAge time.Duration
	if r.URL.Query().Has("have") {
		maxAge = 5 * time.Second
	}
	statuses, err := r.app.Monitor.Statuses(r.Context(), maxAge)
	list := serverList{Servers: statuses}
	if !r.app.Records.Selection.InProcess() {
		// A config that cannot be read has failed above.
		list.Settings, _ = r.app.Setup.Settings()
	}
	return page{Title: "Servers", Section: "/servers", Template: "servers", Data: list, Live: []string{"server-list"}}, err
}

func connectServer(r request) (reply, error) {
	return goTo("/servers"), r.app.Tools.Connect(r.Context(), r.FormValue("server"))
}

func disconnect(r request) (reply, error) {
	return goTo("/servers"), r.app.Tools.Disconnect(r.FormValue("server"))
}

// toolList is the tools of a server that match a search. Server is nil if it is not connected.
type toolList struct {
	Name   string
	Search verbatim
	Server *schemas.Server
	Tools  []*schemas.Tool
}

func toolsPage(r request) (_ page, err error) {
	list := toolList{Name: r.FormValue("server"), Search: verbatim(r.FormValue("search"))}
	list.Server, err = r.app.Tools.Listed(r.Context(), list.Name)
	if list.Server != nil {
		for _, tool := range list.Server.Tools {
			if strings.Contains(strings.ToLower(tool.Name+" "+tool.Description), strings.ToLower(strings.TrimSpace(string(list.Search)))) {
				list.Tools = append(list.Tools, tool)
			}
		}
	}
	return page{Title: "Tools of " + list.Name, Section: "/servers", Template: "tools", Data: list}, err
}

// tool finds the tool that the address names. It is nil if its server is not connected.
func (r request) tool() (*schemas.Tool, error) {
	server, err := r.app.Tools.Listed(r.Context(), r.FormValue("server"))
	if server == nil {
		return nil, err
	}
	tool := server.Tool(r.FormValue("name"))
	if tool == nil {
		return nil, invalid.Errorf("server %s has no tool %q", server.Name, r.FormValue("name"))
	}
	return tool, nil
}

func toolPage(r request) (page, error) {
	tool, err := r.tool()
	if err != nil {
		return page{}, err
	}
	if tool == nil {
		return toolsPage(r)
	}
	var fields []field
	for _, argument := range tool.Arguments() {
		fields = append(fields, newField(argument.Name, argument.Description, argument.Schema, argument.Required))
	}
	return page{Title: tool.Name, Section: "/servers", Template: "tool", Data: struct {
		*schemas.Tool
		Fields []field
	}{tool, fields}}, nil
}

// callTool runs a one-step plan, so a write waits for approval like any other.
func callTool(r request) (reply, error) {
	if err := r.app.Tools.Connect(r.Context(), r.FormValue("server")); err != nil {
		return reply{}, err
	}
	tool, err := r.tool()
	if tool == nil {
		return goTo("/servers"), err
	}
	var names []string
	for _, argument := range tool.Arguments() {
		names = append(names, argument.Name)
	}
	args, err := jsonArguments(r.PostFormValue("json"))
	if err != nil {
		return reply{}, err
	}
	target, err := runs.CallOf(tool, r.pairs(names), args)
	if err != nil {
		return reply{}, err
	}
	// The form has promised a review.
	target.Confirm = true
	return r.start(target)
}

func jsonArguments(text string) (map[string]any, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	decoded, err := value.Decode([]byte(text))
	if err != nil {
		return nil, invalid.Errorf("the arguments are not JSON: %w", err)
	}
	args, isObject := decoded.(map[string]any)
	if !isObject {
		return nil, invalid.Errorf(`the arguments must be a JSON object, such as {"name": "value"}`)
	}
	return args, nil
}
