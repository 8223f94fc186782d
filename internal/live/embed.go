package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"routerctl/internal/journal"
	"routerctl/internal/price"
	"routerctl/plan"
	"routerctl/simulate"
)

// A batch stays far below OpenAI's 2,048 inputs and 300,000 tokens, and within a small server's time-out.
const (
	batchTexts = 64
	batchBytes = 200_000
)

// Embedder turns texts into vectors with one embedding model. It is safe for concurrent use.
type Embedder struct {
	session *Session
	target  *target
	// rehearsedSize is the size of every vector in a rehearsal, once the first is known.
	rehearsedSize atomic.Int64
}

// Embedded is what a session did with one embedding model. It includes the examples, which no request pays for.
type Embedded struct {
	Model string
	// Sent and Stored count texts: those that went in the Calls, and those that the journal held.
	Calls, Sent, Stored int
	// Dollars counts only if every call was Priced.
	Dollars float64
	Priced  bool
}

// Embedded returns an account of each embedding model that was used, by name.
func (s *Session) Embedded() (all []Embedded) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(s.embedded)) {
		all = append(all, s.embedded[name])
	}
	return all
}

// account adds a batch, of which the journal held some texts, and a call with that usage was sent the others.
func (e *Embedder) account(stored, sent int, usage *simulate.Usage) {
	s, t := e.session, e.target
	s.mu.Lock()
	defer s.mu.Unlock()
	sum := cmp.Or(s.embedded[t.name], Embedded{Model: t.name, Priced: true})
	sum.Stored, sum.Sent = sum.Stored+stored, sum.Sent+sent
	if sent > 0 {
		sum.Calls++
		if sum.Priced = sum.Priced && t.rate != nil && usage != nil; sum.Priced {
			sum.Dollars += t.rate.Cost(*usage)
		}
	}
	s.embedded[t.name] = sum
}

// Embedder prepares an embedding model that the agent declares, or that
// routerctl.yaml names under endpoints. The agent may be nil.
func (s *Session) Embedder(agent *plan.Agent, name string) (*Embedder, error) {
	t, err := s.resolve(nil, agent, embeddingKind, name)
	if err != nil || s.isLive(name) {
		if err := s.ready(t, err); err != nil {
			return nil, err
		}
	}
	return &Embedder{session: s, target: t}, nil
}

// Embed returns a vector for each text, which must not be empty. The journal
// holds each text by itself, so only new texts are sent. An error is a
// *simulate.Unknown if a text is neither stored nor may be sent.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	if slices.Contains(texts, "") {
		return nil, errEmptyText
	}
	var batches [][]string
	size, places := 0, make(map[string][2]int, len(texts))
	for _, text := range texts {
		if _, repeated := places[text]; repeated {
			continue
		}
		if last := len(batches) - 1; last < 0 || len(batches[last]) == e.target.batchSize() || size+len(text) > batchBytes {
			batches, size = append(batches, nil), 0
		}
		last := len(batches) - 1
		places[text] = [2]int{last, len(batches[last])}
		batches[last], size = append(batches[last], text), size+len(text)
	}
	// After a failure no batch is started, but those in flight are paid for, and so finish.
	group, healthy := errgroup.WithContext(ctx)
	group.SetLimit(e.session.options.Jobs)
	results := make([][][]float32, len(batches))
	for i, batch := range batches {
		group.Go(func() (err error) {
			if err = healthy.Err(); err == nil {
				results[i], err = e.embedBatch(ctx, batch, new(simulate.Provenance))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = results[places[text][0]][places[text][1]]
		if len(vectors[i]) == 0 || len(vectors[i]) != len(vectors[0]) {
			return nil, fmt.Errorf("the embeddings of %q differ in size", e.target.name)
		}
	}
	return vectors, nil
}

// EmbedOne is Embed for one text. It also says where the vector came from, and how long its call took.
func (e *Embedder) EmbedOne(ctx context.Context, text string) (vector []float32, from simulate.Provenance, err error) {
	if text == "" {
		return nil, from, errEmptyText
	}
	vectors, err := e.embedBatch(ctx, []string{text}, &from)
	if err != nil {
		return nil, from, err
	}
	return vectors[0], from, nil
}

// Rate returns the model's price, or nil.
func (e *Embedder) Rate() *price.Rate { return e.target.rate }

var errEmptyText = errors.New("an empty text has no embedding")

// embedBatch sets from to the provenance of its call or, without one, of the last stored text.
func (e *Embedder) embedBatch(ctx context.Context, texts []string, from *simulate.Provenance) ([][]float32, error) {
	s, t := e.session, e.target
	keys := make([]journal.Key, len(texts))
	for i, text := range texts {
		var err error
		if keys[i], err = t.keyOf("embed:"+t.name, t.embeddingBody(text)); err != nil {
			return nil, err
		}
	}
	if s.isLive(t.name) && s.tally == nil && !s.holdsAll(keys) {
		release, err := s.claim(ctx, keys...)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	vectors := make([][]float32, len(texts))
	var missing []int
	var input []string
	for i, key := range keys {
		stored, found := s.find(key, 1)
		*from = simulate.Provenance{Origin: simulate.Journal, Latency: stored.Latency}
		if vectors[i] = stored.Embedding; stored.Err != nil {
			return nil, stored.Err
		} else if !found {
			missing, input = append(missing, i), append(input, texts[i])
		}
	}
	switch {
	case len(missing) > 0 && !s.isLive(t.name):
		return nil, s.missing(t.name)
	case s.tally != nil && s.isLive(t.name):
		return e.rehearseBatch(texts, keys, vectors)
	case len(missing) == 0:
		e.account(len(texts), 0, nil)
		return vectors, nil
	}
	var made [][]float32
	sent := &request{target: t, body: t.embeddingBody(input)}
	for _, text := range input {
		sent.tokens += price.TextTokens(text)
	}
	sent.parse = func(body []byte) (result journal.Result) {
		made, result.Usage, result.Err = parseEmbeddings(body, len(input))
		return result
	}
	result := s.send(ctx, sent)
	*from = result.Provenance
	if result.Origin == simulate.Live {
		e.account(len(texts)-len(missing), len(missing), result.Usage)
	}
	if result.Err != nil {
		return nil, result.Err
	}
	entries := make([]journal.Entry, len(missing))
	for n, i := range missing {
		vectors[i] = made[n]
		entries[n] = s.entry(t, keys[i], 1, journal.Result{Provenance: simulate.Provenance{Latency: result.Latency}, Embedding: made[n]})
	}
	s.store(entries...)
	return vectors, nil
}

func (s *Session) holdsAll(keys []journal.Key) bool {
	return !slices.ContainsFunc(keys, func(key journal.Key) bool {
		_, found := s.find(key, 1)
		return !found
	})
}
