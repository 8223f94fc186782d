package transcript

import (
	"cmp"
	"slices"
)

// How a call that ends in tool results finds the request that it continues.

// maxMissing is how many rounds in a row a log may lack, and the next still find its request.
const maxMissing = 32

// kinship is one way to tell that calls belong to one request.
type kinship struct {
	key func(*mark) uint64
	// retries lets a request have two rounds of one depth.
	retries bool
}

// kinships go from the surest to the weakest. Some servers give every tool call
// the same id or none, and some loggers give every call its own trace.
var kinships = []kinship{
	{key: func(m *mark) uint64 { return both(m.opened(), m.trace) }, retries: true},
	{key: func(m *mark) uint64 { return combine(m.opened(), m.session) }},
	{key: func(m *mark) uint64 { return both(m.history, m.trace) }},
	{key: func(m *mark) uint64 {
		if m.session == 0 && m.final {
			return 0
		}
		return combine(m.history, m.session)
	}},
}

// opened is the key of the user's message and the tool call that answered it.
func (m *mark) opened() uint64 { return combine(m.opening, m.asked) }

// both makes a key of two that must be there.
func both(a, b uint64) uint64 {
	if b == 0 {
		return 0
	}
	return combine(a, b)
}

func (s *callStore) joinRounds() {
	for _, kin := range kinships {
		wanted := s.wantedKeys(kin.key)
		if wanted == nil {
			continue
		}
		s.join(ofStanding(func(m *mark) uint64 {
			if key := kin.key(m); wanted.has(key) {
				return key
			}
			return 0
		}), func(group []mark) { s.chain(group, kin.retries) })
	}
	s.joinStored()
}

// keyFilter holds keys in a fixed room, and may claim some that it was not given.
type keyFilter [1 << 14]uint64

func (f *keyFilter) add(key uint64)      { f[key>>50] |= 1 << (key >> 44 & 63) }
func (f *keyFilter) has(key uint64) bool { return f[key>>50]&(1<<(key>>44&63)) != 0 }

// wantedKeys returns the keys of the rounds that still lack a request, or nil if
// there are none. Most calls are no round, and are thus never compared.
func (s *callStore) wantedKeys(key func(*mark) uint64) *keyFilter {
	var wanted *keyFilter
	for m := range s.all() {
		if !m.standing() || m.depth == 0 || key(m) == 0 {
			continue
		}
		if wanted == nil {
			wanted = new(keyFilter)
		}
		wanted.add(key(m))
	}
	return wanted
}

// chain gives each round to the latest request before it that has come closest to its depth.
func (s *callStore) chain(group []mark, retries bool) {
	slices.SortFunc(group, byStart)
	waiting := map[int32][]*mark{}
	for i := range group {
		m := &group[i]
		m.reached = max(m.reached, m.depth)
		if request := takeRequest(waiting, m, retries); request != nil {
			request.reached = m.reached
			s.adopt(request, m, asRound)
			m = request
		}
		waiting[m.reached] = append(waiting[m.reached], m)
	}
}

// takeRequest removes from waiting, and returns, the request that round continues.
func takeRequest(waiting map[int32][]*mark, round *mark, retries bool) *mark {
	take := func(reached int32) *mark {
		requests := waiting[reached]
		for i := len(requests) - 1; i >= max(0, len(requests)-neighbours); i-- {
			request := requests[i]
			otherCall := request.opening != 0 && round.opening != 0 && request.opening != round.opening
			if !otherCall && request.depth < round.depth {
				waiting[reached] = slices.Delete(requests, i, i+1)
				return request
			}
		}
		return nil
	}
	for reached := round.depth - 1; reached >= max(0, round.depth-1-maxMissing); reached-- {
		if request := take(reached); request != nil {
			return request
		}
	}
	if retries && round.depth > 0 {
		return take(round.depth)
	}
	return nil
}

// joinStored joins the rounds that hold only tool results, and name the reply
// that they follow, because the provider stores the rest.
func (s *callStore) joinStored() {
	type link struct {
		follows uint64
		round   int32
	}
	var links []link
	for m := range s.all() {
		if m.standing() && m.follows != 0 && m.depth > 0 && m.asked == 0 {
			links = append(links, link{m.follows, m.index})
		}
	}
	if links == nil {
		return
	}
	byReply := func(l link, response uint64) int { return cmp.Compare(l.follows, response) }
	slices.SortStableFunc(links, func(a, b link) int { return byReply(a, b.follows) })
	for m := range s.all() {
		if !m.isCall || m.fate == asCopy {
			continue
		}
		i, _ := slices.BinarySearchFunc(links, m.response, byReply)
		for ; i < len(links) && links[i].follows == m.response; i++ {
			round, request := s.get(links[i].round), s.requestOf(m.index)
			if round.standing() && request.index != round.index {
				s.adopt(&request, &round, asRound)
			}
		}
	}
}

// requestOf returns the mark whose record the given one is part of.
func (s *callStore) requestOf(index int32) mark {
	m := s.get(index)
	for m.fate == asRound {
		m = s.get(m.home)
	}
	return m
}

// orderConversations lets the requests of each conversation take each other's
// places so that they come in order of time, and finds the first.
func (s *callStore) orderConversations() {
	type turn struct {
		index int32
		start int64
	}
	s.join(func(m *mark) uint64 {
		if m.fate != asRecord || m.rank == textUnreadable {
			return 0
		}
		return cmp.Or(m.session, m.trace)
	}, func(group []mark) {
		turns := make([]turn, len(group))
		for i := range group {
			turns[i] = turn{group[i].shown, group[i].shownStart}
		}
		if !slices.ContainsFunc(turns, func(t turn) bool { return t.start == 0 }) {
			slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.start, b.start) })
		}
		for i := range group {
			m := &group[i]
			m.shown, m.shownStart = turns[i].index, turns[i].start
			m.continues = m.continues || i > 0
			s.put(m)
		}
	})
}
