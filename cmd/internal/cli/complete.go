package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/config"
)

// addCompletions completes the flags of a command and those under it. Cobra keeps every
// completion for good, so a command that is built for one request must not register any.
func addCompletions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		switch key := flag.Annotations[keyAnnotation]; {
		case key != nil:
			complete(cmd, flag.Name, cobra.FixedCompletions(choicesOf(key[0]), cobra.ShellCompDirectiveNoFileComp))
		case flag.Name == "config":
			complete(cmd, flag.Name, cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt))
		case flag.Name == "set":
			complete(cmd, flag.Name, completeSet)
		}
	})
	for _, child := range cmd.Commands() {
		addCompletions(child)
	}
}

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
