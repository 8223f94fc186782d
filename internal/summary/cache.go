package summary

import (
	"crypto/sha256"
	"slices"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"routerctl/internal/runfile"
)

// Cache is what the plan pays where a recorded cache discount does not apply to its model.
type Cache struct {
	// Switched are the calls whose conversation only another model had served lately, and Expired those where none had.
	Switched ColdCalls `json:"switched"`
	Expired  ColdCalls `json:"expired"`
	// Recording are the recording's own calls that lose their discount by the same rule, where it is the baseline.
	Recording ColdCalls `json:"recording"`
	// Opening are the moved calls that keep a discount only by being their conversation's first in the input.
	Opening ColdCalls `json:"opening"`
	// Unchecked counts the discounts that stand because their call names no conversation.
	Unchecked int `json:"unchecked"`
	// Forgotten counts the conversations that the bound on memory dropped. One that returns is taken for new.
	Forgotten int `json:"forgotten_conversations"`
}

// ColdCalls are calls with a discount, and the dollars that losing it adds.
type ColdCalls struct {
	Calls int     `json:"calls"`
	Cost  float64 `json:"cost"`
}

const (
	cacheLifetime     = 5 * time.Minute
	longCacheLifetime = time.Hour
	// RememberedConversations bounds the memory for the caches of interleaved conversations.
	RememberedConversations = 20_000
)

// caches follows which models hold each conversation in their prompt cache.
//
// That depends on earlier requests, which a worker or a shard may not have seen.
// So it is settled here, in input order, and settled anew when shards are merged.
type caches struct {
	Cache
	named *simplelru.LRU[[16]byte, *conversation]
	// record holds the turns of the latest record, for a conversation without a name.
	record      conversation
	recordPlace runfile.Place
}

// conversation has the visits under the plan, under the baseline, and under any one model alone.
type conversation struct{ plan, old, always visits }

// visits has the latest call to each model.
type visits []visit

type visit struct {
	model string
	// timeMS is 0 if the recording has no time, and then no time is taken to pass.
	timeMS int64
	// long marks a cache that was written to last an hour.
	long bool
}

// settle takes back the discounts that a decision's calls would not get. It may be applied twice.
func (c *caches) settle(d *runfile.Decision) {
	if len(d.Calls) == 0 || d.Calls[0].Tokens.Basis == "" && d.Calls[0].Via != "" {
		return
	}
	state := c.conversationOf(d)
	opens := len(state.plan) == 0
	state.plan.settle(d.Calls, d.TimeMS)
	state.always.settleAlways(d)
	if d.Baseline != nil {
		c.settleBaseline(&state.old, d.Baseline, d.TimeMS)
	}
	for i := range d.Calls {
		c.count(&d.Calls[i], d)
	}
	if answer := d.AnswerCall(); opens && d.Conversation != "" && d.Moved() && answer != nil && answer.CacheDiscount > 0 {
		c.Opening.add(answer.CacheDiscount)
	}
}

func (c *caches) settleBaseline(state *visits, old *runfile.Baseline, timeMS int64) {
	all, later := state.settle(old.Calls, timeMS)
	if old.Cost.Known {
		old.Cost = old.Cost.Plus(runfile.USD(all)).Rounded()
		old.ToolRoundCost = runfile.USD(old.ToolRoundCost + later).Rounded().Amount
	}
	for i := range old.Calls {
		if call := &old.Calls[i]; call.CacheLost != "" && old.Kind == runfile.RecordedBaseline {
			c.Recording.add(call.CacheDiscount)
		}
	}
}

func (c *caches) count(call *runfile.Call, d *runfile.Decision) {
	switch {
	case call.CacheLost == runfile.CacheSwitched:
		c.Switched.add(call.CacheDiscount)
	case call.CacheLost == runfile.CacheExpired:
		c.Expired.add(call.CacheDiscount)
	case call.CacheDiscount != 0 && call.Round == 0 && d.Conversation == "" && d.Turn == 0:
		c.Unchecked++
	}
}

func (c *ColdCalls) add(discount float64) {
	c.Calls++
	c.Cost = runfile.USD(c.Cost + discount).Rounded().Amount
}

