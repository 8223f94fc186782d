package summary

import (
	"routerctl/internal/runfile"
)

// TermHits counts the requests that a rule won and that one of its keywords matches.
type TermHits struct {
	Term string `json:"term"`
	Hits int    `json:"hits"`
	// Alone counts those that the rule would not have matched without it.
	Alone int `json:"alone"`
}

// termSums has the counts of each rule, by its model.
type termSums map[runfile.Optional]*ruleTerms

type ruleTerms struct {
	// traced counts the requests whose terms are known.
	traced int
	terms  map[int]*TermHits
}

func (s termSums) add(d *runfile.Decision) {
	if len(d.Terms) == 0 {
		return
	}
	rule := s[d.SelectedModel]
	if rule == nil {
		rule = &ruleTerms{terms: map[int]*TermHits{}}
		s[d.SelectedModel] = rule
	}
	rule.traced++
	for _, hit := range d.Terms {
		term := rule.terms[hit.Term]
		if term == nil {
			term = &TermHits{}
			rule.terms[hit.Term] = term
		}
		term.Hits++
		term.Alone += one(hit.Alone)
	}
}

// fill gives the rules of a summary their terms.
func (s termSums) fill(summary *Summary) {
	for i := range summary.Rules {
		rule := &summary.Rules[i]
		texts := summary.Run.Terms[rule.Model]
		if len(texts) == 0 {
			continue
		}
		counted := s[runfile.Optional(rule.Model)]
		if counted == nil {
			counted = &ruleTerms{}
		}
		rule.Untraced = rule.Hits - counted.traced
		for place, text := range texts {
			term := TermHits{Term: text}
			if sums := counted.terms[place]; sums != nil {
				term.Hits, term.Alone = sums.Hits, sums.Alone
			}
			rule.Terms = append(rule.Terms, term)
		}
	}
}
