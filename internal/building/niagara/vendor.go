package niagara

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"nmcp/internal/connect"
	"nmcp/internal/connect/auth"
	"nmcp/internal/connect/wire"
)

// Vendor tells a connection how to sign in to a station, and what nMCP's refusals mean.
func Vendor() connect.Vendor {
	return connect.Vendor{
		Login:         webLogin{},
		ExplainStatus: explainStatus,
		Permanent:     unlicensed,
		PathHint:      pathHint,

		Product:          "nMCP",
		MaxInFlight:      1,
		ExplainToolError: explainToolError,
		Root:             allowedRoot,
	}
}

// stationUnavailable is nMCP's JSON-RPC code on both of its 503s.
const stationUnavailable = -32003

// AllowWrites says how to take a station out of read-only mode.
const AllowWrites = "to allow writes, open the nMCP service's slot sheet in Workbench, clear the Hidden flag of readOnly, " +
	"set it to false, and save and restart the station, since the service reads it only when it starts"

func unlicensed(status *wire.StatusError) bool {
	return status.Code == http.StatusServiceUnavailable && strings.Contains(status.Message(), "EULA")
}

// explainStatus gives the cause and the fix of one of nMCP's HTTP refusals, or "".
func explainStatus(status *wire.StatusError, agent string) string {
	var body map[string]any
	_ = json.Unmarshal(status.Body, &body) // any other body is no refusal of nMCP's
	switch {
	case unlicensed(status):
		return fmt.Sprintf("the station answers 503, %s: from Niagara 4.13, Tridium's licence restricts the use of AI, "+
			"so nMCP does not serve on this station", status.Message())
	case status.Code == http.StatusServiceUnavailable && status.RPC != nil && status.RPC.Code == stationUnavailable:
		return fmt.Sprintf("the station answers 503, %v: the nMCP service is stopped; "+
			"wait if the station is starting, or else look for the service's error in the station's console; it has no switch in Workbench", status.RPC)
	case status.Code == http.StatusUnauthorized && strings.Contains(textField(body, "message"), auth.TokenHeader):
		return "the station refused the token as missing or wrong (a restart makes a new one, and Workbench does not show it); " +
			"set username and password so that nmcp fetches it"
	case textField(body, "error") == "MissingAgent":
		return fmt.Sprintf("the station requires an agent name and cannot use %q; "+
			`set agent to a name of letters, digits and ._@- other than "unknown"`, agent)
	case textField(body, "error") == "UnapprovedAgent":
		return fmt.Sprintf("the station has not approved the agent %q; add it to approvedAgents on the nMCP service in Workbench, "+
			"or set agent to an approved name", textField(body, "agent"))
	}
	return ""
}

// pathHint catches the commonest mistake in a station's address.
func pathHint(path string) string {
	switch strings.TrimSuffix(path, "/") {
	case "/nmcp":
		return ", and that the nMCP module is installed and its service added to the station"
	case "/mcp":
		return "; a Niagara station serves nMCP at /nmcp, not /mcp"
	}
	return "; a Niagara station serves nMCP at /nmcp, and most other servers use /mcp or /sse"
}

// explainToolError puts nMCP's error object into words, with the fix. Its
// codes are the same for nearly everything, so the message decides.
func explainToolError(result any, allowedRoots func() []string) string {
	fields, _ := result.(map[string]any)
	message := textField(fields, "message")
	switch {
	case message == "":
		return ""
	case strings.Contains(message, "read-only mode"):
		return message + "; " + AllowWrites
	case strings.Contains(message, "not in allowlisted roots"):
		allowed := ""
		if roots := allowedRoots(); len(roots) > 0 {
			allowed = " (" + strings.Join(roots, ", ") + ")"
		}
		return message + "; use a path under an allowed root" + allowed + "; the allowlist is fixed in nMCP's code, and is no setting in Workbench"
	}
	if path := textField(fields, "path"); path != "" {
		message += " (at " + path + ")"
	}
	if hint := textField(fields, "hint"); hint != "" {
		message += "; " + hint
	}
	if allowed, _ := fields["allowedValues"].([]any); len(allowed) > 0 {
		message += fmt.Sprintf("; allowed: %v", allowed)
	}
	return message
}

// allowedRoot reads one of nMCP's resources. It lists one for each root on its allowlist.
func allowedRoot(uri string) (ord string, ok bool) {
	path, ok := strings.CutPrefix(uri, "nmcp://station/slot")
	return ordPrefix + path, ok
}

func textField(fields map[string]any, key string) string {
	text, _ := fields[key].(string)
	return text
}
