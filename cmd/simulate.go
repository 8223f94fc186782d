package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/internal/replay"
	"routerctl/internal/score"
	"routerctl/internal/session"
	"routerctl/plan"
)

func init() { commands = append(commands, newSimulate) }

type simulateFlags struct {
	routing          routingFlags
	traffic          trafficFlags
	output           outputFlags
	suite            suiteFlags
	against, restore string
	scoring          score.Options
	wantedShare      *float64
	stickySize       int
}

func newSimulate(a *app) *cobra.Command {
	var f simulateFlags
	command := &cobra.Command{
		Use:   "simulate PLAN TRANSCRIPT...",
		Short: "Replay recorded conversations through a router",
		Long: `Simulate routes each recorded request as Flink would, and sums up where the traffic goes.
A transcript is a file, a folder, or - for standard input. Models are fakes unless --live is given.`,
		Example: `  routerctl simulate fixtures/helpdesk.yaml fixtures/conversations.jsonl
  routerctl simulate fixtures/helpdesk.yaml fixtures/conversations.jsonl --fail pro=50% --set max-retries=1
  routerctl simulate fixtures/helpdesk-judge.yaml fixtures/conversations.jsonl --reply referee=pro --against fixtures/helpdesk.yaml
  routerctl simulate fixtures/helpdesk.yaml fixtures/conversations.jsonl --prices fixtures/prices.json --format json`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 || len(args) == 1 && f.restore == "" {
				return errors.New("simulate takes a plan and at least one transcript\nrun 'routerctl simulate --help' for usage")
			}
			return f.run(command.Context(), a, args[0], args[1:])
		},
	}
	f.routing.add(command)
	f.traffic.add(command)
	f.output.add(command, "text", "json", "jsonl", "events", "markdown", "html", "suite")
	f.suite.add(command)
	flags := command.Flags()
	flags.StringVar(&f.against, "against", "", "also route through the `OLD` plan, a path or git's REV:PATH, and show what moves")
	flags.StringVar(&f.restore, "restore", "", "keep the decisions in this `RUN` file, as a job restored from a savepoint does")
	addScoringFlags(command, &f.scoring)
	shareFlag(command, &f.wantedShare, "strong-share", "find the score threshold that sends this `SHARE` to the stronger of two scored models")
	flags.Func("shard", "replay only part `I/N` of the input; routerctl report merges the parts", f.setShard)
	// The empty name keeps help from showing a SIZE after a space, where it would not be read.
	const stickyUsage = "``keep each conversation on its first model, in a cache; --sticky=SIZE sets its size"
	flags.Func("sticky", stickyUsage, func(text string) (err error) {
		if f.stickySize, err = strconv.Atoi(text); err != nil || f.stickySize < 1 {
			return errors.New("the size is a number of conversations, 1 or more")
		}
		return nil
	})
	flags.Lookup("sticky").NoOptDefVal = "1024"
	command.MarkFlagsMutuallyExclusive("sticky", "shard")
	command.MarkFlagsMutuallyExclusive("sticky", "restore")
	return command
}

func (f *simulateFlags) setShard(text string) error {
	reading := &f.traffic.reading
	part, parts, _ := strings.Cut(text, "/")
	reading.Shard, _ = strconv.Atoi(part)
	reading.Shards, _ = strconv.Atoi(parts)
	if reading.Shard < 1 || reading.Shard > reading.Shards {
		return errors.New("write I/N with I from 1 to N, such as 2/4")
	}
	return nil
}

func (f *simulateFlags) run(ctx context.Context, a *app, planName string, transcripts []string) error {
	plans := []string{planName}
	if f.against != "" {
		plans = append(plans, f.against)
	}
	s, jobs, err := f.routing.openPlans(ctx, a, plans, transcripts, []string{f.restore})
	if err != nil {
		return err
	}
	run, err := f.describeRun(a, s, jobs, transcripts)
	if err != nil {
		return err
	}
	stream := render.NewStream(a.stdout)
	run.Each = f.output.each(a, stream)
	if f.output.format == "suite" {
		f.output.writeSuite, err = f.suite.pickFrom(a, &run, jobs[0], planName)
	} else {
		err = f.suite.checkUnused()
	}
	if err != nil {
		return err
	}
	// Decisions that stream to the screen show progress themselves, and a bar would erase parts of them.
	if run.Each != nil && a.stdoutOnScreen {
		run.Progress = nil
	}
	summaries, interruption := s.Replay(ctx, run)
	if summaries == nil {
		return errors.Join(interruption, stream.Flush())
	}
	return cmp.Or(interruption, f.output.finish(a, stream, summaries[0]))
}

// describeRun turns the flags into a run of the first job, against the second if there is one.
func (f *simulateFlags) describeRun(a *app, s *session.Session, jobs []*plan.Job, transcripts []string) (run session.Run, err error) {
	target, err := s.Target(jobs[0], "")
	if err != nil {
		return run, err
	}
	run = session.Run{Targets: []session.Target{target}, StickySize: f.stickySize, Options: f.traffic.options(a, transcripts)}
	run.Events = f.output.format == "events"
	run.Replies = f.output.replyDiffs
	run.Scoring = f.scoring
	run.WantedShare = f.wantedShare
	if f.against != "" {
		old, err := s.Counterpart(target, jobs[1])
		if err != nil {
			return run, fmt.Errorf("--against: %w", err)
		}
		run.Against = &old
	}
	if f.restore != "" {
		run.Restore, err = replay.LoadStoredRun(f.restore, a.stdin)
	}
	return run, err
}
