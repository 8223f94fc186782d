package summary

import (
	"math"
	"testing"
)

func TestFishersTest(t *testing.T) {
	// Of the 70 ways to draw 4 from 8, one takes all 4 marked ones and 16 take 3 of them.
	for now, want := range map[int]float64{4: 1.0 / 70, 3: 17.0 / 70} {
		if got := math.Exp(logFisher(4-now, 4, now, 4)); math.Abs(got-want) > 1e-12 {
			t.Errorf("%d of 4: got %v, want %v", now, got, want)
		}
	}
}
