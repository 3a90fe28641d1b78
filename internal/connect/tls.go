package connect

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"nmcp/internal/config"
)

// CertificateError reports a server whose certificate is not trusted. Nothing
// was sent to it. Once a person confirms Fingerprint, it can go in the config.
type CertificateError struct {
	Fingerprint     string // SHA-256, as AB:CD:…
	Subject, Issuer string
	NotAfter        time.Time
	Pinned          bool // another fingerprint is pinned: the certificate has changed
	reason          error
}

func (e *CertificateError) Error() string {
	if e.Pinned {
		return fmt.Sprintf("the certificate (%s) is not the pinned one; if it was replaced on purpose, "+
			"confirm its SHA-256 fingerprint on the server and set fingerprint: %s", e.Subject, e.Fingerprint)
	}
	return fmt.Sprintf("the certificate (%s) is not trusted (%v); set caFile, or confirm its SHA-256 "+
		"fingerprint on the server and set fingerprint: %s", e.Subject, e.reason, e.Fingerprint)
}

func describeCertificate(certificate *x509.Certificate) *CertificateError {
	sum := sha256.Sum256(certificate.Raw)
	return &CertificateError{
		Fingerprint: strings.ReplaceAll(fmt.Sprintf("% X", sum[:]), " ", ":"),
		Subject:     certificate.Subject.String(), Issuer: certificate.Issuer.String(), NotAfter: certificate.NotAfter,
	}
}

// untrusted returns the certificate that err is about, if it is about one.
func untrusted(err error) *CertificateError {
	var described *CertificateError
	if errors.As(err, &described) {
		return described
	}
	var failed *tls.CertificateVerificationError
	if errors.As(err, &failed) && len(failed.UnverifiedCertificates) > 0 {
		described = describeCertificate(failed.UnverifiedCertificates[0])
		described.reason = failed.Err
	}
	return described
}

func tlsSettings(server config.Server) (*tls.Config, error) {
	// Each write has a connection of its own, and a controller is slow at a full handshake.
	settings := &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: tls.NewLRUClientSessionCache(4)}
	if server.CAFile != "" {
		pem, err := os.ReadFile(server.CAFile)
		if err != nil {
			return nil, fmt.Errorf("caFile cannot be read: %w", err)
		}
		settings.RootCAs, err = x509.SystemCertPool()
		if err != nil {
			settings.RootCAs = x509.NewCertPool()
		}
		if !settings.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("caFile %s holds no certificate; export it as PEM, which begins -----BEGIN CERTIFICATE-----", server.CAFile)
		}
	}
	if server.Fingerprint == "" {
		return settings, nil
	}
	pinned, err := hex.DecodeString(strings.NewReplacer("sha256", "", ":", "", " ", "").Replace(strings.ToLower(server.Fingerprint)))
	if err != nil || len(pinned) != sha256.Size {
		return nil, errors.New("fingerprint must be the certificate's SHA-256, as 64 hex digits with or without colons")
	}
	// The pin replaces the checks of chain, name and date, which a station's own certificate fails.
	settings.InsecureSkipVerify = true
	settings.VerifyConnection = func(state tls.ConnectionState) error {
		leaf := state.PeerCertificates[0]
		if sha256.Sum256(leaf.Raw) == [sha256.Size]byte(pinned) {
			return nil
		}
		changed := describeCertificate(leaf)
		changed.Pinned = true
		return changed
	}
	return settings, nil
}
