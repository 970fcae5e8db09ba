package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/forecast"
)

func pretrainCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "pretrain -o FILE",
		Short: "Make weights for the analog network, from generated series",
		Long: `Make weights for the analog network, from generated series.

No data is read. To forecast with the file in place of the shipped weights, name
it in model.weights.`,
		Example: `  plume pretrain -o mine.weights --steps 20000 --seed 2
  plume forecast sales.csv --horizon 28 --set model.weights=mine.weights`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			j, err := NewJob(cmd, nil)
			if err != nil {
				return err
			}
			return j.Pretrain(cmd.Context(), output)
		},
	}
	addPathFlag(cmd, &output, "output", "o", "save the weights in `FILE`")
	AddSetting(cmd, "model", "model.kind", "the `KIND`: lstm (default) or gru")
	AddSetting(cmd, "from", "model.weights", "go on from the weights in `FILE`, not from random ones")
	AddSetting(cmd, "steps", "train.steps", fmt.Sprintf("train for `N` steps (default %d)", forecast.PretrainingSteps))
	AddSetting(cmd, "seed", "train.seed", "seed the series and the first weights with `N` (default 1)")
	AddSetting(cmd, "threads", "train.threads", "use `N` threads (default: all cores); the result is the same")
	return cmd
}
