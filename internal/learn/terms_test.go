package learn

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"routerctl/plan"
)

// Rules are chosen by the index and run as patterns, so the two must agree on every row.
func TestATermsPatternMatchesTheRowsThatItsIndexLists(t *testing.T) {
	pieces := strings.Split("car|CARD|cardigan|my|a_1|é|Éte|ПРИвет|привет|退款|款|โค้ด|c++|$|{|.|😀| | | | |'|-|\n", "|")
	random := rand.New(rand.NewPCG(11, 12))
	var examples []Example
	for range 150 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))] + []string{"", " "}[random.IntN(2)])
		}
		examples = append(examples, labelled(text.String(), 0))
	}
	index := newTermIndex(newRows(examples))
	k := &task{Options: Options{Candidates: []string{"a"}}}
	if len(index.terms) < 100 {
		t.Fatalf("only %d terms", len(index.terms))
	}
	for id := range index.terms {
		expression := index.pattern([]int32{int32(id)})
		choices, err := k.routeByRules([]plan.Rule{{Model: "a", Pattern: expression}}, index.rows)
		if err != nil {
			t.Fatal(err)
		}
		for at, choice := range choices {
			if listed := slices.Contains(index.rowsOf[id], int32(at)); listed != (choice != abstention) {
				t.Fatalf("%s in %q: listed is %t", expression, index.rows[at].Input.Text, listed)
			}
		}
	}
}
