package cli

import "github.com/spf13/cobra"

func checkCommand() *cobra.Command {
	var output string
	var all bool
	cmd := &cobra.Command{
		Use:   "check [DATA]",
		Short: "Say how a file is read and what is wrong with it",
		Long: `Say how each column is read, the frequency and the season, and each series' gaps,
duplicates, outliers, constant stretches and staleness.

The exit status is 2 if the other commands would refuse the file.`,
		Example: `  plume check sales.csv
  plume check export.xlsx --id store,item --target units`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.Check(cmd.Context(), output, all)
		},
	}
	addDataFlags(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the text to `FILE`")
	cmd.Flags().BoolVar(&all, "all", false, "in a large panel, also list the series without findings")
	addSeriesFlag(cmd)
	return cmd
}

func initCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "init [DATA]",
		Short: "Print a commented config that fits a file",
		Long: `Print a commented config that fits a file.

It names every choice that was detected, so that later files are read the same
way, and it keeps the settings given as flags.`,
		Example: `  plume init sales.csv --horizon 28 -o job.yaml
  plume forecast -c job.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.Init(cmd.Context(), output)
		},
	}
	addModelFlags(cmd)
	addSumFlags(cmd)
	addDataFlags(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the config to `FILE`")
	return cmd
}
