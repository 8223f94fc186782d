package render

import (
	"testing"

	"routerctl/internal/runfile"
)

func TestMarkdownText(t *testing.T) {
	for text, want := range map[string]string{
		"5 of 10 changed (50.0%), by llm_judge: ok": "5 of 10 changed (50.0%), by llm_judge: ok",
		"see #12 and https://x.example *now*":       "see `#12` and `https://x.example` `*now*`",
		"ping @team":                                "ping <code>&#64;team</code>",
		"1. not a list\n# nor a heading":            "`1.` not a `list\\n#` nor a heading",
		"- _a_ :tada:":                              "`-` `_a_` `:tada:`",
	} {
		if got := markdownText(text); got != want {
			t.Errorf("markdownText(%q) = %s, want %s", text, got, want)
		}
	}
}

func TestMoney(t *testing.T) {
	for amount, want := range map[float64]string{0: "$0", 0.00012345: "$0.000123", 0.5: "$0.500", 1234.567: "$1,234.57"} {
		if got := money(runfile.Dollars{Amount: amount, Known: true}); got != want {
			t.Errorf("money(%v) = %s, want %s", amount, got, want)
		}
	}
}

func TestMoneyIgnoresTheNoiseOfAdding(t *testing.T) {
	const tie = 0.0002285
	below, above := money(runfile.Dollars{Amount: tie - 1e-18, Known: true}), money(runfile.Dollars{Amount: tie + 1e-18, Known: true})
	if below != above {
		t.Errorf("one amount reads %s and %s", below, above)
	}
}
