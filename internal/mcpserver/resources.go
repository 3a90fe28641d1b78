package mcpserver

import (
	"context"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"nmcp/steps"
)

const (
	guideURI     = "nmcp://guide"
	playbooksURI = "nmcp://playbooks/"
	markdownType = "text/markdown"
	yamlType     = "application/yaml"
)

func (s *Server) addResources(ctx context.Context) error {
	s.mcp.AddResource(mcp.NewResource(guideURI, "guide", mcp.WithMIMEType(markdownType),
		mcp.WithResourceDescription("A compact guide to the plan language.")), readGuide)
	// The template also reaches the parts that playbooks share, and playbooks that are added later.
	s.mcp.AddResourceTemplate(mcp.NewResourceTemplate(playbooksURI+"{+name}", "playbook", mcp.WithTemplateMIMEType(yamlType),
		mcp.WithTemplateDescription("The text of a playbook.")), s.readPlaybook)
	playbooks, err := s.Assistant.Playbooks(ctx)
	for _, playbook := range playbooks {
		s.mcp.AddResource(mcp.NewResource(playbooksURI+url.PathEscape(playbook.Name), playbook.Name, mcp.WithMIMEType(yamlType),
			mcp.WithResourceDescription(playbook.Plan.Description)), s.readPlaybook)
	}
	return err
}

func readGuide(context.Context, mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: guideURI, MIMEType: markdownType, Text: steps.Guide()}}, nil
}

func (s *Server) readPlaybook(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	var source steps.Source
	name, err := url.PathUnescape(strings.TrimPrefix(request.Params.URI, playbooksURI))
	if err == nil {
		source, err = s.Assistant.Playbook(name)
	}
	if err != nil {
		code := mcp.RESOURCE_NOT_FOUND
		if server.IsModernRequest(ctx) {
			code = mcp.INVALID_PARAMS
		}
		return nil, server.NewHandlerError(codedError{err, code})
	}
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: yamlType, Text: source.Text}}, nil
}

// codedError is an error with a JSON-RPC code of its own.
type codedError struct {
	error
	code int
}

func (e codedError) JSONRPCError() mcp.JSONRPCError {
	return mcp.JSONRPCError{Error: mcp.JSONRPCErrorDetails{Code: e.code, Message: e.Error()}}
}
