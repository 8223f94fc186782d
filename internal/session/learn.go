package session

import (
	"context"
	"slices"

	"routerctl/internal/replay"
	"routerctl/internal/summary"
	"routerctl/plan"
)

// ReplayForLearning gives options.Each every request with each candidate's cost,
// and with the target's own decision as its baseline. The costs come from a
// router without a strategy, so they are known where that decision is not.
func (s *Session) ReplayForLearning(
	ctx context.Context, target Target, options replay.Options,
) (*summary.Summary, error) {
	plain := target
	plain.Router = withoutStrategy(target.Router)
	options.WholeRequests = true
	summaries, err := s.Replay(ctx, Run{Targets: []Target{plain}, Against: &target, Options: options})
	if err != nil {
		return nil, err
	}
	return summaries[0], nil
}

// withoutStrategy returns a router that sends every request to another's default model.
func withoutStrategy(router *plan.Router) *plan.Router {
	// The text is constant, and sound.
	args, _ := plan.ParseNode("learn", []byte(`{"strategy_type": "rule_based", "strategy_args": {"rules": {}}}`))
	args.Fields = append(args.Fields, router.Args.Field("candidates"))
	plain := *router
	plain.Args = args
	plain.DefaultModel = router.Default()
	plain.Strategy = plan.Strategy{Type: plan.RuleBased, Args: args.Get("strategy_args")}
	plain.Escalation = plan.Escalation{}
	return &plain
}

// OnlyDeciders narrows a bare --live to the models that a job's strategies
// call, for a command that has no use for answers.
func (o *LiveOptions) OnlyDeciders(job *plan.Job) {
	if !slices.Contains(o.Models, AllModels) {
		return
	}
	// With none, the list stays nil, and nothing is called.
	o.Models = embeddingModels(job)
	for _, router := range job.Routers() {
		for _, name := range []string{router.Strategy.JudgeModel, router.Strategy.DecisionModel} {
			if name != "" {
				o.Models = append(o.Models, name)
			}
		}
	}
}
