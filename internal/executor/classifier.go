package executor

import (
	"context"

	"routerctl/internal/classifier"
	"routerctl/simulate"
)

// addClassifier runs routerctl.Classifier here, unless the real class can run.
func (s *Set) addClassifier(running *child) error {
	model, err := classifier.Open(s.router, s.options.ReadBeside)
	s.Classifier = model
	var executor simulate.Executor = classifierExecutor{model}
	switch {
	case running != nil:
		// The class finds its model on the classpath, and keeps no state.
		executor = running
		s.Ordered = false
	case err != nil:
		return err
	}
	s.Executors[classifier.Class] = func(map[string]any) (simulate.Executor, error) { return executor, nil }
	return nil
}

type classifierExecutor struct{ model *classifier.Model }

func (e classifierExecutor) Route(_ context.Context, routing *simulate.RoutingContext) (simulate.Decision, error) {
	d := e.model.Decide(classifier.NewInput(routing.LastUserText(), routing.PromptArgs, len(routing.Messages)))
	decision := simulate.Decision{Abstain: d.Abstain, Reason: d.Reason, Score: &d.Score}
	if !d.Abstain {
		decision.Model = e.model.Candidates[d.Best].Name
	}
	return decision, nil
}
