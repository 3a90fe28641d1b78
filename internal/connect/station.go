package connect

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/connect/auth"
	"nmcp/internal/connect/wire"
)

// stationUnavailable is nMCP's JSON-RPC code on both of its 503s.
const stationUnavailable = -32003

// AllowWrites says how to take a station out of read-only mode.
const AllowWrites = "to allow writes, open the nMCP service's slot sheet in Workbench, clear the Hidden flag of readOnly, " +
	"set it to false, and save and restart the station, since the service reads it only when it starts"

func unlicensed(status *wire.StatusError) bool {
	return status.Code == http.StatusServiceUnavailable && strings.Contains(wordsOf(status), "EULA")
}

// stationRefusal gives the cause and cure of one of nMCP's HTTP refusals, or "".
func (c *Conn) stationRefusal(status *wire.StatusError) string {
	var body map[string]any
	_ = json.Unmarshal(status.Body, &body) // any other body is no refusal of nMCP's
	switch {
	case unlicensed(status):
		return fmt.Sprintf("the station answers 503, %s: from Niagara 4.13, Tridium's licence restricts the use of AI, "+
			"so nMCP does not serve on this station", wordsOf(status))
	case status.Code == http.StatusServiceUnavailable && status.RPC != nil && status.RPC.Code == stationUnavailable:
		return fmt.Sprintf("the station answers 503, %v: the nMCP service is stopped; "+
			"wait if the station is starting, or else look for the service's error in the station's console; it has no switch in Workbench", status.RPC)
	case status.Code == http.StatusUnauthorized && strings.Contains(text(body, "message"), auth.TokenHeader):
		return "the station refused the token as missing or wrong (a restart makes a new one, and Workbench does not show it); " +
			"set username and password so that nmcp fetches it"
	case text(body, "error") == "MissingAgent":
		return fmt.Sprintf("the station requires an agent name and cannot use %q; "+
			`set agent to a name of letters, digits and ._@- other than "unknown"`, c.server.Agent)
	case text(body, "error") == "UnapprovedAgent":
		return fmt.Sprintf("the station has not approved the agent %q; add it to approvedAgents on the nMCP service in Workbench, "+
			"or set agent to an approved name", text(body, "agent"))
	}
	return ""
}

// pathHint catches the commonest slip in a station's address.
func (c *Conn) pathHint() string {
	address, err := url.Parse(c.server.URL)
	if err != nil {
		return ""
	}
	switch strings.TrimSuffix(address.Path, "/") {
	case "/nmcp":
		return ", and that the nMCP module is installed and its service added to the station"
	case "/mcp":
		return "; a Niagara station serves nMCP at /nmcp, not /mcp"
	}
	return "; a Niagara station serves nMCP at /nmcp, and most other servers use /mcp or /sse"
}

// explainToolError puts nMCP's error object into words, with the cure. Its
// codes are the same for nearly everything, so the message decides.
func (c *Conn) explainToolError(ctx, waiting context.Context, result Result) string {
	fields, _ := result.Value.(map[string]any)
	message := text(fields, "message")
	switch {
	case result.Text == "":
		return "the tool reported an error and gave no reason"
	case c.details.Name != stationProduct || message == "":
		return result.Text
	case strings.Contains(message, "read-only mode"):
		return message + "; " + AllowWrites
	case strings.Contains(message, "not in allowlisted roots"):
		allowed := ""
		if roots, _ := c.allowedRoots(ctx, waiting); len(roots) > 0 {
			allowed = " (" + strings.Join(roots, ", ") + ")"
		}
		return message + "; use a path under an allowed root" + allowed + "; the allowlist is fixed in nMCP's code, and is no setting in Workbench"
	}
	if path := text(fields, "path"); path != "" {
		message += " (at " + path + ")"
	}
	if hint := text(fields, "hint"); hint != "" {
		message += "; " + hint
	}
	if allowed, _ := fields["allowedValues"].([]any); len(allowed) > 0 {
		message += fmt.Sprintf("; allowed: %v", allowed)
	}
	return message
}

// AllowedRoots returns the ORDs under which a station lets tools work. It is
// empty for any other server.
func (c *Conn) AllowedRoots(ctx context.Context) ([]string, error) {
	if c.details.Name != stationProduct {
		return nil, nil
	}
	waiting, leave, err := c.takeTurn(ctx, false, nil)
	if err != nil {
		return nil, c.explain(err)
	}
	defer leave()
	roots, err := c.allowedRoots(ctx, waiting)
	return roots, c.explain(err)
}

// allowedRoots reads the allowlist from the resources, which nMCP has one of for each root.
func (c *Conn) allowedRoots(ctx, waiting context.Context) ([]string, error) {
	raw, err := c.send(ctx, waiting, false, probeTimeout, func(ctx context.Context, speaker *client.Client) error {
		_, err := speaker.ListResourcesByPage(ctx, mcp.ListResourcesRequest{})
		return err
	})
	if err != nil {
		return nil, err
	}
	var list struct{ Resources []struct{ URI string } }
	if err := json.Unmarshal(raw, &list); err != nil {
		return nil, fmt.Errorf("the list of resources cannot be read: %w", err)
	}
	var roots []string
	for _, resource := range list.Resources {
		if path, ok := strings.CutPrefix(resource.URI, "nmcp://station/slot"); ok {
			roots = append(roots, "station:|slot:"+path)
		}
	}
	return roots, nil
}
