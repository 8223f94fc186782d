package session

import (
	"context"

	"routerctl/internal/executor/builtin"
	"routerctl/internal/live"
	"routerctl/internal/replay"
)

// metered embeds texts, and charges the text of a request to that request.
func metered(embedder *live.Embedder, model string) builtin.Embed {
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		if builtin.ForExamples(ctx) {
			return embedder.Embed(ctx, texts)
		}
		vector, from, err := embedder.EmbedOne(ctx, texts[0])
		if err != nil {
			return nil, err
		}
		replay.NoteEmbedding(ctx, replay.Embedding{Model: model, Text: texts[0], Rate: embedder.Rate(), From: from})
		return [][]float32{vector}, nil
	}
}
