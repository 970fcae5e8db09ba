package cli

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/nightly"
	"github.com/plume-forecast/plume/data"
)

// runsCommand returns the commands that look at and act on a nightly job's store.
func runsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "Look at and act on the stored runs of a nightly job",
		Example: `  plume runs list -c job.yaml
  plume runs show 41 -c job.yaml --series north --plot north.png`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return data.Invalidf("what about the runs? Add list, show, diff, ledger, replay, rollback or repair")
		},
	}
	cmd.AddCommand(listCommand(), showCommand(), diffCommand(), ledgerCommand(), replayCommand(), rollbackCommand(), repairCommand())
	return cmd
}

// onRuns completes a command that acts on a store, and on the run that its argument names; 0 without one.
func onRuns(cmd *cobra.Command, act func(ctx context.Context, runs *nightly.Runs, number int) error) *cobra.Command {
	AddConfigFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		j, err := NewJob(cmd, nil)
		if err != nil {
			return err
		}
		number := 0
		if len(args) > 0 {
			if number, err = runNumber(args[0]); err != nil {
				return err
			}
		}
		runs, err := nightly.Open(cmd.Context(), j)
		if err != nil {
			return err
		}
		defer runs.Close()
		return act(cmd.Context(), runs, number)
	}
	return cmd
}

func runNumber(arg string) (int, error) {
	number, err := strconv.Atoi(arg)
	if err != nil || number < 1 {
		return 0, data.Invalidf("%q is not the number of a run; plume runs list shows them", arg)
	}
	return number, nil
}

func addOutput(cmd *cobra.Command) *string {
	return cmd.Flags().StringP("output", "o", "", "write to `FILE` instead of standard output")
}

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list -c JOB",
		Short:   "List the kept runs",
		Example: "  plume runs list -c job.yaml",
		Args:    cobra.NoArgs,
	}
	asJSON := cmd.Flags().Bool("json", false, "print each run's summary, one a line")
	return onRuns(cmd, func(ctx context.Context, runs *nightly.Runs, _ int) error { return runs.List(ctx, *asJSON) })
}

func showCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show [RUN] -c JOB",
		Short: "Show a run's record, or one of its forecasts beside what happened",
		Long: `Show a run's record, or one of its forecasts beside what happened.

RUN is the last one unless it is given.`,
		Example: `  plume runs show -c job.yaml
  plume runs show 41 -c job.yaml --series north --plot north.png`,
		Args: cobra.MaximumNArgs(1),
	}
	output := addOutput(cmd)
	plot := cmd.Flags().String("plot", "", "draw the history as then known, the bands and what happened, in a .png or .svg `FILE`")
	addSeriesFlag(cmd)
	return onRuns(cmd, func(ctx context.Context, runs *nightly.Runs, number int) error {
		return runs.Show(ctx, number, *output, *plot)
	})
}

func diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff A B -c JOB",
		Short: "Show how each series' forecast changed between two runs",
		Long: `Show how each series' forecast changed between two runs.

It sums each series' means over the steps that the runs share, and puts the
largest change first. Series that only one of them forecast come last.`,
		Example: "  plume runs diff 41 42 -c job.yaml",
		Args:    cobra.ExactArgs(2),
	}
	output := addOutput(cmd)
	return onRuns(cmd, func(ctx context.Context, runs *nightly.Runs, a int) error {
		b, err := runNumber(cmd.Flags().Arg(1))
		if err != nil {
			return err
		}
		return runs.Diff(ctx, a, b, *output)
	})
}

func ledgerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ledger [RUN] -c JOB",
		Short: "Print live error and coverage by series and step of the horizon",
		Long: `Print live error and coverage by series and step of the horizon.

Data that cannot be compared with the earlier, such as another target, begins a
new ledger. RUN names the ledger that it began or was scored in.`,
		Example: "  plume runs ledger -c job.yaml --series north",
		Args:    cobra.MaximumNArgs(1),
	}
	output := addOutput(cmd)
	addSeriesFlag(cmd)
	return onRuns(cmd, func(ctx context.Context, runs *nightly.Runs, number int) error {
		return runs.WriteLedger(ctx, number, *output)
	})
}

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [RUN] -c JOB",
		Short: "Predict a run's forecast again from the store alone",
		Long: `Predict a run's forecast again from the store alone.

On the same release and kind of processor it is the published file, byte for
byte. RUN is the last one unless it is given.`,
		Example: "  plume runs replay 41 -c job.yaml -o then.csv",
		Args:    cobra.MaximumNArgs(1),
	}
	output := addOutput(cmd)
	addTableFlag(cmd)
	explain := cmd.Flags().Bool("explain", false, "give each mean's baseline, effects and likest past times in place of its bands")
	return onRuns(cmd, func(ctx context.Context, runs *nightly.Runs, number int) error {
		return runs.Replay(ctx, number, *output, *explain)
	})
}

func rollbackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback [RUN] -c JOB",
		Short: "Go back to the forecast and the model of an earlier run",
		Long: `Go back to the forecast and the model of an earlier run.

Its forecast is published again, and its model serves the next nights for a
whole nightly.retrain period. RUN is the one before the published one unless it
is given.`,
		Example: "  plume runs rollback 41 -c job.yaml",
		Args:    cobra.MaximumNArgs(1),
	}
	return onRuns(cmd, func(ctx context.Context, runs *nightly.Runs, number int) error {
		summary, err := runs.Rollback(ctx, number)
		if err != nil {
			return err
		}
		return summary.Print(cmd.OutOrStdout())
	})
}

func repairCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "repair -c JOB",
		Short: "Make a damaged store work again",
		Long: `Make a damaged store work again.

It checks every object, rebuilds the store from those that are whole, and says
what was lost. What it cannot use is kept in the store's folder salvage/. It
leaves a sound store as it is.`,
		Example: "  plume runs repair -c job.yaml",
		Args:    cobra.NoArgs,
	}
	return onRuns(cmd, func(ctx context.Context, runs *nightly.Runs, _ int) error { return runs.Repair(ctx) })
}
