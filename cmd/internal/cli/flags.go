package cli

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/config"
	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/files"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
)

// keyAnnotation marks a flag that sets a key of the config.
const keyAnnotation = "key"

// AddSetting adds a flag that sets a key of the config, such as model.degree.
// As in any usage, a word in backquotes names the value.
func AddSetting(cmd *cobra.Command, name, key, usage string) {
	cmd.Flags().String(name, "", usage)
	bind(cmd, name, key)
}

// addListSetting is AddSetting for a key that takes a list.
func addListSetting(cmd *cobra.Command, name, key, usage string) {
	cmd.Flags().StringSlice(name, nil, usage)
	bind(cmd, name, key)
}

func bind(cmd *cobra.Command, name, key string) {
	cmd.Flags().Lookup(name).Annotations = map[string][]string{keyAnnotation: {key}}
}

// AddConfigFlags adds -c and --set.
func AddConfigFlags(cmd *cobra.Command) {
	addPathFlag(cmd, new(string), "config", "c", "read settings from a YAML `FILE`; flags beat it")
	cmd.Flags().StringArray("set", nil, "set any key of the config, as `KEY=VALUE`; repeatable")
}

// addDataFlags adds the config flags, and those that say how to read the data.
func addDataFlags(cmd *cobra.Command) {
	AddConfigFlags(cmd)
	addQueryFlag(cmd)
	addListSetting(cmd, "id", "data.id", "the `COLUMNS` that tell series apart")
	AddSetting(cmd, "time", "data.time", "the `COLUMN` of times")
	addListSetting(cmd, "target", "data.target", "the `COLUMNS` to forecast, or all")
	AddSetting(cmd, "season", "data.season", "`N` steps in a season (default: from the data)")
	cmd.Flags().String("as-of", "", "hide targets and past covariates after `TIME`")
}

// addModelFlags adds the flags that describe the model and its training.
func addModelFlags(cmd *cobra.Command) {
	AddSetting(cmd, "horizon", "forecast.horizon", "forecast `N` steps")
	addListSetting(cmd, "levels", "forecast.levels", "the bands' coverage, in `PERCENTS` (default 80,95)")
	AddSetting(cmd, "model", "model.kind", "the `KIND`: lstm (default), gru, or a baseline such as smoothing")
	addTrainingFlags(cmd)
}

func addTrainingFlags(cmd *cobra.Command) {
	addListSetting(cmd, "dropout", "model.dropout", "dropout `RATES`, a member for each, such as 0.05,0.1")
	AddSetting(cmd, "seed", "train.seed", "seed every random draw with `N` (default 1)")
	AddSetting(cmd, "threads", "train.threads", "use `N` threads (default: all cores); the result is the same")
}

// addSeriesFlag adds --series.
func addSeriesFlag(cmd *cobra.Command) {
	cmd.Flags().StringArray("series", nil, "show only the series with this `ID`; repeatable")
}

// NewJob reads the config and lays over it --set, the other flags, and the
// DATA argument if args has one.
func NewJob(cmd *cobra.Command, args []string) (*job.Job, error) {
	flags := cmd.Flags()
	j := &job.Job{Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Host: job.HostOf(cmd.Context())}
	// A flag that the command lacks reads as its zero value.
	j.ConfigPath = cmp.Or(listOf(flags, "config")...)
	j.AsOf, _ = flags.GetString("as-of")
	j.Series = listOf(flags, "series")
	j.Console = cmp.Or(j.Host.Console, console.New(cmd.ErrOrStderr()))
	if quiet, _ := flags.GetBool("quiet"); quiet {
		j.Console = j.Console.Quiet()
	}
	if err := refuseEmpty(flags); err != nil {
		return nil, err
	}
	if output := flags.Lookup("output"); output != nil {
		if j.Table = cmp.Or(listOf(flags, "table")...); j.Table != "" && !files.IsDatabase(output.Value.String()) {
			return nil, data.Invalidf("--table needs a database; add -o postgres://user@host/database")
		}
	}
	if j.ConfigPath != "" {
		var err error
		if j.Config, err = config.Load(j.ConfigPath); err != nil {
			return nil, err
		}
	}
	if err := applyFlags(&j.Config, flags); err != nil {
		return nil, err
	}
	if admit := j.Host.Admit; admit != nil {
		if err := admit(j.Config); err != nil {
			return nil, err
		}
	}
	if len(args) > 0 {
		switch strings.ToLower(filepath.Ext(args[0])) {
		case ".yaml", ".yml":
			return nil, data.Invalidf("%s is named like a config, not like data; write -c %[1]s", files.Name(args[0]))
		case ".plume":
			return nil, data.Invalidf("%s is named like a model, not like data; write plume predict %[1]s DATA", files.Name(args[0]))
		}
		j.Config.Data.Path = config.Path(args[0])
	}
	return j, j.Config.Validate()
}

// refuseEmpty catches a script's unset variable: --as-of "$DAY" must not quietly show all.
func refuseEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if kind := flag.Value.Type(); (kind == "string" || kind == config.PathType) && flag.Value.String() == "" {
			err = data.Invalidf("--%s is empty; give it a value, or leave it out", flag.Name)
		}
	})
	return err
}

func listOf(flags *pflag.FlagSet, name string) []string {
	flag := flags.Lookup(name)
	if flag == nil || !flag.Changed {
		return nil
	}
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

func applyFlags(c *config.Config, flags *pflag.FlagSet) (err error) {
	for _, assignment := range listOf(flags, "set") {
		key, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return data.Invalidf("--set %s: write it like --set model.window=56", assignment)
		}
		if err := c.Set("--set", strings.TrimSpace(key), value); err != nil {
			return err
		}
	}
	flags.Visit(func(flag *pflag.Flag) {
		switch key := flag.Annotations[keyAnnotation]; {
		case key == nil || err != nil:
		case takesYAML(key[0]):
			err = c.Set("--"+flag.Name, key[0], joinYAML(listOf(flags, flag.Name)))
		default:
			err = c.SetText("--"+flag.Name, key[0], listOf(flags, flag.Name)...)
		}
	})
	return err
}
