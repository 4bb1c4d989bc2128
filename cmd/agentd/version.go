package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// The Makefile reads this line. editors/vscode/package.json has the same number.
const release = "0.1.0"

// version returns the release, and the commit if the build knows it.
func version() string {
	if commit := buildSetting("vcs.revision"); commit != "" {
		return fmt.Sprintf("%s+%.12s", release, commit)
	}
	return release
}

func buildSetting(key string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == key {
				return setting.Value
			}
		}
	}
	return ""
}

// commitDate is "" if the build does not know it.
func commitDate() string { return fmt.Sprintf("%.10s", buildSetting("vcs.time")) }

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version, and how it was built",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			build := runtime.Version()
			if date := commitDate(); date != "" {
				build += ", commit of " + date
			}
			if buildSetting("vcs.modified") == "true" {
				build += ", with uncommitted changes"
			}
			fmt.Printf("agentd %s %s/%s (%s)\n", version(), runtime.GOOS, runtime.GOARCH, build)
		},
	}
}
