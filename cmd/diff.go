package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"routerctl/internal/diff"
	"routerctl/internal/render"
	"routerctl/internal/replay"
	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/simulate/transcript"
	"routerctl/validate"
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
}

func newDiff(a *app) *cobra.Command {
	f := &diffFlags{format: "text"}
	command := &cobra.Command{
		Use:   "diff {OLD NEW | --base REV [PATH...]}",
		Short: "Show what a change to a plan does to routing",
		Long: `Diff lists the changes in meaning between two plans, whatever their shape and formatting.
For rule routers it proves that every request selects the same model, or shows a message
for each move. With --transcripts it also counts how much recorded traffic moves.

OLD and NEW are each a file, a folder, - for standard input, or git's REV:PATH. With --base
it compares every changed plan in the working tree with a revision; REV... is the commit at
which the current branch left REV.`,
		Example: `  routerctl diff fixtures/helpdesk.yaml fixtures/helpdesk-edited.yaml
  routerctl diff HEAD:fixtures/helpdesk.yaml fixtures/helpdesk.yaml --transcripts fixtures/conversations.jsonl --max-changed 5%
  routerctl diff --base HEAD --format markdown`,
		RunE: func(command *cobra.Command, args []string) error {
			f.sinceBase = command.Flags().Changed("base")
			return f.run(command.Context(), a, args)
		},
	}
	flags := command.Flags()
	choiceFlag(command, flags, &f.format, "format", "the output format", "text", "json", "markdown")
	flags.StringVar(&f.base, "base", "", "compare every changed plan, or those under the PATHs, with this git revision `REV`")
	flags.StringArrayVar(&f.transcripts, "transcripts", nil, "route the requests in this file or folder `PATH` through both sides (repeatable)")
	flags.BoolVar(&f.exitCode, "exit-code", false, "exit 1 on any change in meaning")
	flags.BoolVar(&f.gates.Strict, "strict", false, "exit 1 if under the new plan any request is failed, dropped, unknown or unreadable")
	f.routing.add(command)
	f.traffic.add(command)
	f.gates.add(command)
	flags.Lookup("router").Usage = "compare only the router of this `NAME`, or any unique end of agent/router"
	return command
}

func (f *diffFlags) run(ctx context.Context, a *app, args []string) (err error) {
	pairs, callers, err := f.sides(ctx, a, args)
	if err != nil {
		return err
	}
	var jobs []*plan.Job
	for _, pair := range callers {
		jobs = append(jobs, pair.Old.Job, pair.New.Job)
	}
	s, err := f.routing.open(a, jobs...)
	if err != nil {
		return err
	}
	defer s.close(&err)
	report, err := f.compare(s, pairs)
	if err != nil {
		return err
	}
	if len(f.transcripts) > 0 {
		if err := f.replay(ctx, s, report); err != nil {
			return err
		}
		report.Gate(f.gates.Gates, f.sinceBase || len(report.Routers()) > 1)
	}
	if err := f.write(a, report); err != nil {
		return err
	}
	if report.Invalid() || report.Tripped != nil || f.exitCode && report.Changed() {
		return errNo
	}
	return nil
}

func (f *diffFlags) sides(ctx context.Context, a *app, args []string) (pairs, callers []diff.Versions, err error) {
	inputs := slices.Concat(args, f.transcripts)
	switch {
	case f.gates.Any() && len(f.transcripts) == 0:
		return nil, nil, errors.New("--strict, --max-changed, --max-cost-increase and --max-abstain need --transcripts; --exit-code needs none")
	case len(inputs)-len(slices.DeleteFunc(inputs, isStdin)) > 1:
		return nil, nil, errors.New("standard input (-) can be read only once")
	case f.sinceBase:
		return f.sidesSince(ctx, a, args)
	case len(args) != 2:
		return nil, nil, errors.New("diff takes two plans, OLD and NEW, or --base REV; give each transcript a --transcripts of its own")
	}
	old, err := a.loadPlan(ctx, args[0])
	if err != nil {
		return nil, nil, err
	}
	new, err := a.loadPlan(ctx, args[1])
	if err != nil {
		return nil, nil, err
	}
	for _, sides := range [][2]*plan.Job{{old, new}, {new, old}} {
		if f.routing.router == "" && diff.IsBare(sides[0]) && len(sides[1].Routers()) > 1 {
			_, err := sides[1].Router("")
			return nil, nil, fmt.Errorf("one side is a router alone, so --router must find its counterpart: %w", err)
		}
	}
	pairs = []diff.Versions{{Old: diff.Version{Job: old}, New: diff.Version{Job: new}}}
	return pairs, pairs, nil
}

