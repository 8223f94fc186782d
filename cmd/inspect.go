package cmd

import (
	"cmp"
	"context"
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"routerctl/internal/inspect"
	"routerctl/internal/render"
)

func init() { commands = append(commands, newInspect) }

type inspectFlags struct {
	traffic               trafficFlags
	prices, model, format string
	jobs                  int
}

func newInspect(a *app) *cobra.Command {
	f := inspectFlags{format: "text"}
	command := &cobra.Command{
		Use:   "inspect TRANSCRIPT...",
		Short: "Show what recorded traffic holds and what it cost, with no plan",
		Long: `Inspect shows how your logs or data sets are read, what a rule would see of each request,
where the tokens and dollars go, and what to run next. It calls no model and writes no file.
A transcript is a file, a folder, or - for standard input.`,
		Example: `  routerctl inspect fixtures/conversations.jsonl
  routerctl inspect fixtures/tickets.csv --prices fixtures/prices.json --model qwen3:32b
  routerctl inspect fixtures/conversations.jsonl --turns last --format json`,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return errors.New("inspect takes at least one transcript\nrun 'routerctl inspect --help' for usage")
			case f.jobs < 0:
				return errors.New("--jobs takes a number of 1 or more")
			}
			report, err := f.inspect(command.Context(), a, args)
			if report == nil {
				return err
			}
			a.suggestReplay(command, args, report)
			return cmp.Or(err, a.print(func(out render.Terminal) error { return render.Inspection(out, report, f.format) }))
		},
	}
	flags := command.Flags()
	f.traffic.addReading(command)
	addPricesFlag(command, &f.prices)
	flags.StringVar(&f.model, "model", "", "the provider's `ID` of the model behind the answers that name none")
	flags.IntVar(&f.jobs, "jobs", 0, "read on `N` cores (default: all)")
	choiceFlag(command, flags, &f.format, "format", "the output format", "text", "json", "markdown")
	return command
}

// inspect returns no report if there is nothing to show, and one with an error if it was interrupted.
func (f *inspectFlags) inspect(ctx context.Context, a *app, transcripts []string) (*inspect.Report, error) {
	files, err := a.workspace()
	if err != nil {
		return nil, err
	}
	prices, err := files.Prices(f.prices)
	if err != nil {
		return nil, err
	}
	reading := f.traffic.options(a, transcripts)
	cores := runtime.GOMAXPROCS(0)
	report, err := inspect.Inspect(ctx, inspect.Options{
		Paths: transcripts, Reading: reading.Reading, Progress: reading.Progress,
		Prices: prices, Model: f.model, Jobs: min(cmp.Or(f.jobs, cores), cores),
	})
	if report == nil {
		return nil, err
	}
	a.reportFaults(report.Reading)
	if report.Requests == 0 {
		return nil, cmp.Or(err, report.Reading.NoRequest())
	}
	return report, err
}
