package live

import (
	"cmp"
	"context"
	"fmt"
	"sort"
	"sync"

	"routerctl/internal/config"
	"routerctl/internal/price"
	"routerctl/simulate"
)

const (
	// imposedLimit caps a reply under --max-cost when nothing else does. Nearly every model accepts it.
	imposedLimit = 4096
	// smallestLimit is the least that every provider accepts.
	smallestLimit = 16
)

// budget keeps --max-calls and --max-cost. A request is let through only if
// the caps hold even when it and all others in flight turn out at their worst.
type budget struct {
	maxCalls *int
	maxCost  *float64

	mu             sync.Mutex
	calls, pending int
	spent, held    float64
	// bills has an entry for each model that was called, which is nil until its first bill is in.
	bills map[string]*bills
	// settled is closed, and replaced, when a request ends.
	settled chan struct{}
}

// bills is what a model's server has charged at most. A gateway may add a
// prompt of its own, or ignore the limit, and so exceed what a request seems to allow.
type bills struct {
	extraInput, output int
}

// bound is the most that a request can use.
type bound struct {
	model          string
	seen           bills
	rate           *price.Rate
	input, replies int
	// limit caps each reply's tokens. If it is imposed, the budget may lower it.
	limit   int
	imposed bool
}

func (b bound) usage() simulate.Usage {
	return simulate.Usage{
		Input: b.input + b.seen.extraInput, Output: max(b.limit*b.replies, b.seen.output),
	}
}

func (b bound) cost() float64 { return dearest(b.rate, b.usage()) }

// dearest prices so many tokens as the kinds that cost most.
func dearest(rate *price.Rate, plain simulate.Usage) float64 {
	var most float64
	for _, usage := range []simulate.Usage{
		{}, {CacheWrite: plain.Input}, {CacheWrite: plain.Input, CacheWriteHour: plain.Input},
	} {
		usage.Input, usage.Output = plain.Input, plain.Output
		most = max(most, rate.Cost(usage))
		usage.Reasoning = plain.Output
		most = max(most, rate.Cost(usage))
	}
	return most
}

// hold is a request's claim on the budget.
type hold struct {
	bound
	dollars float64
}

// reserve claims a request's worst case. If that does not fit, it waits for
// the requests in flight, which mostly cost far less than they hold.
func (b *budget) reserve(ctx context.Context, want bound) (hold, error) {
	for {
		held, wait, err := b.try(want)
		if wait == nil {
			return held, err
		}
		select {
		case <-wait:
		case <-ctx.Done():
			return hold{}, ctx.Err()
		}
	}
}

func (b *budget) try(want bound) (held hold, wait <-chan struct{}, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.maxCalls != nil && b.calls >= *b.maxCalls {
		return hold{}, nil, cutOff(fmt.Sprintf("--max-calls %d", *b.maxCalls))
	}
	seen, called := b.bills[want.model]
	if seen != nil {
		want.seen = *seen
	}
	held.bound = want
	if b.maxCost != nil {
		left := max(0, *b.maxCost-b.spent-b.held)
		awaitsFirstBill := called && seen == nil && want.cost() > 0
		if awaitsFirstBill || want.cost() > left && b.pending > 0 {
			if b.settled == nil {
				b.settled = make(chan struct{})
			}
			return hold{}, b.settled, nil
		}
		if want.imposed {
			held.limit = max(smallestLimit, sort.Search(want.limit, func(n int) bool {
				held.limit = n + 1
				return held.cost() > left
			}))
		}
		if held.dollars = held.cost(); held.dollars > left {
			return hold{}, nil, cutOff(fmt.Sprintf("--max-cost %g", *b.maxCost))
		}
	}
	b.bills[want.model] = seen
	b.calls++
	b.pending++
	b.held += held.dollars
	return held, nil, nil
}

// settle ends the hold of a request that is known to have used so much. No usage is no bill.
func (b *budget) settle(held hold, usage simulate.Usage) {
	var dollars float64
	if held.rate != nil && usage != (simulate.Usage{}) {
		dollars = held.rate.Cost(usage)
	}
	b.release(held, dollars, usage)
}

// settleAtWorst ends the hold of a request whose usage is unknown or not to be
// believed. A reply of more tokens than its limit allowed raises that worst.
func (b *budget) settleAtWorst(held hold, reported *simulate.Usage, received int) {
	shown := *cmp.Or(reported, &simulate.Usage{})
	shown.Input = max(shown.Input, held.input)
	shown.Output = max(shown.Output, received)
	var dollars float64
	if held.rate != nil {
		worst := held.usage()
		worst.Input, worst.Output = max(worst.Input, shown.Input), max(worst.Output, shown.Output)
		dollars = dearest(held.rate, worst)
	}
	b.release(held, dollars, shown)
}

func (b *budget) release(held hold, dollars float64, usage simulate.Usage) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent += dollars
	b.learn(held.bound, usage)
	b.held -= held.dollars
	if b.pending--; b.pending == 0 {
		b.held = 0
	}
	if b.settled != nil {
		close(b.settled)
		b.settled = nil
	}
}

func (b *budget) learn(sent bound, usage simulate.Usage) {
	if usage == (simulate.Usage{}) && b.bills[sent.model] == nil {
		// The request was turned away, so the next one brings the first bill.
		delete(b.bills, sent.model)
		return
	}
	seen := cmp.Or(b.bills[sent.model], &bills{})
	seen.extraInput = max(seen.extraInput, usage.Input-sent.input)
	seen.output = max(seen.output, usage.Output)
	b.bills[sent.model] = seen
}

func cutOff(flag string) error {
	return &simulate.Unknown{
		Cause:  flag + " cut the call off",
		Remedy: "raise the cap; with --journal, the next run goes on where this one stopped",
	}
}

// boundOf returns the most that a request of so many bytes can use.
func (b *budget) boundOf(request *request, size int) (bound, error) {
	t := request.target
	// No tokenizer makes more tokens than bytes. Templates and tool preambles add some.
	const template, preamble = 64, 1024
	most := bound{
		model: t.name, rate: t.rate, input: size + template, limit: t.limit, replies: t.replies(),
	}
	if b.maxCost == nil {
		return most, nil
	}
	if len(t.tools) > 0 {
		most.input += preamble
	}
	if request.media && t.rate.Cost(simulate.Usage{Input: 1}) > 0 {
		if most.input = t.window; t.window == 0 {
			return bound{}, &simulate.Unknown{
				Cause:  fmt.Sprintf("--max-cost cannot bound what media costs with %q", t.name),
				Remedy: fmt.Sprintf("give the model a context_window under prices in %s", config.FileName),
			}
		}
	}
	switch {
	case t.kind == decisionKind:
		// An answer names each option once, as the question did.
		most.limit = most.input
	case t.kind == chatKind && t.limit == 0 && t.rate.Cost(simulate.Usage{Output: 1}) > 0:
		most.limit, most.imposed = imposedLimit, true
	}
	return most, nil
}
