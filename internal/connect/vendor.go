package connect

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/mcp"

	"nmcp/internal/connect/auth"
	"nmcp/internal/connect/wire"
)

// Vendor is what a connection must know of one server product, beyond MCP.
// Every field is optional.
type Vendor struct {
	// These apply to every server, since they are needed before it has said what it is.

	// Login signs in to a server that redirects to a login page.
	Login auth.WebLogin
	// ExplainStatus gives the cause and the fix of an HTTP error that it recognises, or "".
	ExplainStatus func(status *wire.StatusError, agent string) string
	// Permanent recognises a 5xx that no retry will get past.
	Permanent func(status *wire.StatusError) bool
	// PathHint goes after "check the url" for a server that does not answer at that path.
	PathHint func(path string) string

	// The rest apply to a server whose serverInfo.name is Product.

	Product string
	// MaxInFlight is the default for the server's entry.
	MaxInFlight int
	// ExplainToolError words the value of an error result, or gives "" to keep the
	// server's own text. Each call of allowedRoots asks the server.
	ExplainToolError func(result any, allowedRoots func() []string) string
	// Root recognises a resource that stands for a path under which tools may work.
	Root func(uri string) (root string, ok bool)
}

// product is the Vendor if the server is its product, and otherwise the zero Vendor.
func (c *Conn) product() Vendor {
	if c.details.Name != c.options.Vendor.Product {
		return Vendor{}
	}
	return c.options.Vendor
}

func (c *Conn) pathHint() string {
	address, err := url.Parse(c.server.URL)
	if err != nil || c.options.Vendor.PathHint == nil {
		return ""
	}
	return c.options.Vendor.PathHint(address.Path)
}

// isPermanent reports whether the vendor knows that err will not pass.
func (c *Conn) isPermanent(err error) bool {
	status, ok := errors.AsType[*wire.StatusError](err)
	return ok && c.options.Vendor.Permanent != nil && c.options.Vendor.Permanent(status)
}

func (c *Conn) explainToolError(ctx, waiting context.Context, result Result) string {
	if result.Text == "" {
		return "the tool reported an error and gave no reason"
	}
	explain := c.product().ExplainToolError
	if explain == nil {
		return result.Text
	}
	allowedRoots := func() []string {
		roots, _ := c.allowedRoots(ctx, waiting) // the explanation can do without them
		return roots
	}
	return cmp.Or(explain(result.Value, allowedRoots), result.Text)
}

// AllowedRoots returns the paths under which the vendor's product lets tools
// work. It is empty for any other server.
func (c *Conn) AllowedRoots(ctx context.Context) ([]string, error) {
	if c.product().Root == nil {
		return nil, nil
	}
	waiting, leave, err := c.waitInQueue(ctx, priorityOrdinary, nil)
	if err != nil {
		return nil, c.explain(err)
	}
	defer leave()
	roots, err := c.allowedRoots(ctx, waiting)
	return roots, c.explain(err)
}

func (c *Conn) allowedRoots(ctx, waiting context.Context) ([]string, error) {
	rootOf := c.product().Root
	if rootOf == nil {
		return nil, nil
	}
	raw, _, err := c.send(ctx, waiting, sendOptions{clock: newCountdown(probeTimeout)}, func(ctx context.Context, mcpClient *client.Client) error {
		_, err := mcpClient.ListResourcesByPage(ctx, mcp.ListResourcesRequest{})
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
		if root, ok := rootOf(resource.URI); ok {
			roots = append(roots, root)
		}
	}
	return roots, nil
}
