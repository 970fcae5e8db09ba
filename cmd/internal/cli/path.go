package cli

import (
	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/config"
)

// addPathFlag adds a flag that names a file, a folder, a URL or a part of a database. The server refuses
// such a flag by its type, so every flag of the kind must be added in this way.
func addPathFlag(cmd *cobra.Command, location *string, name, shorthand, usage string) {
	cmd.Flags().VarP((*config.Path)(location), name, shorthand, usage)
}

// addQueryFlag adds --query.
func addQueryFlag(cmd *cobra.Command) {
	addPathFlag(cmd, new(string), "query", "", "read the rows that `SQL` selects, if DATA is a postgres:// URL")
	bind(cmd, "query", "data.query")
}

// addTableFlag adds --table to a command whose --output is a table.
func addTableFlag(cmd *cobra.Command) {
	addPathFlag(cmd, new(string), "table", "", "replace the rows of the table `NAME`, if the output is a postgres:// URL")
}
