package replay

import (
	"routerctl/internal/pattern"
	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// ruleTerms has the keywords of each rule, by the rule's model.
type ruleTerms map[string]*pattern.Terms

func ruleTermsOf(side *Side) ruleTerms {
	byModel := ruleTerms{}
	for _, rule := range side.Router.Strategy.Rules {
		// The simulator has refused a pattern that does not compile.
		if compiled, err := pattern.Compile(rule.Pattern, dialectOf(side)); err == nil {
			byModel[rule.Model] = pattern.NewTerms(compiled)
		}
	}
	return byModel
}

func (r ruleTerms) lists() map[string][]string {
	lists := map[string][]string{}
	for model, terms := range r {
		if list := terms.List(); list != nil {
			lists[model] = list
		}
	}
	return lists
}

// trace gives a decision that a rule has just made the keywords through which the rule matched.
func (r ruleTerms) trace(d *runfile.Decision, into *sidePart) {
	if d.InitialSource != runfile.Optional(simulate.FromStrategy) {
		return
	}
	terms := r[string(d.SelectedModel)]
	if terms == nil {
		return
	}
	var room [8]pattern.TermHit
	first := len(into.terms)
	for _, hit := range terms.AppendHits(room[:0], d.Text) {
		into.terms = append(into.terms, runfile.TermHit(hit))
	}
	d.Terms = into.terms[first:]
}
