package cli

import (
	"context"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/plume-forecast/plume/cmd/internal/console"
	"github.com/plume-forecast/plume/cmd/internal/job"
	"github.com/plume-forecast/plume/cmd/internal/server"
	"github.com/plume-forecast/plume/data"
)

// Served returns the options of a server that runs this program's commands.
func Served() server.Options {
	alone := func(build func() *cobra.Command) func() *cobra.Command {
		return func() *cobra.Command { return withQuiet(build()) }
	}
	return server.Options{
		Forecast: alone(func() *cobra.Command { return ForecastCommand(job.Local) }), Predict: alone(predictCommand),
		Evaluate: alone(func() *cobra.Command { return EvaluateCommand(job.Local) }), Detect: alone(detectCommand), Inspect: previewCommand,
	}
}

// previewCommand is served only; on the command line, check says the same.
func previewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect",
		Short: "Say how a file is read, and propose a horizon",
		RunE: func(cmd *cobra.Command, args []string) error {
			j, err := NewJob(cmd, args)
			if err != nil {
				return err
			}
			return j.Preview(cmd.Context())
		},
	}
	addDataFlags(cmd)
	return cmd
}

// withQuiet gives a command that has no root the flag that it would inherit.
func withQuiet(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool("quiet", false, "leave out the notes that are not warnings")
	return cmd
}

func serveCommand() *cobra.Command {
	const mostMegabytes, mostRequests = 4096, 100_000
	opts := Served()
	var listen string
	var megabytes int64
	var open bool
	cmd := &cobra.Command{
		Use:   "serve [MODEL ...]",
		Short: "Forecast in a browser, or over HTTP",
		Long: `Serve a page on which to drop a file, and answer commands over HTTP.

POST a data file to /v1/forecast, /v1/models/NAME/predict, /v1/evaluate or
/v1/detect, with the command's flags in the query. NAME is a MODEL's file name
without its extension; a model is loaded again when its file is replaced.
/openapi.json has the details.

To listen beyond this machine, set PLUME_TOKEN to a secret that clients must send.`,
		Example: `  plume serve --open
  plume serve sales.plume
  curl --data-binary @sales.csv 'localhost:8080/v1/forecast?horizon=28'`,
		Annotations: map[string]string{drainsAnnotation: "yes"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if megabytes < 1 || megabytes > mostMegabytes || opts.MaxRequests < 1 || opts.MaxRequests > mostRequests || opts.Timeout <= 0 {
				return data.Invalidf("a limit is out of range; give --max-body 1 to %d, --max-requests 1 to %d, and a --timeout such as 30s", mostMegabytes, mostRequests)
			}
			opts.Models, opts.MaxBody, opts.Token = args, megabytes<<20, strings.TrimSpace(os.Getenv(server.TokenVariable))
			if quiet, _ := cmd.Flags().GetBool("quiet"); !quiet {
				opts.Console = console.New(cmd.ErrOrStderr())
			}
			if open && !cmd.Flags().Changed("timeout") {
				opts.Timeout = time.Hour // a person sees the progress, and can cancel
			}
			return serve(cmd, listen, open, opts)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&open, "open", false, "open the page in the browser, and allow a request an hour")
	flags.StringVar(&listen, "listen", "127.0.0.1:8080", "listen on `HOST:PORT`")
	flags.Int64Var(&megabytes, "max-body", server.DefaultMaxBody>>20, "refuse a body over `N` MB; other sizes follow it")
	flags.IntVar(&opts.MaxRequests, "max-requests", server.DefaultMaxRequests, "refuse more than `N` requests at once")
	flags.DurationVar(&opts.Timeout, "timeout", server.DefaultTimeout, "give up on a request after this `TIME`")
	return cmd
}

func serve(cmd *cobra.Command, listen string, open bool, opts server.Options) error {
	address, err := server.Address(listen, opts.Token)
	if err != nil {
		return err
	}
	s, err := server.New(cmd.Context(), opts)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", address)
	if err != nil {
		return err
	}
	opts.Console.Notef("listening on http://%s", listener.Addr())
	for _, name := range s.ModelNames() {
		opts.Console.Notef("serving /v1/models/%s/predict", name)
	}
	if open {
		go func() {
			if page := pageAddress(listener.Addr().(*net.TCPAddr)); openBrowser(page) != nil {
				console.New(cmd.ErrOrStderr()).Notef("no browser could be started; open %s in one", page)
			}
		}()
	}
	return s.Serve(cmd.Context(), listener)
}

// pageAddress returns the URL by which this machine reaches a listener.
func pageAddress(a *net.TCPAddr) string {
	host := a.IP.String()
	if a.IP.IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(a.Port)) + "/"
}

// openBrowser shows a page in the program that BROWSER names, or else in the system's own. The
// browser outlives the server, so no context ends it.
func openBrowser(page string) error {
	command := []string{"xdg-open"}
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		command = []string{browser}
	case runtime.GOOS == "darwin":
		command = []string{"open"}
	case runtime.GOOS == "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	return exec.CommandContext(context.Background(), command[0], append(command[1:], page)...).Run()
}
