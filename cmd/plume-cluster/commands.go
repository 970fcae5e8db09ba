package main

import (
	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/cluster"
	"github.com/plume-forecast/plume/data"
)

func root() *cobra.Command {
	client := new(cluster.Client)
	return cli.NewRoot(&cobra.Command{
		Use:   "plume-cluster",
		Short: "Run plume's jobs on many machines, with the same results",
		Long: `Run plume's jobs on many machines, with the same results.

The config's cluster.store names a bucket, or a folder that all workers see.
TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE, TEMPORAL_API_KEY and TEMPORAL_TLS_* say how
to reach Temporal, and AWS's usual variables how to reach the bucket.`,
		Example: `  plume-cluster worker
  plume-cluster forecast -c job.yaml -o forecast.csv`,
	},
		workerCommand(),
		remote(client, cli.ForecastCommand(client.Engine), "  plume-cluster forecast -c job.yaml -o forecast.csv\n"+
			"  plume-cluster forecast sales.csv --horizon 28 --store s3://bucket/work"),
		remote(client, cli.EvaluateCommand(client.Engine), "  plume-cluster evaluate -c job.yaml -o report"),
		remote(client, cli.NightlyCommand(client.Nightly), "  plume-cluster nightly -c job.yaml"),
		remote(client, scheduleCommand(client), "  plume-cluster schedule -c job.yaml --cron '30 3 * * *' --timezone Asia/Tokyo\n"+
			"  plume-cluster schedule -c job.yaml --delete"),
	)
}

// remote fits a command to the cluster. Its jobs end only once its output is written.
func remote(client *cluster.Client, cmd *cobra.Command, example string) *cobra.Command {
	cmd.Example = example
	cli.AddSetting(cmd, "store", "cluster.store", "keep the work in progress at `URL`, or in a folder that all workers see")
	cli.AddSetting(cmd, "queue", "cluster.queue", "give the work to the workers of task queue `NAME` (default plume)")
	if threads := cmd.Flags().Lookup("threads"); threads != nil {
		threads.Usage = "use `N` threads here; each worker has its own setting"
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		defer client.Close(cmd.Context())
		return run(cmd, args)
	}
	return cmd
}

func workerCommand() *cobra.Command {
	var w cluster.Worker
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Train and predict for jobs, until interrupted",
		Long: `Train and predict for jobs, one step at a time, until interrupted.

A worker needs no config and keeps nothing on its disk. It may be stopped at any
moment: another takes over its step from the last checkpoint.`,
		Example: `  TEMPORAL_ADDRESS=temporal.internal:7233 plume-cluster worker --threads 4`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := cli.NewJob(cmd, args)
			if err != nil {
				return err
			}
			if w.Threads < 0 {
				return data.Invalidf("--threads: %d is not a number of threads", w.Threads)
			}
			w.Console, w.Errors = j.Console, cmd.ErrOrStderr()
			return w.Run(cmd.Context())
		},
	}
	cmd.Flags().IntVar(&w.Threads, "threads", 0, "use `N` threads (default: all cores); the result is the same")
	cmd.Flags().StringVar(&w.Queue, "queue", cluster.DefaultQueue, "take work from the task queue `NAME`")
	return cmd
}

func scheduleCommand(client *cluster.Client) *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:   "schedule -c JOB",
		Short: "Have Temporal start a nightly job at set times",
		Long: `Have Temporal start a nightly job at set times, and print the schedule's id.

The config is copied as it is now: run this again after changing it. A nightly
store has one schedule, and a run is skipped while the one before is under way.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := cli.NewJob(cmd, args)
			if err != nil {
				return err
			}
			if remove {
				return client.Unschedule(cmd.Context(), j)
			}
			return client.Schedule(cmd.Context(), j)
		},
	}
	cli.AddConfigFlags(cmd)
	cli.AddSetting(cmd, "cron", "cluster.cron", "start at these `TIMES`, as in a crontab (default \"0 2 * * *\")")
	cli.AddSetting(cmd, "timezone", "cluster.timezone", "follow the clock of `ZONE` (default: data.timezone, else UTC)")
	cmd.Flags().BoolVar(&remove, "delete", false, "remove the schedule")
	return cmd
}
