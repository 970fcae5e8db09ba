package cli

import (
	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/config"
)

// addPathFlag adds a flag that names a file, a folder or a URL. The server refuses
// such a flag by its type, so every flag of the kind must be added in this way.
func addPathFlag(cmd *cobra.Command, location *string, name, shorthand, usage string) {
	cmd.Flags().VarP((*config.Path)(location), name, shorthand, usage)
}
