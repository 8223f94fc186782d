package suite

import (
	"gopkg.in/yaml.v3"

	"routerctl/plan"
	"routerctl/simulate"
)

// knownFailure is true in a suite as true, or as any text, which says why.
type knownFailure bool

// UnmarshalYAML takes a reason for true.
func (k *knownFailure) UnmarshalYAML(node *yaml.Node) error {
	marked := true
	if node.Decode(&marked) != nil {
		marked = node.Value != ""
	}
	*k = knownFailure(marked)
	return nil
}

// allowForKnownFailure turns the outcome of a marked case round.
func (c *CaseResult) allowForKnownFailure(expect *Expectation, result *simulate.Result, router *plan.Router) {
	isStranger := func(model string) bool { return model != "" && !router.HasCandidate(model) }
	switch {
	case c.Passed:
		c.Passed = false
		c.Mismatches = []Mismatch{{"known_failure", "a failure", "a pass"}}
		c.Why = []string{"the case passes now: remove known_failure, so that it stays so"}
	// Neither of these shows that the failure is still the known one, and it could never pass.
	case result.Status == simulate.StatusUnknown, isStranger(expect.SelectedModel), isStranger(expect.FinalModel):
	default:
		c.Passed, c.KnownFailure = true, true
	}
}
