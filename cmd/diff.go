package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"routerctl/internal/diff"
	"routerctl/internal/render"
	"routerctl/internal/score"
	"routerctl/internal/session"
)

func init() { commands = append(commands, newDiff) }

type diffFlags struct {
	base, format string
	transcripts  []string
	// sinceBase tells --base "" from no --base: the empty one is a variable that CI did not set.
	sinceBase, exitCode bool
	routing             routingFlags
	traffic             trafficFlags
	gates               gateFlags
	scoring             score.Options
}

func newDiff(a *app) *cobra.Command {
	f := &diffFlags{format: "text"}
	command := &cobra.Command{
		Use:   "diff {OLD NEW | --base REV [PATH...]}",
		Short: "Show what a change to a plan does to routing",
		Long: `Diff lists the changes in meaning between two plans, whatever their shape and formatting.
For rule routers it proves that every request selects the same model, or shows a message
for each move. With --transcripts it also counts how much recorded traffic moves,
and with labels or scores it says what that does to quality.

OLD and NEW are each a file, a folder, - for standard input, or git's REV:PATH. With --base
it compares every changed plan in the working tree with a revision; REV... is the commit at
which the current branch left REV.`,
		Example: `  routerctl diff fixtures/helpdesk.yaml fixtures/helpdesk-edited.yaml
  routerctl diff HEAD:fixtures/helpdesk.yaml fixtures/helpdesk.yaml --transcripts fixtures/conversations.jsonl --max-changed 5%
  routerctl diff fixtures/helpdesk.yaml fixtures/helpdesk-edited.yaml --transcripts fixtures/conversations.jsonl --label best --max-quality-drop 1%
  routerctl diff --base HEAD --format markdown`,
		RunE: func(command *cobra.Command, args []string) error {
			f.sinceBase = command.Flags().Changed("base")
			return f.run(command.Context(), a, args)
		},
	}
	flags := command.Flags()
	choiceFlag(command, flags, &f.format, "format", "the output format", "text", "json", "markdown", "html")
	flags.StringVar(&f.base, "base", "",
		"compare every changed plan, or those under the PATHs, with this git revision `REV`")
	flags.StringArrayVar(&f.transcripts, "transcripts", nil,
		"route the requests in this file or folder `PATH` through both sides (repeatable)")
	flags.BoolVar(&f.exitCode, "exit-code", false, "exit 1 on any change in meaning")
	flags.BoolVar(&f.gates.Strict, "strict", false,
		"exit 1 if under the new plan any request is failed, dropped, unknown or unreadable")
	f.routing.add(command)
	f.traffic.add(command)
	addScoringFlags(command, &f.scoring)
	f.gates.add(command)
	flags.Lookup("router").Usage = "compare only the router of this `NAME`, or any unique end of agent/router"
	return command
}

func (f *diffFlags) run(ctx context.Context, a *app, args []string) error {
	if f.gates.Any() && len(f.transcripts) == 0 {
		return errors.New("--strict, --max-changed, --max-cost-increase, --max-quality-drop and --max-abstain " +
			"need --transcripts; --exit-code needs none")
	}
	if (f.scoring.Any() || f.scoring.File != "") && len(f.transcripts) == 0 {
		return errors.New("--label, --score, --scores and --labels need --transcripts")
	}
	if err := readsStdinOnce(args, f.transcripts); err != nil {
		return err
	}
	load := f.twoPlans
	if f.sinceBase {
		load = f.plansSinceBase
	}
	sides, err := load(ctx, a, args)
	if err != nil {
		return err
	}
	s, err := f.routing.open(a, diff.JobsOf(sides.callers)...)
	if err != nil {
		return err
	}
	report, err := s.Review(f.sinceBase).Compare(sides.pairs)
	if err != nil {
		return err
	}
	report.Unseen = sides.unseen
	if len(f.transcripts) > 0 {
		if err := f.replay(ctx, a, s, report); err != nil {
			return err
		}
	}
	if err := f.write(a, report); err != nil {
		return err
	}
	if report.Invalid() || report.Tripped != nil || f.exitCode && report.Changed() {
		return errNo
	}
	return nil
}

// diffSides is what a diff has to work on.
type diffSides struct {
	// pairs are the jobs to compare, and callers those whose models a fake may script.
	pairs, callers []diff.Versions
	// unseen lists the submodules that changed, but cannot be read.
	unseen []string
}

func (f *diffFlags) twoPlans(ctx context.Context, a *app, names []string) (sides diffSides, err error) {
	if len(names) != 2 {
		return sides, errors.New("diff takes two plans, OLD and NEW, or --base REV; " +
			"give each transcript a --transcripts of its own")
	}
	jobs, err := a.loadPlans(ctx, names...)
	if err != nil {
		return sides, err
	}
	pair, err := diff.Two(jobs[0], jobs[1], f.routing.Router)
	sides.pairs = []diff.Versions{pair}
	sides.callers = sides.pairs
	return sides, err
}

func (f *diffFlags) plansSinceBase(ctx context.Context, a *app, paths []string) (sides diffSides, err error) {
	files, err := a.workspace()
	if err != nil {
		return sides, err
	}
	history, err := files.Since(ctx, f.base, paths)
	if err != nil {
		return sides, err
	}
	// A router that is named must be found even where nothing changed, or a misspelt name would pass every gate.
	sides.pairs, err = history.Pairs(f.routing.Router != "")
	sides.callers, sides.unseen = sides.pairs, history.Unseen
	if err != nil || len(f.routing.Replies)+len(f.routing.Failures) == 0 {
		return sides, err
	}
	// CI passes the same fakes whichever plans changed, so a model of any plan may be scripted.
	sides.callers, err = history.Pairs(true)
	return sides, err
}

func (f *diffFlags) replay(ctx context.Context, a *app, s *session.Session, report *diff.Report) error {
	options := f.traffic.options(a, f.transcripts)
	options.Scoring = f.scoring
	first, err := s.ReplayChanges(ctx, report, options)
	if err != nil {
		return err
	}
	if first != nil {
		a.reportFaults(first)
		if report.Requests() == 0 && !f.gates.Any() {
			return first.NoRequest()
		}
	}
	report.Gate(f.gates.Gates, f.sinceBase || len(report.Routers()) > 1)
	return nil
}

func (f *diffFlags) write(a *app, report *diff.Report) error {
	a.progress.Erase()
	for _, p := range report.Plans {
		render.Diagnostics(a.stderr, p.NewErrors)
	}
	err := a.print(func(out render.Terminal) error {
		switch f.format {
		case "json":
			return render.DiffJSON(out, report)
		case "markdown":
			return render.DiffMarkdown(out, report)
		case "html":
			return render.DiffHTML(out, report)
		}
		render.DiffText(out, report)
		return nil
	})
	for _, reason := range report.Tripped {
		a.Notice(reason)
	}
	return err
}
