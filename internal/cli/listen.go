package cli

import (
	"github.com/urfave/cli/v3"

	"nmcp/internal/listen"
)

// listenFlags fills in options, whose Address is the default.
func listenFlags(options *listen.Options) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "listen", Value: options.Address, Destination: &options.Address,
			Usage: "listen on `[HOST:]PORT`; any host but loopback needs TLS"},
		&cli.StringFlag{Name: "tls-cert", Usage: "speak TLS, with the certificate in `FILE`", Destination: &options.CertFile, TakesFile: true},
		&cli.StringFlag{Name: "tls-key", Usage: "read the certificate's key from `FILE`", Destination: &options.KeyFile, TakesFile: true},
		&cli.StringSliceFlag{Name: "allow-host", Usage: "also answer to the host `NAME`, such as a proxy's", Destination: &options.Hosts},
	}
}
