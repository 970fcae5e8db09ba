package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/config"
)

func complete(cmd *cobra.Command, flag string, completions cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, completions); err != nil {
		panic(err) // no such flag, or two completions for it
	}
}

func choicesOf(name string) []string {
	key, _ := config.Lookup(name)
	return key.Choices
}

// completeSet offers the keys, and after = the key's choices.
func completeSet(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	if key, _, ok := strings.Cut(typed, "="); ok {
		for _, choice := range choicesOf(key) {
			offers = append(offers, key+"="+choice)
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	for _, key := range config.Keys() {
		offers = append(offers, cobra.CompletionWithDesc(key.Name+"=", key.Doc))
	}
	return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
