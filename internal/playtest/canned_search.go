package playtest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"

	"nmcp/internal/value"
)

const (
	pointRead   = "nmcp.point.read"
	pointSearch = "nmcp.point.search"
)

// textResult is a tool's result whose text is JSON.
type textResult struct {
	Content []struct{ Text string }
	IsError bool
}

// withCannedReads makes a search show each point as a canned read of it does, so that a
// case holds whichever way a playbook reads the point. One whose read fails is left out.
func (n *Network) withCannedReads(id json.RawMessage, response *http.Response) *http.Response {
	body, _ := io.ReadAll(response.Body) // It is in memory.
	response.Body = io.NopCloser(bytes.NewReader(body))
	var answer struct{ Result textResult }
	if json.Unmarshal(body, &answer) != nil {
		return response
	}
	found := answer.Result.object()
	points, isList := found["points"].([]any)
	if !isList {
		return response
	}
	shown := []any{}
	for _, point := range points {
		fields, _ := point.(map[string]any)
		if canned := n.cannedResult(pointRead, map[string]any{"ord": fields["ord"]}); canned != nil {
			var read textResult
			_ = json.Unmarshal([]byte(value.JSON(canned)), &read) // toolResult made it.
			if read.object()["raw"] == nil {
				continue
			}
			maps.Copy(fields, read.object())
		}
		shown = append(shown, fields)
	}
	found["points"], found["count"] = shown, len(shown)
	body = []byte(value.JSON(map[string]any{"jsonrpc": "2.0", "id": id, "result": toolResult(value.JSON(found), false)}))
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	return response
}

// object is nil unless the result is a JSON object.
func (r textResult) object() map[string]any {
	if r.IsError || len(r.Content) == 0 {
		return nil
	}
	decoded, _ := value.Decode([]byte(r.Content[0].Text)) // Other text is no object.
	object, _ := decoded.(map[string]any)
	return object
}

func (n *Network) cannedResult(tool string, args map[string]any) any {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.firstCanned(tool, args)
}
