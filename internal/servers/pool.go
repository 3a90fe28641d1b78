// Package servers connects to the configured servers when they are needed,
// and turns the engine's calls into calls on the very servers that a run is bound to.
package servers

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"nmcp/engine"
	"nmcp/internal/config"
	"nmcp/internal/connect"
	"nmcp/internal/connect/auth"
	"nmcp/internal/diag"
	"nmcp/internal/invalid"
	"nmcp/schemas"
)

const (
	// openTimeout allows for a server that npx has to download first.
	openTimeout = 60 * time.Second
	// listingLife is how long a tool list serves before a new command or resume reads it again.
	listingLife = 2 * time.Second
)

// ErrNone is the error of a pool with no server to offer.
var ErrNone = invalid.Errorf("no server is configured; run `nmcp init` to add one, or add --sim to use the simulated station")

// Pool holds a connection to each server that has been asked for.
type Pool struct {
	links   []*link
	offers  offers
	options connect.Options
	// outdatedAt is the time, in nanoseconds, before which no listing serves.
	outdatedAt atomic.Int64
}

// Open is a server as it was last listed.
type Open struct {
	*schemas.Server
	Binding engine.Binding
	// Site is the path of the server's site file, if it has one.
	Site string
}

type link struct {
	entry config.Server

	mu   sync.Mutex
	conn *connect.Conn
	// settings gives the digests of the settings with which conn was dialled.
	settings func() (map[string]string, error)
	open     *Open
	listedAt time.Time
	// heardAt is when the server that was identified last answered.
	heardAt time.Time
	// rejection is why the password was last refused, and rejectedAt is when.
	rejection  error
	rejectedAt time.Time

	leasing sync.Mutex
	// leases is by run. ownLeased is set while conn is leased, or its session is being ended.
	leases    map[string]*lease
	ownLeased bool
	// freed is closed, and replaced, when a lease ends.
	freed chan struct{}
}

// NewPool connects to nothing yet. cacheDir remembers which server offers which tools.
func NewPool(entries []config.Server, options connect.Options, cacheDir string) *Pool {
	p := &Pool{options: options, offers: offers(cacheDir)}
	for _, entry := range entries {
		p.links = append(p.links, &link{entry: entry, leases: map[string]*lease{}, freed: make(chan struct{})})
	}
	return p
}

// Names lists the servers.
func (p *Pool) Names() []string {
	var names []string
	for _, l := range p.links {
		names = append(names, l.entry.Name)
	}
	return names
}

func (p *Pool) link(name string) (*link, error) {
	if i := slices.Index(p.Names(), name); i >= 0 {
		return p.links[i], nil
	}
	if len(p.links) == 0 {
		return nil, ErrNone
	}
	return nil, invalid.Errorf("the config has no server %q; %s", name, diag.Suggest(name, p.Names()))
}

// Open connects to a server, if need be, and gives its tools and identity as they are now.
func (p *Pool) Open(ctx context.Context, name string) (*Open, error) {
	l, err := p.link(name)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil || wallNow().Sub(l.listedAt) > listingLife || l.listedAt.UnixNano() < p.outdatedAt.Load() {
		if err := p.list(ctx, l); err != nil {
			return nil, err
		}
	}
	return l.open, nil
}

// Outdate has each server listed again when it is next opened.
func (p *Pool) Outdate() { p.outdatedAt.Store(wallNow().UnixNano()) }

// wallNow is the time without its monotonic reading, which stops while a laptop sleeps.
func wallNow() time.Time { return time.Now().Round(0) }

func (p *Pool) list(ctx context.Context, l *link) error {
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	profile, err := loadProfile(l.entry.Profile)
	if err != nil {
		return err
	}
	if l.conn == nil {
		if err := l.dial(ctx, p.options); err != nil {
			return err
		}
	}
	listing := schemas.Listing{Name: l.entry.Name, Profile: profile, DistrustAnnotations: l.entry.DistrustAnnotations}
	listing.Tools, err = l.conn.Tools(ctx)
	if err != nil {
		return err
	}
	listing.Tools = l.withoutDisabled(listing.Tools)
	listing.Product, listing.Version = l.conn.Product()
	listing.Instructions = l.conn.Instructions()
	open := &Open{Server: schemas.NewServer(listing), Site: l.entry.Site}
	open.Problems = append(open.Problems, l.conn.LeftOut()...)
	open.Binding, err = l.identify(ctx, open.Server)
	if err != nil {
		return err
	}
	l.open, l.listedAt, l.heardAt = open, wallNow(), wallNow()
	p.offers.remember(l.entry, open.Server)
	return nil
}

func (l *link) dial(ctx context.Context, options connect.Options) error {
	if l.entry.Problem != nil {
		return invalid.Wrap(l.entry.Problem)
	}
	// A page that refreshes itself would otherwise get the account locked.
	if l.rejection != nil && wallNow().Sub(l.rejectedAt) < auth.LockoutPause {
		return l.rejection
	}
	// The keyring is read once, so that the digests are of the very secrets that are sent.
	resolved, err := l.entry.Resolve()
	if err != nil {
		return err
	}
	getenv := options.Getenv
	if getenv == nil {
		getenv = os.LookupEnv
	}
	settings := resolved.Settings(getenv)
	l.settings = sync.OnceValues(func() (map[string]string, error) { return digestSettings(addressOf(l.entry), settings) })
	l.conn, err = connect.Dial(ctx, resolved, options)
	if _, isRejected := errors.AsType[auth.RejectedError](err); isRejected {
		l.rejection, l.rejectedAt = err, wallNow()
	}
	return err
}

func loadProfile(path string) (*schemas.Profile, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.List{{File: path, Code: "unreadable-file", Severity: diag.Error,
			Message: "the profile cannot be read: " + err.Error(), Hint: "a profile's path is relative to the config file"}}
	}
	profile, faults := schemas.LoadProfile(path, data)
	if faults.Invalid() {
		return nil, faults
	}
	return profile, nil
}

// Close ends every connection, and every process that was started for one.
func (p *Pool) Close() {
	var closing sync.WaitGroup
	for _, l := range p.links {
		closing.Go(l.close)
	}
	closing.Wait()
}

func (l *link) close() {
	l.releaseAll()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.conn != nil {
		l.conn.Close()
	}
	l.conn, l.open = nil, nil
}
