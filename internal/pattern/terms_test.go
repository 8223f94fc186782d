package pattern

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/pattern/patterntest"
)

func termsFor(t *testing.T, expr string) *Terms {
	t.Helper()
	p, err := Compile(expr, Java17)
	if err != nil {
		t.Fatal(err)
	}
	return NewTerms(p)
}

// shownHits marks a term that fires alone with "!".
func shownHits(terms *Terms, text string) string {
	var shown []string
	for _, hit := range terms.AppendHits(nil, text) {
		shown = append(shown, terms.List()[hit.Term]+map[bool]string{true: "!"}[hit.Alone])
	}
	return strings.Join(shown, " ")
}

func TestTermsAreTheKeywords(t *testing.T) {
	for expr, want := range map[string]string{
		`\b(refund|stack ?trace)s?\b`:          `refund, stack ?trace`,
		`(?i)refund|invoice`:                   `refund, invoice`,
		"```|\\b(?:sql|summar(y|i[sz]e))\\b":   "```, sql, summar(y|i[sz]e)",
		`(^|\W)(refund|charge)(s|ed)(\W|$)`:    `refund, charge`,
		`\b(refund|invoice)s\b|(un|re)install`: `refund, invoice, (un|re)install`,
		`(?=.*(cancel|stop))(?!.*(not|never))`: `cancel, stop`,
		`我要(退款|发票)`:                            `退款, 发票`,
		`(?s)^.{1500,}`:                        ``,
		`(yes|no){3}`:                          ``,
	} {
		if got := strings.Join(termsFor(t, expr).List(), ", "); got != want {
			t.Errorf("%s has the terms %q, want %q", expr, got, want)
		}
	}
}

func TestTermsMatchInTheContextOfTheWholePattern(t *testing.T) {
	for _, c := range []struct{ expr, text, want string }{
		{`\b(sql|regex)(?:es)?\b`, "MySQL REGEXES", "regex!"},
		{`\b(refund|refund policy|bill)\b`, "the refund policy", "refund refund policy"},
		{`(?-i)US|(?i)eu`, "us and EU", "eu!"},
		{`(?u)(ÄRGER|wut)`, "ärger", "ÄRGER!"},
		{`(ÄRGER|wut)`, "ärger wut", "wut!"},
		{`(cancel|stop) .*(order|plan)`, "plan: stop or cancel my order", "cancel stop order!"},
		{`select.{1,20}from|postgres`, "from postgres select", "postgres!"},
		{`(ha|ho) \1|(?<!no )joke`, "ha ho ho, no joke", "ho!"},
		{`.{9,}|hi`, "hi", "hi!"},
	} {
		if got := shownHits(termsFor(t, c.expr), c.text); got != c.want {
			t.Errorf("%s in %q: got %q, want %q", c.expr, c.text, got, c.want)
		}
	}
}

func TestTermsOfALongList(t *testing.T) {
	var keywords []string
	for i := range 5000 {
		keywords = append(keywords, fmt.Sprint("key", i))
	}
	terms := termsFor(t, `\b(`+strings.Join(keywords, "|")+`)\b`)
	if got, want := shownHits(terms, "key4999 key64, key5000 key7"), "key7 key64 key4999"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Each recorded pattern becomes one alternative of a list, where it must match as it does alone.
func TestTermsAgreeWithTheBacktracker(t *testing.T) {
	compared := 0
	for _, c := range patterntest.Cases(t) {
		p, err := Compile("never|"+c.Pattern, Java17)
		if err != nil {
			continue
		}
		terms := NewTerms(p)
		for _, text := range c.Texts {
			if start, _, err := p.Find(text); start < 0 || err != nil {
				continue
			}
			var got []int
			for _, hit := range terms.AppendHits(nil, text) {
				got = append(got, hit.Term)
			}
			compared++
			if want := backtrackedTerms(p, text); !slices.Equal(got, want) || len(got) == 0 {
				t.Errorf("%s in %q: got %v, want %v", p, text, got, want)
			}
		}
	}
	if compared < 100 {
		t.Errorf("only %d cases were compared", compared)
	}
}

func backtrackedTerms(p *Pattern, text string) (matching []int) {
	for i, term := range termsOf(p.tree) {
		tree := *p.tree
		tree.Root = term.narrowed
		if start, _, _ := ofTree(&tree).Find(text); start >= 0 {
			matching = append(matching, i)
		}
	}
	return matching
}
