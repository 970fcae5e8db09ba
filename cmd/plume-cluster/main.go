// Plume-cluster runs plume's jobs on many machines, through Temporal. Run plume-cluster --help.
package main

import (
	"os"

	"github.com/plume-forecast/plume/cmd/internal/cli"
	"github.com/plume-forecast/plume/cmd/internal/cluster"
)

func main() {
	os.Exit(cli.Main(root(), cluster.Grace))
}
