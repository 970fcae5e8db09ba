package cli

import "github.com/spf13/cobra"

func trainCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "train [DATA] -o MODEL",
		Short: "Train on a file and save the model",
		Long: `Train on a file and save the model.

The model file holds the settings, the weights and how the data was read, so
'plume predict' needs no flags.`,
		Example: `  plume train sales.csv --horizon 28 -o sales.plume
  plume train -c job.yaml -o s3://bucket/sales.plume`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.Train(cmd.Context(), output)
		},
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "save the model in `FILE`")
	addModelFlags(cmd)
	addSumFlags(cmd)
	addDataFlags(cmd)
	return cmd
}
