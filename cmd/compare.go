package cmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/internal/score"
)

func init() { commands = append(commands, newCompare) }

type compareFlags struct {
	format      string
	transcripts []string
	routing     routingFlags
	traffic     trafficFlags
	scoring     score.Options
}

func newCompare(a *app) *cobra.Command {
	f := &compareFlags{format: "text"}
	command := &cobra.Command{
		Use:   "compare PLAN... --transcripts PATH",
		Short: "Set plans side by side, by cost and quality",
		Long: `Compare replays recorded requests once through any number of plans, and gives one table of
cost, quality, decision latency and unknowns, beside each single model and the random mix.
Cost needs prices, and quality needs labels or scores.`,
		Example: `  routerctl compare fixtures/helpdesk.yaml fixtures/helpdesk-edited.yaml --transcripts fixtures/conversations.jsonl --label best --prices fixtures/prices.json
  routerctl compare fixtures/helpdesk.yaml fixtures/helpdesk-judge.yaml --reply referee=coder --transcripts fixtures/conversations.jsonl --label best --prices fixtures/prices.json --format html > compare.html`,
		RunE: func(command *cobra.Command, plans []string) error {
			if len(plans) == 0 || len(f.transcripts) == 0 {
				return errors.New("compare takes plans, and --transcripts before each transcript\n" +
					"run 'routerctl compare --help' for usage")
			}
			return f.run(command.Context(), a, plans)
		},
	}
	flags := command.Flags()
	choiceFlag(command, flags, &f.format, "format", "the output format", "text", "json", "markdown", "html")
	flags.StringArrayVar(&f.transcripts, "transcripts", nil,
		"route the requests in this file or folder `PATH` through every plan (repeatable)")
	flags.Func("shard", "", func(string) error {
		return errors.New("compare ranks plans by their totals, and writes no run file for report to merge; " +
			"shard simulate for each plan instead")
	})
	_ = flags.MarkHidden("shard")
	f.routing.add(command)
	f.traffic.add(command)
	addScoringFlags(command, &f.scoring)
	return command
}

func (f *compareFlags) run(ctx context.Context, a *app, plans []string) error {
	s, jobs, err := f.routing.openPlans(ctx, a, plans, f.transcripts)
	if err != nil {
		return err
	}
	options := f.traffic.options(a, f.transcripts)
	options.Scoring = f.scoring
	ranking, err := s.Compare(ctx, plans, jobs, options)
	if err != nil {
		return err
	}
	first := ranking.Plans[0].Summary
	a.reportFaults(first)
	if first.Requests == 0 {
		return first.NoRequest()
	}
	return a.print(func(out render.Terminal) error { return render.Ranking(out, ranking, f.format) })
}
