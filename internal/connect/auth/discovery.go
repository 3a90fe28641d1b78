package auth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/client/transport"

	"nmcp/internal/connect/wire"
)

const resourceMetadataPath = "/.well-known/oauth-protected-resource"

var challengeParameter = regexp.MustCompile(`([\w-]+)\s*=\s*(?:"([^"]*)"|([^\s,]*))`)

// challenge is what a refusal's WWW-Authenticate says.
type challenge struct {
	metadataURL       string
	scopes            []string
	insufficientScope bool
}

func readChallenge(header http.Header) *challenge {
	parameters := map[string]string{}
	for _, match := range challengeParameter.FindAllStringSubmatch(strings.Join(header.Values("WWW-Authenticate"), ","), -1) {
		parameters[strings.ToLower(match[1])] = match[2] + match[3]
	}
	return &challenge{
		metadataURL: parameters["resource_metadata"], scopes: strings.Fields(parameters["scope"]),
		insufficientScope: parameters["error"] == "insufficient_scope",
	}
}

// discovery is the part of a login that the server's metadata gives, before a client is registered or a person signs in.
type discovery struct {
	login
	server *transport.AuthServerMetadata
}

func (d discovery) machinesOnly() bool {
	grants := d.server.GrantTypesSupported
	return slices.Contains(grants, "client_credentials") && !slices.Contains(grants, "authorization_code")
}

type resourceMetadata struct {
	Resource string   `json:"resource"`
	Scopes   []string `json:"scopes_supported"`
}

// discover finds the authorization server and the scopes to ask for. The
// resource's metadata is read here, since mcp-go looks for it in one place
// only and does not read its scopes.
func (o *OAuth) discover(ctx context.Context) (found discovery, err error) {
	endpoint := o.settings.Endpoint
	origin := endpoint.Scheme + "://" + endpoint.Host
	asked := o.challenge
	if asked == nil {
		asked = &challenge{}
	}
	metadata := resourceMetadata{Resource: origin} // before 2025-06-18 there is none
	for _, address := range []string{asked.metadataURL, origin + resourceMetadataPath + strings.TrimSuffix(endpoint.EscapedPath(), "/"), origin + resourceMetadataPath} {
		if read, ok := o.readMetadata(ctx, address); ok {
			metadata, found.MetadataURL = read, address
			break
		}
	}
	if !covers(metadata.Resource, endpoint) {
		return found, fmt.Errorf("its OAuth metadata is for another server (%s), so no login was tried; check the url", metadata.Resource)
	}
	found.Resource, found.ClientID = metadata.Resource, o.settings.Client.ClientID
	for _, scopes := range [][]string{metadata.Scopes, asked.scopes, o.settings.Client.Scopes} {
		if len(scopes) > 0 {
			found.Scopes = scopes
		}
	}
	found.server, err = o.handler(found.login, "", nil).GetServerMetadata(ctx)
	if err != nil {
		return found, fmt.Errorf("its authorization server cannot be found: %w", err)
	}
	for _, address := range []string{found.server.TokenEndpoint, found.server.AuthorizationEndpoint, found.server.RegistrationEndpoint} {
		if address != "" && !safeFor(address, endpoint) {
			return found, fmt.Errorf("its authorization server is not on HTTPS (%s), so no login was tried", address)
		}
	}
	return found, nil
}

func (o *OAuth) readMetadata(ctx context.Context, address string) (metadata resourceMetadata, ok bool) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil || !wire.SameOrigin(request.URL, o.settings.Endpoint) {
		return metadata, false
	}
	response, err := o.http.Do(request)
	if err != nil {
		return metadata, false
	}
	defer response.Body.Close()
	err = json.NewDecoder(io.LimitReader(response.Body, maxPage)).Decode(&metadata)
	return metadata, err == nil && response.StatusCode == http.StatusOK && metadata.Resource != ""
}

// covers reports whether a resource is the endpoint, or a folder that holds it.
func covers(resource string, endpoint *url.URL) bool {
	parsed, err := url.Parse(resource)
	return err == nil && wire.SameOrigin(parsed, endpoint) && strings.HasPrefix(endpoint.Path+"/", strings.TrimSuffix(parsed.Path, "/")+"/")
}
