package grade

import (
	"cmp"
	"container/heap"
	"math"
	"slices"

	"routerctl/simulate"
)

const (
	// goldenStep is 2^64 over the golden ratio. Points this far apart on a circle cover it evenly.
	goldenStep = 0x9e3779b97f4a7c15
	// longConversation is the most requests that a conversation can have and not be thinned.
	longConversation = 4
	// followedConversations bounds memory. One that is forgotten starts anew, which biases nothing.
	followedConversations = 1 << 16
)

// item is a request that may be graded.
type item struct {
	request simulate.Request
	// id names it in the output, and conversation its cluster.
	id, conversation string
	expected         string
	// author gave the recorded answer. The old plan selects from, and the new one to.
	author, from, to int

	// hash depends only on the seed and the request, and order is its place in the input.
	hash  uint64
	order int
	// The requests of least priority are taken. Chance is theirs relative to a short conversation's.
	priority, chance float64
	// weight is how many requests it stands for.
	weight float64
}

// sampler is priority sampling (Duffield, Lund and Thorup). A request's priority does
// not depend on the size, so a larger sample holds every smaller one.
type sampler struct {
	// size is 0 to keep all.
	size    int
	kept    byPriority
	offered int
	// threshold is the least priority that was turned down.
	threshold float64
	followed  []conversation
}

// conversation is how far the requests of one have come.
type conversation struct {
	hash, point uint64
	requests    int
}

func newSampler(size int) *sampler {
	return &sampler{size: size, threshold: math.Inf(1), followed: make([]conversation, followedConversations)}
}

// offer considers a request, of a conversation that has at least so many. It
// returns the item if it is kept for now, and the caller then fills it in.
func (s *sampler) offer(hash, conversationHash uint64, atLeast int) *item {
	// Each point is uniform by itself, and those of one conversation lie far
	// apart, so that chance cannot heap the sample on a few conversations.
	c := &s.followed[conversationHash%followedConversations]
	if c.requests == 0 || c.hash != conversationHash {
		*c = conversation{hash: conversationHash, point: hash}
	}
	c.point += goldenStep
	c.requests++
	s.offered++

	chance := min(1, math.Sqrt(longConversation/float64(max(c.requests, atLeast))))
	priority := float64(c.point) / (1 << 64) / chance
	if s.size > 0 && len(s.kept) == s.size {
		s.threshold = min(s.threshold, max(priority, s.kept[0].priority))
		if priority >= s.kept[0].priority {
			return nil
		}
		heap.Pop(&s.kept)
	}
	kept := &item{hash: hash, order: s.offered, priority: priority, chance: chance}
	heap.Push(&s.kept, kept)
	return kept
}

// finish returns the sample in input order, with weights that add up to all that was offered.
func (s *sampler) finish() []*item {
	var total float64
	for _, kept := range s.kept {
		kept.weight = 1 / min(1, kept.chance*s.threshold)
		total += kept.weight
	}
	for _, kept := range s.kept {
		kept.weight *= float64(s.offered) / total
	}
	slices.SortFunc(s.kept, func(a, b *item) int { return cmp.Compare(a.order, b.order) })
	return s.kept
}

// shuffled orders the items so that what a cap or Ctrl-C leaves is a fair sample too.
func (s *Sample) shuffled() []int {
	order := make([]int, len(s.items))
	for i := range order {
		order[i] = i
	}
	// The low half of a hash has no bearing on the priority.
	low := func(i int) uint32 { return uint32(s.items[i].hash) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(low(a), low(b)) })
	return order
}

// byPriority is a heap with the highest priority on top.
type byPriority []*item

func (h byPriority) Len() int      { return len(h) }
func (h byPriority) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *byPriority) Push(x any)   { *h = append(*h, x.(*item)) }

func (h byPriority) Less(i, j int) bool {
	if h[i].priority == h[j].priority {
		return h[i].order > h[j].order
	}
	return h[i].priority > h[j].priority
}

func (h *byPriority) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
