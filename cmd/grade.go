package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"routerctl/internal/grade"
	"routerctl/internal/render"
	"routerctl/internal/session"
	"routerctl/plan"
)

func init() { commands = append(commands, newGrade) }

const defaultMargin = 0.02

const gradeExample = "  routerctl grade fixtures/helpdesk.yaml fixtures/conversations.jsonl " +
	"--config fixtures/grade/routerctl.yaml --grader referee --recorded-by pro"

type gradeFlags struct {
	routing routingFlags
	traffic trafficFlags
	options grade.Options
	against string
	margin  *float64
	strict  bool
	maxDrop *float64
}

func newGrade(a *app) *cobra.Command {
	f := gradeFlags{margin: new(defaultMargin)}
	command := &cobra.Command{
		Use:   "grade PLAN TRANSCRIPT...",
		Short: "Score each candidate's answers to your own traffic",
		Long: `Grade gets every candidate's answer to a sample of the requests, and scores it: against a known
answer with --expected, or against the reference model's with --grader. A grader's scores are
model-labelled: 1 for a win, 0.5 for a tie and for the reference itself, 0 for a loss.

The rates go to standard error. Standard output gets a line for each request, which simulate, diff,
compare and learn read with --scores scores. Models are fakes unless --live is given; with --journal,
a second run costs nothing and a larger --sample pays only for the new requests.`,
		Example: gradeExample + ` > graded.jsonl
  routerctl simulate fixtures/helpdesk.yaml graded.jsonl --scores scores --prices fixtures/prices.json
` + gradeExample + ` --against fixtures/helpdesk-edited.yaml`,
		RunE: func(command *cobra.Command, args []string) error {
			if err := f.check(args); err != nil {
				return fmt.Errorf("%w\nrun 'routerctl grade --help' for usage", err)
			}
			return f.run(command.Context(), a, args[0], args[1:])
		},
	}
	f.routing.add(command)
	f.traffic.add(command)
	flags := command.Flags()
	flags.StringVar(&f.routing.Grader, "grader", "",
		"the `MODEL` that compares answers: a chat model of the plan, or one under endpoints")
	flags.StringVar(&f.options.Instruction, "instruction", "",
		"tell the grader what makes an answer better, with this `TEXT` in place of the built-in one")
	flags.StringVar(&f.options.Expected, "expected", "", "the `FIELD` that holds the right answer")
	flags.StringVar(&f.options.Reference, "reference", "",
		"the `MODEL` to compare the others with (default: the dearest, else the most recorded, else the last)")
	flags.StringVar(&f.options.RecordedBy, "recorded-by", "",
		"the `MODEL` that gave the recorded answers, where the transcripts do not say")
	flags.Func("sample", "grade `N` requests (default: all)", f.setSample)
	flags.Uint64Var(&f.options.Seed, "seed", 0, "another `N` draws another sample")
	flags.StringVar(&f.against, "against", "",
		"grade only what reaches another model than under the `OLD` plan, a path or git's REV:PATH")
	shareFlag(command, &f.margin, "margin",
		fmt.Sprintf("the `DROP` in mean score that is too small to matter (default %g)", defaultMargin))
	const dropUsage = "with --against, exit 1 if quality over all traffic falls by more than `X`, or is unknown"
	flags.Func("max-quality-drop", dropUsage, func(text string) (err error) {
		f.maxDrop, err = parseQualityDrop(text)
		return err
	})
	flags.BoolVar(&f.strict, "strict", false,
		"exit 1 if any score is null, or any request unreadable, cut or not routed")
	return command
}

func (f *gradeFlags) setSample(text string) (err error) {
	f.options.Sample, err = strconv.Atoi(text)
	if err != nil || f.options.Sample < 1 {
		return errors.New("use a number of requests, 1 or more")
	}
	return nil
}

func (f *gradeFlags) check(args []string) error {
	hasGrader := f.routing.Grader != ""
	switch {
	case len(args) < 2:
		return errors.New("grade takes a plan and at least one transcript")
	case hasGrader == (f.options.Expected != ""):
		return errors.New("grade takes either --grader MODEL or --expected FIELD")
	case f.options.Instruction != "" && !hasGrader:
		return errors.New("--instruction is for a --grader")
	case f.maxDrop != nil && f.against == "":
		return errors.New("--max-quality-drop needs --against, the plan to compare with")
	}
	return nil
}

func (f *gradeFlags) run(ctx context.Context, a *app, planName string, transcripts []string) error {
	plans := []string{planName}
	if f.against != "" {
		plans = append(plans, f.against)
	}
	s, jobs, err := f.routing.openPlans(ctx, a, plans, transcripts)
	if err != nil {
		return err
	}
	run, err := gradedRouters(s, jobs)
	if err != nil {
		return err
	}
	report, interruption := s.Grade(ctx, run, f.describe(a, transcripts))
	if report == nil {
		return interruption
	}
	a.progress.Erase()
	err = writeGraded(render.NewStream(a.stdout), report)
	render.Grades(a.stderr, report)
	if f.strict && !report.Complete() {
		err = cmp.Or(err, errNo)
	}
	return cmp.Or(interruption, err, f.checkDrop(a, report))
}

func (f *gradeFlags) checkDrop(a *app, report *grade.Report) error {
	if f.maxDrop == nil {
		return nil
	}
	reason := report.WhyTooWeak(*f.maxDrop)
	if reason == "" {
		return nil
	}
	a.notice("--max-quality-drop: %s", reason)
	return errNo
}

// gradedRouters finds the router of the first job, against that of the second if there is one.
func gradedRouters(s *session.Session, jobs []*plan.Job) (run session.Run, err error) {
	target, err := s.Target(jobs[0], "")
	run.Targets = []session.Target{target}
	if err != nil || len(jobs) == 1 {
		return run, err
	}
	old, err := s.Counterpart(target, jobs[1])
	if err != nil {
		return run, fmt.Errorf("--against: %w", err)
	}
	run.Against = &old
	return run, nil
}

func (f *gradeFlags) describe(a *app, transcripts []string) grade.Options {
	traffic := f.traffic.options(a, transcripts)
	options := f.options
	options.Paths = traffic.Paths
	options.Reading = traffic.Reading
	options.AllRequests = traffic.AllRequests
	options.Progress = traffic.Progress
	options.Margin = *f.margin
	return options
}

func writeGraded(stream *render.Stream, report *grade.Report) error {
	for line := range report.Lines() {
		if err := stream.Line(line); err != nil {
			return err
		}
	}
	return stream.Flush()
}
