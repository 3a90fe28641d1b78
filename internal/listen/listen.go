// Package listen serves HTTP for the front ends that can move equipment: on
// loopback, or elsewhere only with TLS, and never to another site's page.
package listen

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	headerTimeout = 10 * time.Second
	// bodyTimeout has room for a large table on a slow link.
	bodyTimeout = 2 * time.Minute
	idleTimeout = 2 * time.Minute
	// shutdownGrace is how long requests have to end once they have been told to.
	shutdownGrace = 5 * time.Second
	maxHeader     = 64 << 10
	loopback      = "127.0.0.1"
)

// Options says where and how to listen.
type Options struct {
	// Address is HOST:PORT. With no host it is on loopback; with no port, or 0, on a free one.
	Address           string
	CertFile, KeyFile string
	// Hosts are further names that requests may be addressed to, such as a tunnel's.
	Hosts []string
	// MaxBody is the largest request body, in bytes.
	MaxBody int64
}

// Listener is an open port.
type Listener struct {
	options Options
	socket  net.Listener
	host    string
	// certificate is nil without TLS.
	certificate *tls.Certificate
}

// Open takes the port. Its errors are for the user to fix.
func Open(options Options) (*Listener, error) {
	host, port, err := split(options.Address)
	if err != nil {
		return nil, err
	}
	l := &Listener{options: options, host: host}
	switch {
	case (options.CertFile == "") != (options.KeyFile == ""):
		return nil, errors.New("TLS needs both --tls-cert and --tls-key")
	case options.CertFile != "":
		certificate, err := tls.LoadX509KeyPair(options.CertFile, options.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("--tls-cert and --tls-key have to name a certificate and its key, in PEM: %w", err)
		}
		l.certificate = &certificate
	case !isLoopback(host):
		return nil, fmt.Errorf("other machines could reach %s, so it needs TLS: give --tls-cert and --tls-key, or listen on %s", host, loopback)
	case strings.EqualFold(host, "localhost"):
		// A hosts file could make the name mean anything.
		host = loopback
	}
	l.socket, err = net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	return l, nil
}

func split(address string) (host, port string, err error) {
	full := address
	if !strings.Contains(address, ":") {
		full = ":" + address
	}
	host, port, err = net.SplitHostPort(full)
	port = cmp.Or(port, "0")
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return "", "", fmt.Errorf("%q is not an address to listen on; write PORT or HOST:PORT", address)
	}
	return cmp.Or(host, loopback), port, nil
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Secure reports whether the listener speaks TLS.
func (l *Listener) Secure() bool { return l.certificate != nil }

// URL is where the listener is reached, with no path.
func (l *Listener) URL() string {
	scheme, host := "http://", l.host
	if l.Secure() {
		scheme = "https://"
		if leaf := l.certificate.Leaf; net.ParseIP(host).IsUnspecified() && len(leaf.DNSNames) > 0 {
			host = leaf.DNSNames[0]
		} else if net.ParseIP(host).IsUnspecified() && len(leaf.IPAddresses) > 0 {
			host = leaf.IPAddresses[0].String()
		}
	}
	_, port, _ := net.SplitHostPort(l.socket.Addr().String())
	return scheme + net.JoinHostPort(host, port)
}

// Serve answers requests until ctx ends, which also ends their contexts. The
// handler has to check a Token itself. There is no time limit on a reply,
// since it may be a stream.
func (l *Listener) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{
		Handler: l.guard(handler), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: headerTimeout, ReadTimeout: bodyTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeader,
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	socket := l.socket
	if l.Secure() {
		socket = tls.NewListener(socket, &tls.Config{Certificates: []tls.Certificate{*l.certificate}})
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(socket) }()
	defer server.Close()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	_ = server.Shutdown(grace) // Close ends whatever has not finished by then.
	return nil
}
