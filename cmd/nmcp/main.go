// Command nmcp runs plans of MCP tool calls, with a person's approval for every write.
package main

import (
	"os"
	"runtime/debug"
	_ "time/tzdata" // Field laptops may have no time zone files.

	"nmcp/internal/cli"
)

// version is set by the build.
var version = ""

func main() {
	if cli.IsWatcher(os.Args) {
		os.Exit(cli.RunWatcher(buildVersion()))
	}
	os.Exit(cli.Run(os.Args, buildVersion()))
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
