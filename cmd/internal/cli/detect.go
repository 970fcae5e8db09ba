package cli

import (
	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
	"github.com/plume-forecast/plume/forecast/anomaly"
)

// detectCommand is as the server runs it, on a whole table.
func detectCommand() *cobra.Command { return newDetectCommand(new(bool)) }

// followingDetectCommand can also follow rows as they come.
func followingDetectCommand() *cobra.Command {
	var follow bool
	cmd := newDetectCommand(&follow)
	cmd.Example += "\n  tail -n +1 -f cpu.csv | plume detect --follow --incidents"
	cmd.Flags().BoolVar(&follow, "follow", false, "score rows of CSV or JSON Lines as they arrive, by default on standard input")
	return cmd
}

func newDetectCommand(follow *bool) *cobra.Command {
	var d job.Detect
	cmd := &cobra.Command{
		Use:   "detect [DATA]",
		Short: "Score each row as an anomaly",
		Long: `Score each row as an anomaly, going forward in time.

Each row is forecast from the rows before it, and judged against its series' past.
The row that starts an incident is marked true, with a reason: spike, shift,
variance, stuck or no-data. A counter is judged by its rate.
Uneven steps, gaps and repeated times are fine: every row is kept.`,
		Example: `  plume detect cpu.csv --only-anomalies --plot cpu.png
  plume detect cpu.csv --incidents
  plume detect cpu.csv --sensitivity 0.2 -o scores.csv
  plume detect sales.csv --from sales.plume`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if *follow && len(args) == 0 {
				args = []string{"-"}
			}
			j, err := NewJob(cmd, args)
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("warmup") && d.Warmup < 1:
				return data.Invalidf("--warmup %d is out of range; give 1 row or more", d.Warmup)
			case d.Sensitivity == 0 || (anomaly.Detector{Sensitivity: d.Sensitivity}).Validate() != nil:
				return data.Invalidf("--sensitivity %v is out of range; give the false alarms to expect in 1,000 rows, from 0.001 to 10", d.Sensitivity)
			case d.Incidents && d.OnlyAnomalies:
				return data.Invalidf("--incidents already leaves out the other rows; remove --only-anomalies")
			case *follow:
				return j.Follow(cmd.Context(), d)
			}
			return j.Detect(cmd.Context(), d)
		},
	}
	flags := cmd.Flags()
	flags.Float64Var(&d.Sensitivity, "sensitivity", anomaly.DefaultSensitivity, "expect `N` false alarms in 1,000 rows")
	flags.IntVar(&d.Warmup, "warmup", 0, "only learn from the first `N` rows of each series (default: two seasons)")
	addPathFlag(cmd, &d.From, "from", "", "use the forecaster or autoencoder saved in `MODEL`")
	addPathFlag(cmd, &d.Location, "output", "o", "write the scores to `FILE`")
	addTableFlag(cmd)
	flags.BoolVar(&d.OnlyAnomalies, "only-anomalies", false, "leave out the other rows")
	flags.BoolVar(&d.Incidents, "incidents", false, "write when each incident starts and ends, in place of the rows")
	addPathFlag(cmd, &d.Plot, "plot", "", "also draw values, bands and anomalies in `FILE`, .png or .svg")
	addSeriesFlag(cmd)
	addListSetting(cmd, "levels", "forecast.levels", "the `PERCENT` of values that lo and hi hold (default 95)")
	AddSetting(cmd, "model", "model.kind", "the `KIND`: gru (default), lstm, naive, seasonal-naive")
	addTrainingFlags(cmd)
	addDataFlags(cmd)
	return cmd
}
