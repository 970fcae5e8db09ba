package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// addSumFlags adds the flags that ask for quantiles, totals and groups.
func addSumFlags(cmd *cobra.Command) {
	addListSetting(cmd, "quantiles", "forecast.quantiles", "also give the quantiles at these `PROBABILITIES`, such as 0.5,0.99")
	AddSetting(cmd, "above", "forecast.above", "also give the probability of a value above `X`")
	AddSetting(cmd, "reaches", "forecast.reaches", "give one row a series: the probability that it gets to `X`, and when")
	AddSetting(cmd, "total", "forecast.total", "give one row a series: the sum of the next `N` steps, or of as many as a column says")
	cmd.Flags().StringArray("groups", nil, "also forecast the sums at these `LEVELS`, such as store,store/brand,total")
	bind(cmd, "groups", "forecast.groups")
}

// takesYAML reports whether a flag's values are written as under --set, since they may be nested lists.
func takesYAML(key string) bool { return key == "forecast.groups" }

// joinYAML makes one list of a repeated flag's values.
func joinYAML(values []string) string {
	if len(values) == 1 {
		return values[0]
	}
	return "[" + strings.Join(values, ",") + "]"
}
