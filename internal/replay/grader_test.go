package replay

import "testing"

func TestParseScore(t *testing.T) {
	for text, want := range map[string]float64{"True": 1, "FALSE": 0, "8.5": 8.5, "8,5": 8.5, "0,125": 0.125, "50%": 0.5, "-1": -1} {
		if got, err := parseScore(text); err != nil || got != want {
			t.Errorf("parseScore(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"1,250", "good", "NaN", "1e999"} {
		if got, err := parseScore(text); err == nil {
			t.Errorf("parseScore(%q) = %v, want an error", text, got)
		}
	}
}
