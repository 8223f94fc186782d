package live

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"routerctl/internal/journal"
	"routerctl/internal/price"
	"routerctl/simulate"
)

// The length that a forecast takes a reply to have, unless the transcript recorded one.
const (
	verdictTokens = 12
	answerTokens  = 300
)

// Forecast is what a run is expected to spend.
type Forecast struct {
	Models []Expected
	// Stored counts the results that the journal holds already.
	Stored int
	// Guessed: verdicts are still to come, so the candidates that answer are a guess.
	// That matters if some of the calls are for Answers.
	Guessed, Answers bool
}

// Expected is the forecast for one model.
type Expected struct {
	Model, Host string
	Calls       int
	Usage       simulate.Usage
	// Dollars counts only if the model is Priced.
	Dollars float64
	Priced  bool
}

// tally counts the calls of a rehearsal.
type tally struct {
	mu       sync.Mutex
	forecast Forecast
	models   map[string]*Expected
	// planned holds the calls counted so far, which a journal would answer from then on.
	planned map[journal.Key]struct{}
}

// Rehearsal returns a session like s that calls nothing, and counts each call for its Forecast.
func (s *Session) Rehearsal() *Session {
	rehearsal := New(s.options)
	rehearsal.tally = &tally{models: map[string]*Expected{}, planned: map[journal.Key]struct{}{}}
	return rehearsal
}

// Forecast returns what a rehearsal has counted.
func (s *Session) Forecast() Forecast {
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	forecast := s.tally.forecast
	for _, name := range slices.Sorted(maps.Keys(s.tally.models)) {
		forecast.Models = append(forecast.Models, *s.tally.models[name])
	}
	return forecast
}

func (f *tally) addStored() {
	if f != nil {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.forecast.Stored++
	}
}

// plan reports whether a call would be made, and not answered by an equal one before it.
func (s *Session) plan(key journal.Key) bool {
	if s.options.Journal == nil {
		return true
	}
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	_, repeated := s.tally.planned[key]
	s.tally.planned[key] = struct{}{}
	return !repeated
}

func (f *tally) add(t *target, usage simulate.Usage, purpose simulate.Purpose) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forecast.Guessed = f.forecast.Guessed || decides(purpose)
	f.forecast.Answers = f.forecast.Answers || purpose == simulate.ForAnswer
	expected := cmp.Or(f.models[t.name], &Expected{Model: t.name, Host: t.url.Host, Priced: true})
	f.models[t.name] = expected
	expected.Calls++
	expected.Usage.Input += usage.Input
	expected.Usage.Output += usage.Output
	if expected.Priced = expected.Priced && t.rate != nil; expected.Priced {
		expected.Dollars += t.rate.Cost(usage)
	}
}

// rehearse counts a call, and makes up its result. Verdicts spread evenly
// over the candidates, by the call's hash, and every answer is accepted.
func (m *Models) rehearse(t *target, call *simulate.Call, key journal.Key) journal.Result {
	s := m.session
	if fault := t.fault.Load(); fault != nil {
		return journal.Result{Err: fault}
	}
	if s.plan(key) {
		s.tally.add(t, t.estimate(call), call.Purpose)
	}
	reply, answer := "{}", &simulate.Answer{Type: simulate.Refusal}
	if decides(call.Purpose) && len(m.candidates) > 0 {
		reply = m.candidates[crc32.ChecksumIEEE([]byte(key.Hash))%uint32(len(m.candidates))]
		answer = &simulate.Answer{Type: simulate.Choice, Choice: reply, Probabilities: map[string]float64{reply: 1}}
	}
	return journal.Result{
		Provenance: simulate.Provenance{Origin: simulate.Placeholder},
		Reply:      &simulate.Reply{Blocks: []simulate.Block{textBlock(reply)}, FinishReason: "stop"},
		Answer:     answer,
	}
}

func decides(purpose simulate.Purpose) bool {
	return purpose == simulate.ForJudge || purpose == simulate.ForDecision
}

// rehearseBatch counts the call that would embed the texts that have no vector yet,
// and makes one up for each. Stored vectors stay, so that a second run is foreseen exactly.
func (e *Embedder) rehearseBatch(texts []string, keys []journal.Key, vectors [][]float32) ([][]float32, error) {
	s, t := e.session, e.target
	e.rehearsedSize.CompareAndSwap(0, int64(max(1, len(slices.MaxFunc(vectors, func(a, b []float32) int { return len(a) - len(b) })))))
	madeUp := slices.Repeat([]float32{1}, int(e.rehearsedSize.Load()))
	var usage simulate.Usage
	for i, vector := range vectors {
		if vector != nil {
			s.tally.addStored()
		} else if fault := t.fault.Load(); fault != nil {
			return nil, fault
		} else if s.plan(keys[i]) {
			usage.Input += price.TextTokens(texts[i])
		}
		if len(vector) != len(madeUp) {
			vectors[i] = madeUp
		}
	}
	if usage.Input > 0 {
		s.tally.add(t, usage, simulate.ForDecision)
	}
	return vectors, nil
}

// promptTokens estimates a call's input, without its tools.
func promptTokens(call *simulate.Call) int {
	tokens := price.InputTokens(call.Messages)
	if question := call.Question; question != nil {
		tokens += price.TextTokens(question.Instructions) + price.TextTokens(question.Input)
		for _, option := range question.Options {
			tokens += price.TextTokens(option.Value) + price.TextTokens(option.Description)
		}
	}
	return tokens
}

func (t *target) estimate(call *simulate.Call) simulate.Usage {
	usage := simulate.Usage{Input: promptTokens(call), Output: verdictTokens}
	for _, tool := range t.tools {
		usage.Input += price.TextTokens(tool.name + tool.description + string(tool.schema))
	}
	if call.Purpose == simulate.ForAnswer {
		usage.Output = answerTokens
		if call.Request != nil && call.Request.Recorded != nil {
			recorded := call.Request.Recorded
			usage.Output = cmp.Or(price.BlockTokens(recorded.Reply.Blocks), usage.Output)
			if recorded.Usage != nil {
				usage.Output = recorded.Usage.Output
			}
		}
	}
	if t.limit > 0 {
		usage.Output = min(usage.Output, t.limit)
	}
	return usage
}
