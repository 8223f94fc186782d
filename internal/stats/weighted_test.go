package stats

import (
	"math"
	"strconv"
	"testing"
)

func TestWeightsMoveTheMeanAndAddNoCertainty(t *testing.T) {
	var plain, scaled, uneven Mean
	for i := range 60 {
		conversation, value := strconv.Itoa(i/2), float64(i/3%2)
		plain.Add(conversation, value)
		scaled.AddWeighted(conversation, value, 250)
		uneven.AddWeighted(conversation, value, 1+2*value)
	}
	want, got := plain.Interval(), scaled.Interval()
	if math.Abs(got.Low-want.Low)+math.Abs(got.High-want.High) > 1e-9 {
		t.Errorf("equal weights give %v, and none %v", got, want)
	}
	if mean := uneven.Interval().Mean; mean != 0.75 {
		t.Errorf("the weighted mean is %v, want 0.75", mean)
	}
}
