package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/job"
)

func predictCommand() *cobra.Command {
	var out job.Output
	cmd := &cobra.Command{
		Use:   "predict MODEL [DATA]",
		Short: "Forecast with a saved model",
		Long: `Forecast from the end of each series in DATA, seen in training or not.

DATA is read as the training data was, unless flags or a config say otherwise.
The horizon may be shorter, and the levels, bounds, passes, seed and threads may
change. Training fixed the other settings, and a different value is refused.`,
		Example: `  plume predict sales.plume sales.csv
  plume predict sales.plume sales.csv --levels 50,99 --total 14`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the model file that 'plume train' saved, then the data")
			}
			return cobra.MaximumNArgs(2)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args[1:])
			if err != nil {
				return err
			}
			return j.Predict(cmd.Context(), args[0], out)
		},
	}
	addModelFlags(cmd)
	addDataFlags(cmd)
	addOutputFlags(cmd, &out)
	// These are parsed so that a script can pass train's flags, and so that a refusal can say why.
	for _, fixed := range []string{"model", "dropout", "season"} {
		cmd.Flags().Lookup(fixed).Hidden = true
	}
	return cmd
}
