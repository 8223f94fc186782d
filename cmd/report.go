package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/internal/summary"
)

func init() { commands = append(commands, newReport) }

type reportFlags struct {
	output   outputFlags
	against  []string
	maxDrift *float64
}

func newReport(a *app) *cobra.Command {
	var f reportFlags
	command := &cobra.Command{
		Use:   "report FILE...",
		Short: "Sum up a stored run, merge its shards, or show its drift from an earlier one",
		Long: `Report reads what simulate --format jsonl wrote, and gives the summary of that run in any format.
Given the files of all shards, it gives exactly the summary of a single run.
With --against it compares the run with one over other traffic, such as last week's.`,
		Example: `  routerctl simulate fixtures/helpdesk.yaml fixtures/conversations.jsonl --shard 1/2 --format jsonl > part1.jsonl
  routerctl simulate fixtures/helpdesk.yaml fixtures/conversations.jsonl --shard 2/2 --format jsonl > part2.jsonl
  routerctl report part1.jsonl part2.jsonl --format markdown
  routerctl simulate fixtures/helpdesk.yaml fixtures/two-weeks.csv --until 2026-11-08 --format jsonl > old.jsonl
  routerctl simulate fixtures/helpdesk.yaml fixtures/two-weeks.csv --since 2026-11-09 --format jsonl > new.jsonl
  routerctl report new.jsonl --against old.jsonl --max-drift 5%`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			if f.against != nil {
				return f.compare(a, paths)
			}
			return f.sumUp(a, paths)
		},
	}
	f.output.add(command, "text", "json", "jsonl", "markdown", "html")
	command.Flags().StringArrayVar(&f.against, "against", nil,
		"show the drift from this `OLD` run file; repeat the flag for each of its shards")
	shareFlag(command, &f.maxDrift, "max-drift",
		"with --against, exit 1 if a model's share moved, or may have, by more than this `SHARE` of requests")
	for _, flag := range []string{"all-rows", "diff-replies"} {
		command.MarkFlagsMutuallyExclusive("against", flag)
	}
	return command
}

func (f *reportFlags) sumUp(a *app, paths []string) error {
	if f.maxDrift != nil {
		return errors.New("--max-drift needs a run to compare with: add --against OLD")
	}
	stream := render.NewStream(a.stdout)
	sums, err := summary.OfFiles(paths, a.stdin, f.output.each(a, stream))
	if err != nil {
		return errors.Join(err, stream.Flush())
	}
	return f.output.finish(a, stream, sums)
}

func (f *reportFlags) compare(a *app, paths []string) error {
	gates := f.output.gates.Gates
	gates.Strict = f.output.strict
	switch {
	case f.output.format == "jsonl":
		return errors.New("a comparison is no run file: with --against, use --format json")
	case gates.MaxChanged != nil:
		return errors.New("--max-changed needs the same requests on both sides: with --against, use --max-drift")
	}
	if err := readsStdinOnce(paths, f.against); err != nil {
		return err
	}
	drift, err := summary.DriftOf(paths, f.against, a.stdin)
	if err != nil && len(paths) > 1 {
		return fmt.Errorf("%w\neach side is one run; if the old one has shards, give each its own --against", err)
	} else if err != nil {
		return err
	}
	err = a.print(func(out render.Terminal) error { return render.Drift(out, drift, f.output.format) })
	if err != nil {
		return err
	}
	for _, reason := range drift.Tripped(gates, f.maxDrift) {
		a.notice("%s", reason)
		err = errNo
	}
	return err
}
