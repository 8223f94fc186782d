package learn

import "slices"

// clarity says, for each rule, how surely its rows have a term that points to it
// alone. Clear rules start first, so that vague ones can use broad terms after them.
func (s *ruleSearch) clarity() []float64 {
	// Each term starts with this many rows against it, so that a rare one is not sure.
	const doubt = 5
	right := make([]float64, len(s.ruleOf))
	all := slices.Repeat([]float64{doubt}, len(s.ruleOf))
	for at, state := range s.training() {
		for _, id := range s.index.ofRow[at] {
			all[id]++
			if int(s.ruleOf[id]) == state.best {
				right[id]++
			}
		}
	}
	clarity := make([]float64, len(s.taught))
	rows := make([]float64, len(s.taught))
	for at, state := range s.training() {
		var surest float64
		for _, id := range s.index.ofRow[at] {
			if int(s.ruleOf[id]) == state.best {
				surest = max(surest, right[id]/all[id])
			}
		}
		clarity[state.best] += surest
		rows[state.best]++
	}
	for rule := range clarity {
		clarity[rule] /= rows[rule] + 1
	}
	return clarity
}

// reorder moves rules for as long as a move wins more of the rows that two rules share.
func (s *ruleSearch) reorder() {
	ahead := s.advantages()
	for improved := true; improved; {
		improved = false
		for from := range s.order {
			for to := range s.order {
				var gain float64
				for _, passed := range s.order[min(from, to) : max(from, to)+1] {
					gain += ahead[s.order[from]][passed]
				}
				if to > from {
					gain = -gain
				}
				if gain > s.minGain/2 {
					s.order = moved(s.order, from, to)
					improved = true
				}
			}
		}
	}
}

// advantages returns what is gained by having one rule ahead of another.
func (s *ruleSearch) advantages() [][]float64 {
	ahead := make([][]float64, len(s.order))
	for rule := range ahead {
		ahead[rule] = make([]float64, len(s.order))
	}
	for _, state := range s.training() {
		matching := slices.DeleteFunc(indexes(len(s.order)), func(rule int) bool { return state.matches[rule] == 0 })
		for _, a := range matching {
			for _, b := range matching {
				both := (1 - s.missed[state.matches[a]]) * (1 - s.missed[state.matches[b]])
				ahead[a][b] += both * float64(state.worth[a]-state.worth[b])
			}
		}
	}
	return ahead
}

func moved(order []int, from, to int) []int {
	rule := order[from]
	return slices.Insert(slices.Delete(order, from, from+1), to, rule)
}
