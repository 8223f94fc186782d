package replay

import "routerctl/internal/runfile"

// part is the outcome of a few records that follow one another.
type part struct {
	// sizes follows the request being routed.
	sizes sizes

	// sides has one entry for each of Options.Sides.
	sides []sidePart
	tally runfile.Tally
}

// sidePart is one side's decisions. The other fields back their slices and
// pointers, so that a part's memory can be used again.
type sidePart struct {
	decisions []runfile.Decision
	calls     []runfile.Call
	always    []runfile.ModelCost
	baselines []runfile.Baseline
	terms     []runfile.TermHit
}

// makeRoom readies the backing slices for a decision.
func (p *sidePart) makeRoom() {
	p.calls, p.always = withRoom(p.calls), withRoom(p.always)
}

// withRoom starts a larger block once one is nearly full. Earlier decisions keep pointing
// into the old block, so the copy that append would make of it would only take memory.
func withRoom[T any](block []T) []T {
	const room = 16
	if cap(block)-len(block) >= room {
		return block
	}
	return make([]T, 0, 2*cap(block)+4*room)
}

func (p *part) reset() {
	for i, side := range p.sides {
		p.sides[i] = sidePart{side.decisions[:0], side.calls[:0], side.always[:0], side.baselines[:0], side.terms[:0]}
	}
	*p = part{sides: p.sides}
}
