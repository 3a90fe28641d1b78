// Package temporal is the back end that drives runs on a Temporal server. A run
// is a workflow that keeps its journal and runs the engine's machine. Each site
// has a task queue, whose workers alone can reach its servers.
//
// Servers and Runs are a person's side, Worker is a site's, and workflow.go and
// drive.go are what runs inside Temporal.
package temporal

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"nmcp/internal/config"
)

// These names are in histories, and so never change.
const (
	runWorkflow       = "nmcp.run"
	requestWorkflow   = "nmcp.errand"
	scheduledWorkflow = "nmcp.scheduled"
	siteMarker        = "nmcp.site"
	holdMarker        = "nmcp.hold"

	callActivity    = "call"
	askActivity     = "ask"
	lockActivity    = "lock"
	requestActivity = "errand"
	rolloutActivity = "conduct"
	launchActivity  = "launch"
	attendActivity  = "attend"

	submitUpdate  = "submit"
	offlineUpdate = "offline"
	noteSignal    = "note"
	forgetSignal  = "forget"

	// sharedQueue is served by every worker, and takes the work that calls no server.
	sharedQueue = "nmcp"
	sitePrefix  = "nmcp/site/"
	runPrefix   = "nmcp/run/"
	holdPrefix  = "nmcp/hold/"
)

// Temporal takes a payload of 2 MiB, and a message of 4 MiB. These sizes are compressed.
const (
	// maxResult leaves room for the event that holds a result as both data and text.
	maxResult = 512 << 10
	// maxEntry bounds one decision, submission or request.
	maxEntry = 1200 << 10
	// maxCarried bounds what a run takes along when it continues as new.
	maxCarried = 1900 << 10
)

// taskTimeout is how long a worker may take over a workflow task, and so how long a dead one can keep it.
const taskTimeout = 30 * time.Second

func queueOf(site string) string {
	if site == "" {
		return sharedQueue
	}
	return sitePrefix + site
}

func packedSize(v any) int {
	payload, err := packing.ToPayload(v)
	if err != nil {
		return math.MaxInt32
	}
	return len(payload.GetData())
}

func fits(what string, v any, limit int) error { return within(what, packedSize(v), limit) }

func within(what string, size, limit int) error {
	if size <= limit {
		return nil
	}
	return fmt.Errorf("%s takes %d KiB compressed, and the limit on Temporal is %d KiB; do less at once, or run it without Temporal", what, size>>10, limit>>10)
}

// connection makes the calls to the Temporal server.
type connection struct {
	client   client.Client
	settings config.Temporal
	log      *slog.Logger
}

// dial makes no connection until one is needed.
func dial(settings config.Temporal, logger *slog.Logger) (*connection, error) {
	settings, err := settings.Resolve()
	if err != nil {
		return nil, err
	}
	options := client.Options{HostPort: settings.Address, Namespace: settings.Namespace, DataConverter: packing, Logger: log.NewStructuredLogger(logger)}
	options.ConnectionOptions.TLS, err = tlsConfig(settings)
	if err != nil {
		return nil, fmt.Errorf("temporal: %w", err)
	}
	if settings.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(settings.APIKey)
	}
	lazy, err := client.NewLazyClient(options)
	if err != nil {
		return nil, err
	}
	return &connection{lazy, settings, logger}, nil
}

func tlsConfig(settings config.Temporal) (*tls.Config, error) {
	if !settings.TLS {
		return nil, nil
	}
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if settings.CAFile != "" {
		text, err := os.ReadFile(settings.CAFile)
		if err != nil {
			return nil, err
		}
		secure.RootCAs = x509.NewCertPool()
		if !secure.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate in PEM", settings.CAFile)
		}
	}
	if settings.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(settings.CertFile, settings.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("certFile and keyFile: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}

// explain names the server in an error from it.
func (c *connection) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("the Temporal server at %s: %w", c.settings.Address, err)
}

func is[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

func notFound(err error) bool { return is[*serviceerror.NotFound](err) }

func olderWorker(site string) error {
	worker := "the worker of site " + site
	if site == "" {
		worker = "the worker that answered"
	}
	return fmt.Errorf("%s is an older nmcp, which would ignore some of this one's safeguards; upgrade it first", worker)
}

func noWorker(site string) error {
	if site == "" {
		return errors.New("no worker has answered; start `nmcp worker` at any site")
	}
	return fmt.Errorf("no worker of site %s has answered; start `nmcp worker` there", site)
}