func (c *caches) conversationOf(d *runfile.Decision) *conversation {
	if d.Conversation == "" {
		if c.recordPlace != d.Place {
			c.recordPlace = d.Place
			c.record = conversation{c.record.plan[:0], c.record.old[:0], c.record.always[:0]}
		}
		return &c.record
	}
	if c.named == nil {
		c.named, _ = simplelru.NewLRU[[16]byte, *conversation](RememberedConversations, nil) // the size is valid
	}
	// A hash has one size, however long the name is.
	hash := sha256.Sum256([]byte(d.Conversation))
	key := [16]byte(hash[:])
	state, known := c.named.Get(key)
	if !known {
		state = &conversation{}
		c.Forgotten += one(c.named.Add(key, state))
	}
	return state
}

// settle returns the dollars that it has added to all calls, and to those of tool rounds.
func (v *visits) settle(calls []runfile.Call, timeMS int64) (all, later float64) {
	for i := range calls {
		call := &calls[i]
		if !reachesCache(call) {
			continue
		}
		loss := v.add(visitOf(call, call.Model, timeMS))
		if call.CacheDiscount == 0 {
			continue
		}
		change := call.CacheDiscount * float64(one(loss != "")-one(call.CacheLost != ""))
		call.Cost = call.Cost.Plus(runfile.USD(change)).Rounded()
		call.CacheLost = loss
		all += change
		if call.Round > 0 {
			later += change
		}
	}
	return all, later
}

// settleAlways serves all "always" baselines, since each has one model take the same calls.
func (v *visits) settleAlways(d *runfile.Decision) {
	if len(d.Always) == 0 {
		return
	}
	var cold []int
	accepted := 0
	for i := range d.Calls {
		call := &d.Calls[i]
		if !call.Accepted() {
			continue
		}
		if reachesCache(call) && v.add(visitOf(call, "", d.TimeMS)) != "" {
			cold = append(cold, accepted)
		}
		accepted++
	}
	for i := range d.Always {
		always := &d.Always[i]
		if len(always.CacheDiscounts) != accepted {
			continue
		}
		lost := runfile.USD(0)
		for _, place := range cold {
			lost.Amount += always.CacheDiscounts[place]
		}
		change := lost.Rounded().Amount - always.CacheLost
		always.Cost = always.Cost.Plus(runfile.USD(change)).Rounded()
		always.CacheLost = lost.Rounded().Amount
	}
}

// reachesCache reports whether a candidate read the conversation. One that failed without tokens did not.
func reachesCache(call *runfile.Call) bool {
	return call.ToCandidate() && !call.Free && (call.Tokens.Input > 0 || call.Error == "")
}

func visitOf(call *runfile.Call, model string, requestMS int64) visit {
	next := visit{model: model, timeMS: call.TimeMS, long: call.Tokens.CacheWriteHour > 0}
	// The request's time says nothing of when its tools were done.
	if call.Round == 0 {
		next.timeMS = requestMS
	}
	return next
}

// add notes a call, and says why its model's cache was cold, if it was.
func (v *visits) add(next visit) (loss runfile.CacheLoss) {
	warm := func(earlier visit) bool { return earlier.lastsUntil(next) }
	i := slices.IndexFunc(*v, func(earlier visit) bool { return earlier.model == next.model })
	switch {
	case len(*v) == 0:
	case i >= 0 && warm((*v)[i]):
		// Reading a cache renews it for as long as it was written for.
		next.long = next.long || (*v)[i].long
	case slices.ContainsFunc(*v, warm):
		loss = runfile.CacheSwitched
	default:
		loss = runfile.CacheExpired
	}
	if i < 0 {
		*v = append(*v, next)
		return loss
	}
	if next.timeMS == 0 {
		next.timeMS = (*v)[i].timeMS
	}
	(*v)[i] = next
	return loss
}

// lastsUntil takes a gap either way, as some exports list the newest call first.
func (v visit) lastsUntil(next visit) bool {
	if v.timeMS == 0 || next.timeMS == 0 {
		return true
	}
	lifetime := cacheLifetime
	if v.long {
		lifetime = longCacheLifetime
	}
	return max(next.timeMS-v.timeMS, v.timeMS-next.timeMS) <= lifetime.Milliseconds()
}
