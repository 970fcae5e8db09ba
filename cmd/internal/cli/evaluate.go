package cli

import (
	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/job"
)

// EvaluateCommand returns the evaluate command, with an engine to do the work.
func EvaluateCommand(engine func(*job.Job) job.Engine) *cobra.Command {
	var out job.EvaluateOutput
	cmd := &cobra.Command{
		Use:   "evaluate [DATA]",
		Short: "Backtest models against simple baselines, and write a report",
		Long: `Backtest models against simple baselines, and write a report.

Each model forecasts from cutoffs in the past, seeing nothing later, and is scored
against what followed. The models are those of evaluate.compare in the config, or
else the configured one, a polynomial and seasonal naive. Gains are measured against
the best simple rule: naive, seasonal naive, a moving average or smoothing.

The folder gets report.html, table.md, and the scores and forecasts as CSV files.`,
		Example: `  plume evaluate sales.csv --horizon 28 -o report
  plume evaluate -c configs/compare.yaml --folds 6 --series north`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.Evaluate(cmd.Context(), engine(j), out)
		},
	}
	addModelFlags(cmd)
	AddSetting(cmd, "folds", "evaluate.folds", "test `N` cutoffs, a horizon apart (default 8, or fewer where series are short)")
	addSumFlags(cmd)
	addDataFlags(cmd)
	addPathFlag(cmd, &out.Folder, "output", "o", "write the report into `DIR` (default: print the tables only)")
	addPlotFlag(cmd, &out.Plot, "each model's forecasts against the truth")
	addSeriesFlag(cmd)
	return cmd
}

func addPlotFlag(cmd *cobra.Command, location *string, what string) {
	addPathFlag(cmd, location, "plot", "", "also draw "+what+" in `FILE`: .png or .svg")
}
