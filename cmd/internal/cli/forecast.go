package cli

import (
	"errors"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/job"
)

// ForecastCommand returns the forecast command, with an engine to do the work.
func ForecastCommand(engine func(*job.Job) job.Engine) *cobra.Command {
	var out job.Output
	cmd := &cobra.Command{
		Use:   "forecast [DATA]",
		Short: "Train on a file and forecast every series in it",
		Long: `Train on a file and forecast every series in it.

DATA is CSV, JSON, .xlsx or Parquet, on disk or at an s3:// URL, - for standard
input, or a postgres:// URL with --query. It may be left out when the config has
data.path. The columns, frequency and season are detected; 'plume check' shows how.`,
		Example: `  plume forecast sales.csv --horizon 28
  plume forecast sales.xlsx --horizon 28 --target units -o forecast.xlsx
  plume forecast -c job.yaml --series north --plot north.png`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.Forecast(cmd.Context(), engine(j), out)
		},
	}
	addModelFlags(cmd)
	addDataFlags(cmd)
	addOutputFlags(cmd, &out)
	return cmd
}

func addOutputFlags(cmd *cobra.Command, out *job.Output) {
	flags := cmd.Flags()
	addPathFlag(cmd, &out.Location, "output", "o", "write to `FILE`: .csv, .gz, .xlsx, .parquet, or .html for a page (default: print CSV)")
	addTableFlag(cmd)
	flags.BoolVar(&out.Wide, "wide", false, "give one row a series, with a column of means for each step")
	flags.BoolVar(&out.Table.Details, "details", false, "add sd, its three variance parts and the method")
	addSumFlags(cmd)
	flags.Func("samples", "print instead `N` whole sample paths", count(&out.Table.Samples))
	flags.BoolVar(&out.Table.Explain, "explain", false, "add the baseline, each driver's effect, and the past times that a step is like")
	flags.StringArrayVar(&out.Scenario, "scenario", nil, "make a `CHANGE` to a future covariate, such as 'price*1.1' or promo=0; repeatable")
	addPlotFlag(cmd, &out.Plot, "history, forecast and bands")
	addSeriesFlag(cmd)
}

// count parses a flag for which 0 would quietly mean "off".
func count(n *int) func(string) error {
	return func(text string) (err error) {
		if *n, err = strconv.Atoi(text); err != nil || *n < 1 {
			return errors.New("it must be a whole number, 1 or more")
		}
		return nil
	}
}
