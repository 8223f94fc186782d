package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/summary"
)

// shownTerms is how many keywords of one kind a rule lists; JSON has them all.
const shownTerms = 10

// termSections says which keywords of each rule carry it, and which it could do without on this traffic.
func termSections(s *summary.Summary) []section {
	keywords := section{title: "Keywords", lead: "hits among the requests that their rule won"}
	for _, rule := range s.Rules {
		note := func(kind string, terms []string) {
			if len(terms) > shownTerms {
				terms = append(terms[:shownTerms], fmt.Sprintf("and %s more", grouped(len(terms)-shownTerms)))
			}
			if len(terms) > 0 {
				keywords.note("%s%s: %s", rule.Model, kind, strings.Join(terms, ", "))
			}
		}
		needed, beside, never := sortTerms(rule.Terms)
		note("", needed)
		note(", only beside another", beside)
		if rule.Untraced == 0 {
			note(", never", never)
		} else if len(rule.Terms) > 0 {
			keywords.note("%s: the keyword is not known for %s", rule.Model, count(rule.Untraced, "hit"))
		}
	}
	if len(keywords.notes) == 0 {
		return nil
	}
	return []section{keywords}
}

func sortTerms(terms []summary.TermHits) (needed, beside, never []string) {
	terms = slices.Clone(terms)
	slices.SortStableFunc(terms, func(a, b summary.TermHits) int { return cmp.Compare(b.Hits, a.Hits) })
	for _, term := range terms {
		switch {
		case term.Hits == 0:
			never = append(never, quoted(term.Term))
		case term.Alone == 0:
			beside = append(beside, quoted(term.Term)+" "+grouped(term.Hits))
		default:
			needed = append(needed, quoted(term.Term)+" "+grouped(term.Hits))
		}
	}
	return needed, beside, never
}
