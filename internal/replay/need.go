package replay

import (
	"routerctl/internal/runfile"
	"routerctl/plan"
)

// needOf returns how much a strategy thinks that a request needs the strong one of two
// scored models, or nil. A decision model's score is for whichever it chose.
func needOf(router *plan.Router, d *runfile.Decision) *float64 {
	if len(d.Scores) != 2 {
		return nil
	}
	if router.Strategy.Type != plan.DecisionRouting {
		return d.Score
	}
	probabilities, _ := d.Metadata["decision_probabilities"].(map[string]any)
	if strong, ok := probabilities[d.Scores[1].Model].(float64); ok {
		return &strong
	}
	if weak, ok := probabilities[d.Scores[0].Model].(float64); ok {
		return new(1 - weak)
	}
	return nil
}
