package wire

import (
	"bytes"
	"encoding/json"

	"github.com/mark3labs/mcp-go/mcp"
)

// maxFalseStarts bounds the search for a response behind noise.
const maxFalseStarts = 16

// message is any JSON-RPC message from a server.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      mcp.RequestId   `json:"id"`
	Method  string          `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  part            `json:"result"`
	Error   json.RawMessage `json:"error"`
}

// part is json.RawMessage without the copy. It is for json.Unmarshal, on bytes that are never used again.
type part []byte

func (p *part) UnmarshalJSON(data []byte) error {
	*p = data
	return nil
}

func (m *message) failure() *RPCError {
	if len(m.Error) == 0 || string(m.Error) == "null" {
		return nil
	}
	var failure RPCError
	if json.Unmarshal(m.Error, &failure.JSONRPCErrorDetails) != nil {
		failure.Message = string(m.Error)
	}
	return &failure
}

func (m *message) isResponse() bool {
	return m.Method == "" && (m.Result != nil || m.failure() != nil)
}

func (m *message) callResult() callResult {
	if failure := m.failure(); failure != nil {
		return callResult{err: failure}
	}
	return callResult{result: json.RawMessage(m.Result)}
}

// parse returns the messages in data: one, a batch, or none if it is noise.
func parse(data []byte) []message {
	var one message
	if json.Unmarshal(data, &one) == nil {
		return []message{one}
	}
	var batch []message
	if json.Unmarshal(data, &batch) == nil {
		return batch
	}
	return responseAfterBanner(data)
}

// responseAfterBanner finds the response that follows a banner printed with no newline.
// A request found that way is ignored: it is more likely the server logging one of ours.
func responseAfterBanner(data []byte) []message {
	for range maxFalseStarts {
		start := bytes.IndexByte(data, '{')
		if start < 0 {
			break
		}
		var found message
		if json.Unmarshal(data[start:], &found) == nil && found.isResponse() {
			return []message{found}
		}
		data = data[start+1:]
	}
	return nil
}
