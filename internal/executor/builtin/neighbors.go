package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync"

	"routerctl/simulate"
)

// Embed returns one vector for each text. It is safe for concurrent use.
type Embed func(ctx context.Context, texts []string) ([][]float32, error)

type examplesKey struct{}

// ForExamples reports whether a call of Embed is for the examples, which are
// embedded once, and so part of no request's cost. Any other is for one text.
func ForExamples(ctx context.Context) bool { return ctx.Value(examplesKey{}) != nil }

// maxExamples bounds the search, which compares a request with every example:
// at this size, some tens of milliseconds and some hundreds of megabytes.
const maxExamples = 100_000

// index finds the examples that are most like a text. It embeds them at the first search.
type index struct {
	embed Embed
	texts []string

	mu      sync.Mutex
	vectors [][]float32
	err     error
}

type neighbor struct {
	example    int
	similarity float64
}

// neighborArgs are the arguments that the two embedding executors share.
type neighborArgs struct {
	EmbeddingModel string `json:"embedding_model"`
	ExamplesFile   string `json:"examples_file"`
	TextField      string `json:"text_field"`
	Neighbors      uint   `json:"neighbors"`
}

func (o Options) newIndex(args neighborArgs) (*index, error) {
	if args.EmbeddingModel == "" {
		return nil, errors.New("the argument embedding_model is missing: name an entry under endpoints in routerctl.yaml")
	}
	embed, err := o.Embedder(args.EmbeddingModel)
	return &index{embed: embed}, err
}

func (x *index) add(text string) error {
	if x.texts = append(x.texts, text); len(x.texts) > maxExamples {
		return fmt.Errorf("there are more than %d examples", maxExamples)
	}
	return nil
}

// nearest returns the k examples with the highest cosine similarity to text,
// best first, and earlier ones first among equals.
func (x *index) nearest(ctx context.Context, text string, k int, skipSameText bool) ([]neighbor, error) {
	examples, err := x.examples(ctx)
	if err != nil {
		return nil, err
	}
	embedded, err := x.unitVectors(ctx, []string{text}, len(examples[0]))
	if err != nil {
		return nil, err
	}
	best := make([]neighbor, 0, min(k, len(examples))+1)
	for i, example := range examples {
		similarity := dot(embedded[0], example)
		if len(best) == k && similarity <= best[k-1].similarity || skipSameText && x.texts[i] == text {
			continue
		}
		at := sort.Search(len(best), func(j int) bool { return best[j].similarity < similarity })
		best = slices.Insert(best, at, neighbor{i, similarity})
		best = best[:min(k, len(best))]
	}
	return best, nil
}

func (x *index) examples(ctx context.Context) ([][]float32, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.vectors == nil && x.err == nil {
		vectors, err := x.unitVectors(context.WithValue(ctx, examplesKey{}, true), x.texts, 0)
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		x.vectors, x.err = vectors, err
	}
	return x.vectors, x.err
}

// unitVectors embeds texts. The job's own call might not fail, so a failure
// is not the request's, and is unknown. A size of 0 takes the first vector's.
func (x *index) unitVectors(ctx context.Context, texts []string, size int) ([][]float32, error) {
	vectors, err := x.embed(ctx, texts)
	var unknown *simulate.Unknown
	if ctx.Err() != nil || errors.As(err, &unknown) {
		return nil, cmp.Or(ctx.Err(), err)
	}
	if err == nil && len(vectors) != len(texts) {
		err = fmt.Errorf("it gave %d vectors for %d texts", len(vectors), len(texts))
	}
	units := make([][]float32, len(vectors))
	for i := 0; err == nil && i < len(vectors); i++ {
		size = cmp.Or(size, len(vectors[i]))
		units[i], err = unit(vectors[i], size)
	}
	if err != nil {
		return nil, &simulate.Unknown{Cause: "the embedding model failed: " + err.Error(), Remedy: "check its endpoint in routerctl.yaml"}
	}
	return units, nil
}

func unit(vector []float32, size int) ([]float32, error) {
	length := math.Sqrt(dot(vector, vector))
	if len(vector) != size {
		return nil, fmt.Errorf("it gave vectors of %d and of %d numbers", size, len(vector))
	} else if !(length > 0) || math.IsInf(length, 0) {
		return nil, errors.New("it gave a vector that has no direction")
	}
	scaled := make([]float32, size)
	for i, value := range vector {
		scaled[i] = value / float32(length)
	}
	return scaled, nil
}

// dot keeps four sums, so that the additions do not wait for one another.
func dot(a, b []float32) float64 {
	var s0, s1, s2, s3 float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		s0 += a[0] * b[0]
		s1 += a[1] * b[1]
		s2 += a[2] * b[2]
		s3 += a[3] * b[3]
	}
	for i := range a {
		s0 += a[i] * b[i]
	}
	return float64(s0 + s1 + s2 + s3)
}
