package cmd

import (
	"context"
	"errors"
	"runtime/debug"

	"github.com/spf13/cobra"

	"routerctl/internal/learn"
	"routerctl/internal/render"
	"routerctl/internal/score"
)

func init() { commands = append(commands, newLearn) }

type learnFlags struct {
	routing     routingFlags
	traffic     trafficFlags
	scoring     score.Options
	options     learn.Options
	out, format string
}

func newLearn(a *app) *cobra.Command {
	f := learnFlags{options: learn.Options{Strategy: learn.Classifier}, format: "text"}
	command := &cobra.Command{
		Use:   "learn PLAN TRANSCRIPT... --out DIR",
		Short: "Fit a router to recorded traffic, and say what it saves",
		Long: `Learn fits a router that Flink can run, and measures it on requests that it has not seen.
It learns from --label, or from --score or --scores. With none of them it imitates the plan's own strategy.
It writes the plan with the new strategy, a test suite and, for a classifier, its model and Java class.`,
		Example: `  routerctl learn fixtures/helpdesk.yaml fixtures/tickets.csv --label team --out learnt
  routerctl learn fixtures/helpdesk.yaml fixtures/tickets.csv --label team --strategy rules --out rules`,
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case len(args) < 2 || f.out == "":
				return errors.New("learn takes a plan, at least one transcript and --out DIR\n" +
					"run 'routerctl learn --help' for usage")
			case f.options.MaxTerms < 1:
				return errors.New("--max-terms takes a number of 1 or more")
			case command.Flags().Changed("max-terms") && f.options.Strategy != learn.Rules:
				return errors.New("--max-terms bounds rules: add --strategy rules, or leave it out")
			}
			return f.run(command.Context(), a, args[0], args[1:])
		},
	}
	f.routing.add(command)
	f.traffic.add(command)
	addScoringFlags(command, &f.scoring)
	flags := command.Flags()
	flags.StringVar(&f.out, "out", "", "the new or empty `DIR` to write to")
	choiceFlag(command, flags, &f.options.Strategy, "strategy", "the kind of router", learn.Classifier, learn.Rules)
	flags.IntVar(&f.options.MaxTerms, "max-terms", 200, "use at most `N` words and phrases in all rules together")
	shareFlag(command, &f.options.Saving, "saving",
		"with scores and prices, save this `SHARE` of what the dearest candidate costs")
	flags.Func("max-quality-drop", "with scores and prices, save most while at most `X` below the best model's score",
		func(text string) (err error) {
			f.options.MaxQualityDrop, err = parseQualityDrop(text)
			return err
		})
	choiceFlag(command, flags, &f.format, "format", "the output format", "text", "json", "html")
	command.MarkFlagsMutuallyExclusive("saving", "max-quality-drop")
	_ = command.MarkFlagDirname("out")
	return command
}

func (f *learnFlags) run(ctx context.Context, a *app, planName string, transcripts []string) error {
	if err := readsStdinOnce([]string{planName}, transcripts); err != nil {
		return err
	}
	// A negative limit only asks for the present one, which GOMEMLIMIT may have lowered.
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(min(limit, learn.MemoryLimit))
	defer debug.SetMemoryLimit(limit)

	jobs, err := a.loadPlans(ctx, planName)
	if err != nil {
		return err
	}
	f.routing.Live.OnlyDeciders(jobs[0])
	s, err := f.routing.open(a, jobs...)
	if err != nil {
		return err
	}
	target, err := s.Target(jobs[0], "")
	if err != nil {
		return err
	}
	if a.interactive {
		f.options.Progress = func(share float64) { a.progress.DrawShare(share, "learning") }
	}
	source := learn.Source{Job: jobs[0], Router: target.Router, Profile: target.Profile, ReadBeside: a.files.Beside}
	output, err := learn.NewOutput(f.out, source, f.options)
	if err != nil {
		return err
	}
	traffic, err := learn.NewTraffic(target.Router, f.scoring)
	if err != nil {
		return err
	}
	options := f.traffic.options(a, transcripts)
	options.Scoring = f.scoring
	options.Each = traffic.Add
	read, err := s.ReplayForLearning(ctx, target, options)
	if err != nil {
		return err
	}
	a.reportFaults(read)
	if read.Requests == 0 {
		return read.NoRequest()
	}
	report, err := output.Learn(ctx, traffic)
	if err != nil {
		return err
	}
	return a.print(func(out render.Terminal) error { return render.Learnt(out, report, f.format) })
}
