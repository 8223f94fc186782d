package score

import (
	"fmt"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"True": "1", " Yes": "1", "FALSE": "0", "8.5": "8.5", "8,5": "8.5", "0,125": "0.125",
		"1e-2": "0.01", "50%": "0.5", "-1": "-1", "N/A": "NaN", "": "NaN", "None": "NaN", "-": "NaN",
	} {
		if got, err := Parse(text); err != nil || fmt.Sprint(got) != want {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for _, text := range []string{"1,250", "good", "NaN", "1e999", "1e101", "#DIV/0!"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v, want an error", text, got)
		}
	}
}
