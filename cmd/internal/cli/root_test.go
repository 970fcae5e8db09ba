package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/data"
)

func TestEveryHelpHasAnExample(t *testing.T) {
	for queue := []*cobra.Command{Plume()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		if cmd := queue[0]; !strings.Contains(cmd.Example, "plume ") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
	}
}

func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cmd := range Plume().Commands() {
		if cmd.Name() != "help" && !cmd.Hidden && !strings.Contains(string(page), "`"+cmd.CommandPath()) {
			t.Errorf("docs/commands.md lacks %s", cmd.CommandPath())
		}
	}
	ForecastCommand(nil).Flags().VisitAll(func(flag *pflag.Flag) {
		if !strings.Contains(string(page), "--"+flag.Name) {
			t.Errorf("docs/commands.md lacks --%s", flag.Name)
		}
	})
}

func TestExitStatuses(t *testing.T) {
	for _, test := range []struct {
		err     error
		status  int
		printed string
	}{
		{nil, 0, ""},
		{errors.New("disk full"), 1, "plume: disk full\n"},
		{fmt.Errorf("a.csv: %w", data.Invalidf("bad cell")), 2, "plume: a.csv: bad cell\n"},
		{&ExitError{Status: StatusSetAside}, 3, ""},
		{&ExitError{StatusBusy, data.Invalidf("locked")}, 75, "plume: locked\n"},
	} {
		var stderr strings.Builder
		root := &cobra.Command{Use: "plume"}
		root.SetErr(&stderr)
		if status := explain(root, job.Host{}, test.err); status != test.status || stderr.String() != test.printed {
			t.Errorf("%v: status %d, printed %q", test.err, status, &stderr)
		}
	}
}
