package suite

import (
	"cmp"
	"slices"
)

// A route is what a case expects, and what the router did with it.
type route struct{ expected, selected string }

// pick is a case under the hash of its request.
type pick struct {
	hash  uint64
	order int
	DraftCase
}

// spread keeps at most limit different cases, as evenly as it can over their routes.
// Within a route the lowest hashes stay, which samples the whole input and always gives the same.
type spread struct {
	limit, size int
	// routes are in the order of their first cases, and the picks of each in that of their hashes.
	routes []route
	picks  map[route][]pick
	// overflowed says that some case found no room.
	overflowed bool
}

func newSpread(limit int) *spread { return &spread{limit: limit, picks: map[route][]pick{}} }

// offer calls build only for a case that gets a place.
func (s *spread) offer(r route, hash uint64, order int, build func() DraftCase) {
	own, known := s.picks[r]
	at, repeated := slices.BinarySearchFunc(own, hash, func(p pick, hash uint64) int { return cmp.Compare(p.hash, hash) })
	if repeated {
		return
	}
	if s.size == s.limit {
		s.overflowed = true
		fullest := s.fullest()
		if len(s.picks[fullest]) <= len(own)+1 {
			if at == len(own) {
				return
			}
			fullest = r
		}
		s.dropFrom(fullest)
	}
	if !known {
		s.routes = append(s.routes, r)
	}
	s.picks[r] = slices.Insert(s.picks[r], at, pick{hash, order, build()})
	s.size++
}

func (s *spread) fullest() route {
	return slices.MaxFunc(s.routes, func(a, b route) int { return cmp.Compare(len(s.picks[a]), len(s.picks[b])) })
}

func (s *spread) dropFrom(r route) {
	last := len(s.picks[r]) - 1
	s.picks[r] = slices.Delete(s.picks[r], last, last+1)
	s.size--
}

// cases returns the picks in the order of the input.
func (s *spread) cases() (cases []DraftCase) {
	var all []pick
	for _, r := range s.routes {
		all = append(all, s.picks[r]...)
	}
	slices.SortFunc(all, func(a, b pick) int { return cmp.Compare(a.order, b.order) })
	for _, p := range all {
		cases = append(cases, p.DraftCase)
	}
	return cases
}
