package cli

import (
	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/job"
)

// Plume returns the plume program.
func Plume() *cobra.Command {
	return NewRoot(&cobra.Command{
		Use:   "plume",
		Short: "Forecast time series, with bands that mean what they say",
		Example: `  plume forecast sales.csv --horizon 28
  plume evaluate sales.csv --horizon 28 -o report`,
	},
		ForecastCommand(job.Local),
		trainCommand(),
		predictCommand(),
		EvaluateCommand(job.Local),
		followingDetectCommand(),
		serveCommand(),
		pretrainCommand(),
		regressCommand(),
		checkCommand(),
		initCommand(),
		NightlyCommand(localNightly),
		runsCommand(),
		historyCommand(),
		copyModelCommand(),
	)
}

// NewRoot gives a program its commands, and what every program has: --quiet,
// --version and completions.
func NewRoot(root *cobra.Command, commands ...*cobra.Command) *cobra.Command {
	cobra.EnableCommandSorting = false
	root.Version = job.Version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().BoolP("quiet", "q", false, "print only warnings and errors")
	root.AddCommand(commands...)
	for _, cmd := range commands {
		cmd.Flags().SortFlags = false
	}
	addCompletions(root)
	addBuiltins(root)
	return root
}

// addBuiltins adds cobra's own commands, with examples.
func addBuiltins(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	name := root.Name()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Example = "  " + name + " help forecast"
		case "completion":
			cmd.Example = "  source <(" + name + " completion bash)"
			for _, shell := range cmd.Commands() {
				shell.Example = "  " + shell.CommandPath() + " > " + name + "." + shell.Name()
			}
		}
	}
}
