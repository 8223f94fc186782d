package builtin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"routerctl/internal/price"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// defaultOutputTokens is a typical answer's length. A router decides before it knows the real one.
const defaultOutputTokens = 256

// operational selects the candidate that costs least, in dollars or in time,
// among those whose context window fits the request.
type operational struct {
	names []string
	// windows holds 0 for a candidate whose context window is not known.
	windows []int
	cost    func(candidate, inputTokens int) float64
	// superlative and costKey name the cost in a decision.
	superlative, costKey string
}

func (o Options) newOperational(superlative, costKey string) *operational {
	e := &operational{names: o.Router.CandidateNames(), superlative: superlative, costKey: costKey}
	for _, name := range e.names {
		e.windows = append(e.windows, o.Prices.ContextWindow(o.Router.Agent, name))
	}
	return e
}

func (o Options) newCheapest(given arguments) (simulate.Executor, error) {
	args := struct {
		OutputTokens uint `json:"output_tokens"`
	}{defaultOutputTokens}
	if err := given.decode(&args); err != nil {
		return nil, err
	}
	e := o.newOperational("cheapest", "estimated_cost")
	rates := make([]*price.Rate, len(e.names))
	for i, name := range e.names {
		if rates[i] = o.Prices.Rate(o.Router.Agent, name); rates[i] == nil {
			return unknowable{Cause: "the candidate " + name + " has no price", Remedy: "pass --prices, or add it under prices in routerctl.yaml"}, nil
		}
	}
	e.cost = func(candidate, inputTokens int) float64 {
		return rates[candidate].Cost(simulate.Usage{Input: inputTokens, Output: int(min(args.OutputTokens, math.MaxInt32))})
	}
	return e, nil
}

func (o Options) newFastest(given arguments) (simulate.Executor, error) {
	var args struct {
		Recordings string             `json:"recordings"`
		LatencyMS  map[string]float64 `json:"latency_ms"`
	}
	if err := given.decode(&args); err != nil {
		return nil, err
	}
	latencies, err := o.medianLatencies(args.Recordings)
	if err := cmp.Or(err, o.checkCandidates("latency_ms", maps.Keys(args.LatencyMS))); err != nil {
		return nil, err
	}
	maps.Copy(latencies, args.LatencyMS)
	e := o.newOperational("fastest", "latency_ms")
	for _, name := range e.names {
		if _, known := latencies[name]; !known {
			return unknowable{Cause: "the candidate " + name + " has no recorded latency", Remedy: "add calls to it to recordings, or give its latency_ms"}, nil
		}
	}
	e.cost = func(candidate, _ int) float64 { return latencies[e.names[candidate]] }
	return e, nil
}

// medianLatencies reads how many milliseconds each candidate's recorded calls took.
func (o Options) medianLatencies(file string) (map[string]float64, error) {
	medians := map[string]float64{}
	if file == "" {
		return medians, nil
	}
	samples, names := map[string][]float64{}, o.Router.CandidateNames()
	err := o.eachRow(file, transcript.Options{}, func(r row) error {
		recorded := r.request.Recorded
		if recorded == nil || recorded.Latency <= 0 {
			return nil
		}
		called := []string{recorded.FinalModel}
		if recorded.FinalModel == "" {
			called = []string{recorded.RequestedModel, recorded.ProviderModel}
		}
		for _, name := range names {
			if id := o.providerModel(name); slices.Contains(called, name) || recorded.FinalModel == "" && id != "" && slices.Contains(called, id) {
				samples[name] = append(samples[name], recorded.Latency.Seconds()*1000)
			}
		}
		return nil
	})
	for name, times := range samples {
		slices.Sort(times)
		medians[name] = *rounded((times[(len(times)-1)/2] + times[len(times)/2]) / 2)
	}
	return medians, err
}

func (e *operational) Route(_ context.Context, routing *simulate.RoutingContext) (simulate.Decision, error) {
	tokens := price.InputTokens(routing.Messages)
	best, least := -1, 0.0
	for candidate, window := range e.windows {
		if cost := e.cost(candidate, tokens); (window == 0 || tokens <= window) && (best < 0 || cost < least) {
			best, least = candidate, cost
		}
	}
	metadata := map[string]any{"estimated_input_tokens": tokens}
	switch {
	case best < 0:
		return simulate.Decision{Abstain: true, Reason: "no candidate's context window fits the request", Metadata: metadata}, nil
	case e.windows[best] == 0:
		return simulate.Decision{}, &simulate.Unknown{
			Cause:  fmt.Sprintf("the context window of the candidate %s is not known", e.names[best]),
			Remedy: "pass --prices, or give its context_window under prices in routerctl.yaml",
		}
	}
	metadata[e.costKey] = least
	return simulate.Decision{Model: e.names[best], Reason: "the " + e.superlative + " candidate that fits", Metadata: metadata}, nil
}

// unknowable is an executor that lacks a fact which every decision needs.
type unknowable simulate.Unknown

func (u unknowable) Route(context.Context, *simulate.RoutingContext) (simulate.Decision, error) {
	return simulate.Decision{}, (*simulate.Unknown)(&u)
}
