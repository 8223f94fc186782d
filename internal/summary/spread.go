package summary

import (
	"cmp"
	"slices"
)

// spread keeps the first few cases of each kind, so that a short list can show every kind.
type spread[Kind comparable, Case any] struct {
	kinds  map[Kind]*caseGroup[Case]
	groups []*caseGroup[Case]
	added  int
}

type caseGroup[Case any] struct {
	count int
	first []numbered[Case]
}

type numbered[Case any] struct {
	number int
	value  Case
}

const (
	// listedCases is how many cases a list holds.
	listedCases = 8
	maxKinds    = 1000
)

// add counts a case, and asks for it only to keep it. The kind must own its memory.
func (s *spread[Kind, Case]) add(kind Kind, describe func() Case) {
	group := s.kinds[kind]
	if group == nil {
		if len(s.groups) == maxKinds {
			return
		}
		if s.kinds == nil {
			s.kinds = map[Kind]*caseGroup[Case]{}
		}
		group = &caseGroup[Case]{}
		s.kinds[kind] = group
		s.groups = append(s.groups, group)
	}
	s.added++
	group.count++
	if len(group.first) < listedCases {
		group.first = append(group.first, numbered[Case]{s.added, describe()})
	}
}

// list lets the kinds take turns, the most frequent first, and returns their cases in input order.
func (s *spread[Kind, Case]) list() []Case {
	slices.SortStableFunc(s.groups, func(a, b *caseGroup[Case]) int { return cmp.Compare(b.count, a.count) })
	var chosen []numbered[Case]
	for turn := range listedCases {
		for _, group := range s.groups {
			if turn < len(group.first) && len(chosen) < listedCases {
				chosen = append(chosen, group.first[turn])
			}
		}
	}
	slices.SortFunc(chosen, func(a, b numbered[Case]) int { return cmp.Compare(a.number, b.number) })
	cases := make([]Case, len(chosen))
	for i, kept := range chosen {
		cases[i] = kept.value
	}
	return cases
}
