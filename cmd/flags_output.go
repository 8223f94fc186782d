package cmd

import (
	"cmp"
	"fmt"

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
	// writeSuite is set for the format suite, which is no view of the summary.
	writeSuite func() error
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
func (f *outputFlags) each(a *app, stream *render.Stream) func(*runfile.Decision) error {
	write := f.writer(stream)
	// A run that is judged goes on when its reader has gone, or it would pass unfinished.
	if write == nil || f.strict || f.gates.Any() {
		return write
	}
	return func(d *runfile.Decision) error {
		if a.answer.readerGone {
			return errReaderGone
		}
		return write(d)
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
func (f *outputFlags) finish(a *app, stream *render.Stream, sums *summary.Summary) error {
	a.reportFaults(sums)
	// One shard of many may well be empty.
	if sums.Requests == 0 && sums.Run.Shards == 1 && !sums.Partial {
		if f.gates.Any() {
			return f.gates.check(a, sums)
		}
		return sums.NoRequest()
	}
	if err := f.write(a, stream, sums); err != nil {
		return err
	}
	trouble := sums.Trouble()
	if trouble != "" && f.format != "text" {
		a.notice("%s", trouble)
	}
	if labels := sums.Labels; labels != nil && len(labels.Strangers) > 0 && f.format != "text" {
		a.notice("labels that name no candidate, such as %q, count as wrong; map them under labels in routerctl.yaml", labels.Strangers[0])
	}
	if err := f.gates.check(a, sums); err != nil || trouble == "" || !f.strict {
		return err
	}
	return errNo
}

func (f *outputFlags) write(a *app, stream *render.Stream, sums *summary.Summary) (err error) {
	if f.writeSuite != nil {
		return f.writeSuite()
	}
	if f.format == "jsonl" {
		err = stream.Line(&sums.Run)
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
			render.Summary(out, sums, !f.allRows)
		case "json":
			return render.SummaryJSON(out, sums)
		case "markdown":
			return render.SummaryMarkdown(out, sums)
		case "html":
			return render.SummaryHTML(out, sums)
		}
		return nil
	})
}
