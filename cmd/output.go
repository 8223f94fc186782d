package cmd

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"syscall"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// outputFlags say how a run is shown and judged, for simulate and report alike.
type outputFlags struct {
	format              string
	allRows, replyDiffs bool
	strict              bool
	gates               gateFlags
}

func (f *outputFlags) add(command *cobra.Command, formats ...string) {
	flags := command.Flags()
	f.format = "text"
	choiceFlag(command, flags, &f.format, "format", "the output format", formats...)
	flags.BoolVar(&f.allRows, "all-rows", false, "list every decision in text output, however long the run")
	flags.BoolVar(&f.replyDiffs, "diff-replies", false, "show how each live answer differs from the recorded one, word by word")
	flags.BoolVar(&f.strict, "strict", false, "exit 1 if any request is failed, dropped, unknown or unreadable")
	f.gates.add(command)
}

// each returns what writes a decision as it comes, or nil if the format has only a summary.
func (f *outputFlags) each(stream *render.Stream) func(*runfile.Decision) error {
	write := f.writer(stream)
	if write == nil || !f.strict && !f.gates.Any() {
		return write
	}
	// A run that is judged goes on when its reader has gone, or it would pass unfinished.
	gone := false
	return func(d *runfile.Decision) (err error) {
		if !gone {
			err = write(d)
		}
		if gone = gone || errors.Is(err, syscall.EPIPE); gone {
			return nil
		}
		return err
	}
}

func (f *outputFlags) writer(stream *render.Stream) func(*runfile.Decision) error {
	switch {
	case f.format == "jsonl":
		return func(d *runfile.Decision) error { return stream.Line(d) }
	case f.format == "events":
		return stream.Events
	case f.format != "text" || !f.allRows && !f.replyDiffs:
		return nil
	}
	return func(d *runfile.Decision) (err error) {
		if f.allRows {
			err = stream.Row(d)
		}
		if f.replyDiffs {
			stream.ReplyDiff(d)
		}
		return err
	}
}

// finish writes the summary and gives the command's outcome.
func (f *outputFlags) finish(a *app, stream *render.Stream, summary *summary.Summary) error {
	a.reportFaults(summary)
	// One shard of many may well be empty.
	if summary.Requests == 0 && summary.Run.Shards == 1 && !summary.Partial {
		if f.gates.Any() {
			return f.gates.check(a, summary)
		}
		return noRequestError(summary)
	}
	if err := f.write(a, stream, summary); err != nil && !errors.Is(err, syscall.EPIPE) {
		return err
	}
	trouble := summary.Trouble()
	if trouble != "" && f.format != "text" {
		a.notice("%s", trouble)
	}
	if labels := summary.Labels; labels != nil && len(labels.Strangers) > 0 && f.format != "text" {
		a.notice("labels that name no candidate, such as %q, count as wrong; map them under labels in routerctl.yaml", labels.Strangers[0])
	}
	if err := f.gates.check(a, summary); err != nil || trouble == "" || !f.strict {
		return err
	}
	return errNo
}

func (f *outputFlags) write(a *app, stream *render.Stream, summary *summary.Summary) (err error) {
	if f.format == "jsonl" {
		err = stream.Line(&summary.Run)
	}
	if err := cmp.Or(err, stream.Flush()); err != nil {
		return err
	}
	return a.print(func(out render.Terminal) error {
		switch f.format {
		case "text":
			if f.allRows {
				fmt.Fprintln(out)
			}
			render.Summary(out, summary, !f.allRows)
		case "json":
			return render.SummaryJSON(out, summary)
		case "markdown":
			return render.SummaryMarkdown(out, summary)
		case "html":
			return render.SummaryHTML(out, summary)
		}
		return nil
	})
}

// print writes a result to standard output. A closed pipe is no error, so that the exit code still gives the answer.
func (a *app) print(write func(render.Terminal) error) error {
	out := a.stdout
	buffer := bufio.NewWriter(out.Writer)
	out.Writer = buffer
	if err := cmp.Or(write(out), buffer.Flush()); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}
