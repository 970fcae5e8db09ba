package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/job"
)

// hostOfProcess returns [job.ClientHost] if the Python package runs this process, and otherwise
// the zero host. The package carries its own binary, so their protocol may change in any release.
func hostOfProcess() job.Host {
	if os.Getenv("PLUME_CLIENT") == "" {
		return job.Host{}
	}
	return job.ClientHost(os.Stderr)
}

// historyCommand gives a client the series to draw.
func historyCommand() *cobra.Command {
	var model string
	cmd := &cobra.Command{
		Use:     "history [DATA]",
		Short:   "Print the series as they are read",
		Example: "  plume history sales.csv --groups total",
		Hidden:  true,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.History(cmd.Context(), model)
		},
	}
	addDataFlags(cmd)
	addSumFlags(cmd)
	addPathFlag(cmd, &model, "from", "", "read the data as for the saved `MODEL`")
	return cmd
}

// copyModelCommand loads and saves a client's models.
func copyModelCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "copy-model FROM TO",
		Short:   "Check a model file and copy it",
		Example: "  plume copy-model s3://bucket/sales.plume -",
		Hidden:  true,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, nil)
			if err != nil {
				return err
			}
			return j.CopyModel(cmd.Context(), args[0], args[1])
		},
	}
}

// KeyOf returns the key of the config that a flag sets, if any, for the generator of Python's keywords.
func KeyOf(flag *pflag.Flag) string { return cmp.Or(flag.Annotations[keyAnnotation]...) }
