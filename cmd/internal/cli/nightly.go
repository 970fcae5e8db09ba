package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/nightly"
)

// A NightlyRunner does one run of a nightly job.
type NightlyRunner func(ctx context.Context, j *job.Job, opts nightly.Options) (nightly.Summary, error)

func localNightly(ctx context.Context, j *job.Job, opts nightly.Options) (nightly.Summary, error) {
	return nightly.Tonight(ctx, j, job.Local(j), opts)
}

// NightlyCommand returns the nightly command, whose work run does.
func NightlyCommand(run NightlyRunner) *cobra.Command {
	var opts nightly.Options
	cmd := &cobra.Command{
		Use:   "nightly [DATA] -c JOB",
		Short: "Score, retrain when due, and publish: one unattended run",
		Long: `Score, retrain when due, and publish: one unattended run.

A run scores earlier forecasts against the new actuals, adjusts the bands by
their misses, trains if there is reason to, and publishes the forecast and a
report. It prints a summary in JSON. With nothing new the forecast stays.
Every attempt, even a failed one, updates the report and the metrics.

Exit status: 0 published; 3 published, with some series set aside; 75 another
run holds the store; 2 the file or the config is at fault; 1 any other failure.`,
		Example: `  plume nightly -c job.yaml
  plume nightly -c job.yaml --as-of 2024-11-30`,
		Args: func(cmd *cobra.Command, args []string) error {
			if err := cobra.MaximumNArgs(1)(cmd, args); err != nil {
				return nightly.ReportBadConfig(cmd.Context(), salvagedJob(cmd.Flags()), err)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return nightly.ReportBadConfig(cmd.Context(), salvagedJob(cmd.Flags()), err)
			}
			summary, err := run(cmd.Context(), j, opts)
			if StatusOf(err) == StatusBusy {
				return err
			} else if err != nil {
				return nightly.ReportFailure(cmd.Context(), j, err)
			}
			if err := summary.Print(j.Stdout); err != nil || len(summary.SetAside) == 0 {
				return err
			}
			return &ExitError{Status: StatusSetAside} // the run has warned of those that are new
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return nightly.ReportBadConfig(cmd.Context(), salvagedJob(salvagedFlags(os.Args[1:])), err)
	})
	addDataFlags(cmd)
	addModelFlags(cmd)
	addSumFlags(cmd)
	AddSetting(cmd, "table", "nightly.table", "replace the rows of the table `NAME`, if nightly.publish is a postgres:// URL")
	cmd.Flags().Bool("wide", false, "publish one row a series, with a column of means for each step")
	bind(cmd, "wide", "nightly.wide")
	cmd.Flags().BoolVar(&opts.Force, "force", false, "accept a file that looks broken, or that ends before the last run's")
	return cmd
}

// salvagedFlags finds the flags that locate a job on a faulty command line. The command's own
// parsing stops at the fault, which may come before them, and keeps no copy of the line.
func salvagedFlags(args []string) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags = true
	flags.StringP("config", "c", "", "")
	flags.StringArray("set", nil, "")
	flags.BoolP("help", "h", false, "") // or pflag would print a usage of its own
	_ = flags.Parse(args)               // what it has read by then is all there is
	return flags
}

// salvagedJob returns a job with only the nightly section of a faulty config and its flags.
func salvagedJob(flags *pflag.FlagSet) *job.Job {
	j := new(job.Job)
	j.ConfigPath = flags.Lookup("config").Value.String()
	j.Config, _ = config.Salvage(j.ConfigPath)
	for _, assignment := range listOf(flags, "set") {
		if key, value, _ := strings.Cut(assignment, "="); strings.HasPrefix(key, "nightly.") {
			_ = j.Config.Set("--set", strings.TrimSpace(key), value) // it may be the fault
		}
	}
	return j
}
