// Plume forecasts time series, with calibrated bands. Run plume --help.
package main

import (
	"os"

	"github.com/plume-forecast/plume/cmd/internal/cli"
)

func main() {
	os.Exit(cli.Main(cli.Plume(), cli.Grace))
}
