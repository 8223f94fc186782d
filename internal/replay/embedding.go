package replay

import (
	"context"

	"routerctl/internal/price"
	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// Embedding is a call that an executor made to decide a request. Flink sees
// no such call, so it is no step of a result, but the job pays and waits for it.
type Embedding struct {
	Model, Text string
	// Rate is nil for an unpriced model.
	Rate *price.Rate
	From simulate.Provenance
}

type embeddingsKey struct{}

// NoteEmbedding charges a call to the request that a replay routes under ctx, if there is one.
func NoteEmbedding(ctx context.Context, call Embedding) {
	if calls, routing := ctx.Value(embeddingsKey{}).(*[]Embedding); routing {
		*calls = append(*calls, call)
	}
}

// watchEmbeddings returns a context under which NoteEmbedding fills the list.
func watchEmbeddings(ctx context.Context) (context.Context, *[]Embedding) {
	calls := new([]Embedding)
	return context.WithValue(ctx, embeddingsKey{}, calls), calls
}

// appendEmbeddings adds a decision's embedding calls, and their time.
func appendEmbeddings(calls []runfile.Call, embeddings []Embedding, d *runfile.Decision) []runfile.Call {
	for _, embedding := range embeddings {
		// A journal keeps no counts for a vector, and a second run must cost what the first did.
		tokens := runfile.Tokens{Input: price.TextTokens(embedding.Text), Basis: runfile.TokensEstimated}
		call := runfile.Call{
			Model: embedding.Model, Purpose: runfile.ForEmbedding, Attempt: 1, Via: runfile.ViaJournal,
			LatencyMS: milliseconds(embedding.From.Latency), Tokens: tokens, Cost: costOf(embedding.Rate, tokens),
		}
		if embedding.From.Origin == simulate.Live {
			call.Via = runfile.ViaLive
		}
		d.DecisionMS += call.LatencyMS
		calls = append(calls, call)
	}
	return calls
}
