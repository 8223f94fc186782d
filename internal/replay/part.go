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

func (p *part) reset() {
	for i, side := range p.sides {
		p.sides[i] = sidePart{side.decisions[:0], side.calls[:0], side.always[:0], side.baselines[:0], side.terms[:0]}
	}
	*p = part{sides: p.sides}
}