func (f *diffFlags) compare(s *session, pairs []diff.Versions) (*diff.Report, error) {
	report := &diff.Report{JDK: s.conf.JDK, Default: s.profile}
	// everything words the error for a router that no plan has.
	everything := &plan.Job{}
	for _, pair := range pairs {
		p := diff.NewPlan(pair)
		if err := s.checkSides(p, pair.Old.Job, pair.New.Job); err != nil {
			return nil, err
		}
		options := diff.Options{Profile: p.Profile, JDK: s.conf.JDK, Settings: s.options}
		var err error
		if f.routing.router != "" {
			p.Routers, err = diff.Named(pair.Old.Job, pair.New.Job, f.routing.router, options)
		} else if len(p.NewErrors) == 0 {
			p.Routers = diff.Jobs(pair.Old.Job, pair.New.Job, options)
		}
		if len(p.NewErrors) > 0 {
			p.Routers = nil
		}
		if err == nil || len(p.NewErrors) > 0 && !f.sinceBase {
			report.Plans = append(report.Plans, p)
		} else if !f.sinceBase {
			return nil, err
		}
		everything.Agents = append(everything.Agents, pair.New.Job.Agents...)
	}
	if f.routing.router != "" && report.Plans == nil {
		_, err := everything.Router(f.routing.router)
		return nil, err
	}
	return report, nil
}

// checkSides picks the profile for two jobs, and finds what Flink would refuse in each.
func (s *session) checkSides(p *diff.Plan, old, new *plan.Job) (err error) {
	// The old plan's classes need no registry, and today's classpath does not speak for them.
	registered := &s.flags.executors.registered
	for _, router := range old.Routers() {
		if class := router.Strategy.ExecutorClass; class != "" && !slices.Contains(*registered, class) {
			*registered = append(*registered, class)
		}
	}
	// A change that moves to a newer Flink is valid only under the new side's own profile.
	for _, jobs := range [][]*plan.Job{{old, new}, {new}} {
		if s.profile, err = profileFor(s.conf, append(diff.JobOptions(jobs...), s.options)...); err != nil {
			return err
		}
		if p.NewErrors, err = s.errorsIn(new); err != nil {
			return err
		} else if len(p.NewErrors) == 0 {
			break
		}
	}
	if p.Profile = s.profile; p.Status == diff.Removed {
		return nil
	}
	p.OldErrors, err = s.app.errorsIn(old, validate.Options{Profile: s.profile, Executors: *registered})
	return err
}

// replay routes the transcripts through each router that both sides can run.
func (f *diffFlags) replay(ctx context.Context, s *session, report *diff.Report) error {
	replays, requests := 0, 0
	var first *summary.Summary
	for _, p := range report.Plans {
		for _, router := range p.Routers {
			if !router.Runs {
				continue
			}
			if replays++; replays > 1 && slices.ContainsFunc(f.transcripts, isPipe) {
				return errors.New("a pipe can be replayed through only one router: name it with --router, or give a file")
			}
			var err error
			s.profile = p.Profile
			if router.Traffic, err = f.traffic.replay(ctx, s, router.New, router.Old, replay.Options{Paths: f.transcripts}); err != nil {
				return err
			}
			if requests += router.Traffic.Requests; first == nil {
				first = router.Traffic
				s.app.reportFaults(first)
			}
		}
	}
	if first == nil {
		// A path that is wrong must show now, and not first on the day that a plan changes.
		reader, err := transcript.Open(f.transcripts, transcript.Options{Stdin: s.app.stdin})
		if err != nil {
			return err
		}
		return reader.Close()
	}
	if requests == 0 && !f.gates.Any() {
		return noRequestError(first)
	}
	return nil
}

func (f *diffFlags) write(a *app, report *diff.Report) (err error) {
	for _, p := range report.Plans {
		render.Diagnostics(a.stderr, p.NewErrors)
	}
	out := a.stdout
	buffer := bufio.NewWriter(out.Writer)
	switch out.Writer = buffer; f.format {
	case "json":
		err = render.DiffJSON(out, report)
	case "markdown":
		err = render.DiffMarkdown(out, report)
	default:
		render.DiffText(out, report)
	}
	err = errors.Join(err, buffer.Flush())
	for _, reason := range report.Tripped {
		a.notice("%s", reason)
	}
	return err
}
