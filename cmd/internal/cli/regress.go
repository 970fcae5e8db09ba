package cli

import (
	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/job"
)

func regressCommand() *cobra.Command {
	var out job.RegressOutput
	cmd := &cobra.Command{
		Use:   "regress [DATA]",
		Short: "Fit a Bayesian polynomial to x,y points",
		Long: `Fit a Bayesian polynomial to x,y points, and print x,mean,sd along it.

sd includes the noise. Whichever of the degree, alpha and beta is left out is
chosen by the evidence. With --alpha, the prior is on the powers of x as they stand.`,
		Example: `  plume regress points.csv --plot fit.png
  plume regress points.csv --degree 9 --alpha 0.0001 --beta 11.1 --at 0.1,0.5
  plume regress points.csv --degree 2 --coefficients`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.Regress(cmd.Context(), out)
		},
	}
	AddSetting(cmd, "degree", "model.degree", "the highest power, `M`")
	AddSetting(cmd, "alpha", "model.alpha", "the `PRECISION` of the prior on the coefficients")
	AddSetting(cmd, "beta", "model.beta", "the `PRECISION` of the noise, 1/sd²")
	AddSetting(cmd, "time", "data.time", "the `COLUMN` of x")
	AddSetting(cmd, "target", "data.target", "the `COLUMN` of y")
	AddSetting(cmd, "seed", "train.seed", "seed the curves of --samples with `N` (default 1)")
	AddConfigFlags(cmd)
	addQueryFlag(cmd)
	flags := cmd.Flags()
	flags.Float64SliceVar(&out.At, "at", nil, "print the curve at these `XS` (default: 101 even points)")
	flags.Lookup("at").DefValue = "" // or the help would add "(default [])"
	flags.BoolVar(&out.Coefficients, "coefficients", false, "print instead power,mean,sd")
	flags.Func("samples", "add `N` curves drawn from the posterior", count(&out.Samples))
	flags.StringVarP(&out.Location, "output", "o", "", "write to `FILE`: .csv, .gz, .xlsx or .parquet (default: print CSV)")
	addTableFlag(cmd)
	addPlotFlag(cmd, &out.Plot, "the points and the fit")
	return cmd
}
