package transcript

import (
	"cmp"
	"slices"

	"routerctl/simulate"
)

// How one record is put together from a request's calls and their copies.

const (
	crowdedCalls = "More than 16,384 logged calls share one id, trace or text, " +
		"so some tool rounds among them may be counted as requests."
	wordlessCalls = "Some calls were logged without their messages, " +
		"so tool rounds among them are counted as requests."
)

// callOverhead is about what a decoded call takes besides its text.
const callOverhead = 1024

// assemble returns the record of a mark whose fate is asRecord, and about how many bytes it holds.
func (s *callStore) assemble(first *mark, userTextOnly bool) (Record, int) {
	rounds, copies, merged := s.members(first)
	record := s.call(first, copies[first.index])
	record.Merged = merged
	size := int(first.size) + callOverhead*(1+len(rounds))
	if !first.isCall || len(record.Requests) == 0 {
		return record, size
	}
	switch {
	case first.rank == textAbsent:
		record.Caveat = wordlessCalls
	case first.crowded && first.depth > 0:
		record.Caveat = crowdedCalls
	}
	if len(rounds) == 0 {
		return record, size
	}
	recorded := record.Requests[0].Recorded
	recorded.Rounds = make([]simulate.Round, len(rounds))
	if userTextOnly {
		return record, size
	}
	depth, reply := first.depth, recorded.Reply
	for i := range rounds {
		m := &rounds[i]
		if call := s.call(m, copies[m.index]); len(call.Requests) > 0 {
			recorded.Rounds[i] = roundOf(&call.Requests[0], depth, reply)
		}
		depth, reply = m.depth, recorded.Rounds[i].Reply
		size += int(m.size / max(1, m.depth))
	}
	return record, size
}

// members returns a request's rounds in order, and the copies of each call by its index.
func (s *callStore) members(first *mark) (rounds []mark, copies map[int32][]int32, merged int) {
	if first.next == first.index {
		return nil, nil, 0
	}
	homes := map[int32]int32{}
	var copied []int32
	for at := first.next; at != first.index && s.err() == nil; {
		m := s.get(at)
		if at = m.next; m.fate == asRound {
			rounds = append(rounds, m)
		} else {
			homes[m.index], copied = m.home, append(copied, m.index)
		}
	}
	slices.SortFunc(rounds, byStart)
	slices.Sort(copied)
	copies = map[int32][]int32{}
	for _, index := range copied {
		call := index
		for home, isCopy := homes[call]; isCopy; home, isCopy = homes[call] {
			call = home
		}
		copies[call] = append(copies[call], index)
	}
	return rounds, copies, len(copied)
}

// call reads the copy that has a call's messages, and completes it from the others.
func (s *callStore) call(m *mark, copies []int32) Record {
	if len(copies) == 0 {
		return s.record(m)
	}
	text := s.get(m.textAt)
	record := s.record(&text)
	if len(record.Requests) == 0 {
		return record
	}
	request := &record.Requests[0]
	// A wrapper's tokens may be the sum of several calls.
	if m.usageAt != m.textAt && m.hasUsage() {
		request.Recorded.Usage = nil
	}
	seen := []int32{m.textAt}
	for _, index := range append([]int32{m.usageAt, m.index}, copies[:min(len(copies), neighbours)]...) {
		if slices.Contains(seen, index) {
			continue
		}
		seen = append(seen, index)
		other := s.get(index)
		copied := s.record(&other)
		if len(copied.Requests) == 0 {
			continue
		}
		complete(request, &copied.Requests[0])
		if hashKey(copied.Requests[0].Conversation) == m.session && m.session != 0 {
			request.Conversation = copied.Requests[0].Conversation
		}
		for i := range min(len(record.Fields), len(copied.Fields)) {
			record.Fields[i] = cmp.Or(record.Fields[i], copied.Fields[i])
		}
	}
	return record
}

// complete gives a call what only another copy of it has.
func complete(request, other *simulate.Request) {
	request.Tools = cmp.Or(request.Tools, other.Tools)
	if request.Time.IsZero() {
		request.Time = other.Time
	}
	to, from := request.Recorded, other.Recorded
	if to.Reply.Role == "" {
		to.Reply = from.Reply
	}
	to.FinishReason = cmp.Or(to.FinishReason, from.FinishReason)
	to.ProviderModel = cmp.Or(to.ProviderModel, from.ProviderModel)
	to.RequestedModel = cmp.Or(to.RequestedModel, from.RequestedModel)
	to.Latency = cmp.Or(to.Latency, from.Latency)
	to.Free = to.Free || from.Free
	to.Usage = fullerUsage(to.Usage, from.Usage)
}

// roundOf makes a round of a call, given the depth and the reply of the call before it.
func roundOf(call *simulate.Request, depth int32, reply simulate.Message) simulate.Round {
	added := sinceUser(call.Messages)
	if ends := resultEnds(added); call.LastUserMessage().Role == "" {
		// The provider holds all that came before the results.
		added = slices.DeleteFunc(added, func(m simulate.Message) bool { return m.Role == simulate.System })
		if reply.Role != "" && added[0].Role != simulate.Assistant {
			added = slices.Insert(added, 0, reply)
		}
	} else if depth > 0 {
		added = added[ends[min(int(depth), len(ends))-1]:]
	}
	recorded := call.Recorded
	return simulate.Round{
		// A copy lets the rest of the history go.
		Added: slices.Clone(added),
		Reply: recorded.Reply, FinishReason: recorded.FinishReason, Usage: recorded.Usage,
		Time: call.Time, Latency: recorded.Latency, Free: recorded.Free,
	}
}
