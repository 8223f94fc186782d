package learn

import (
	"fmt"
	"strings"
	"testing"

	"routerctl/internal/classifier"
)

// Each secret tells its label apart better than any word does.
func TestKeysThatManyUsersPastedBecomeNoTerms(t *testing.T) {
	const key, password = "sk-proj-Zq8Xv3Lm9Tt2Rb7Kc4Wd1Yh6Nf5Gs0Ja", "zxqvkj"
	examples := english.examples(120)
	for i := range examples {
		input := &examples[i].Input
		if examples[i].Label == 1 {
			input.Text += " " + key
			input.Args = []classifier.Arg{{Name: "credentials.user", Text: password}}
		}
	}
	rules, _ := mustFit(t, examples, optionsFor(Rules, three...))
	model, _ := mustFit(t, examples, optionsFor(Classifier, three...))
	written := strings.ToLower(fmt.Sprint(rules.Rules, rules.Examples, model.Examples))
	if strings.Contains(written, "zq8x") || strings.Contains(written, password) || strings.Contains(written, `\*`) {
		t.Errorf("got %s", written)
	}
	guess := classifier.Input{Text: key[8:], Args: []classifier.Arg{{Name: "credentials.user", Text: password}}}
	if d := model.Model.Decide(guess); !strings.Contains(d.Reason, "knows no word") {
		t.Errorf("got %+v", d)
	}
}
