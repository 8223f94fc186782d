package learn

import (
	"reflect"
	"strings"
	"testing"
)

func TestASampleFillsItsRoomEvenlyAndAlwaysAlike(t *testing.T) {
	const offered, fitting = 2000, 400
	text := strings.Repeat("word ", 20)
	footprint := newSample(0).footprint(labelled(text, 0), 2)
	draw := func(room int) []Example {
		s := newSample(room)
		for i := range offered {
			s.add(labelled(text, 2*i/offered), 2)
		}
		return s.examples
	}
	if kept := draw(offered * footprint); len(kept) != offered {
		t.Errorf("kept %d, with room for all", len(kept))
	}
	kept := draw(fitting * footprint)
	late := 0
	for _, example := range kept {
		late += example.Label
	}
	if len(kept) > fitting || len(kept) < fitting*9/10 || late < len(kept)*4/10 || late > len(kept)*6/10 {
		t.Errorf("kept %d, of which %d came in the second half", len(kept), late)
	}
	if !reflect.DeepEqual(kept, draw(fitting*footprint)) {
		t.Error("a second sample differs")
	}
}
