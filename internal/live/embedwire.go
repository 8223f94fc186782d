package live

import (
	"maps"
	"slices"

	"routerctl/simulate"
)

// batchSize is the most texts in one request.
func (t *target) batchSize() int {
	switch t.protocol {
	case bedrock:
		return 1
	case dashScope:
		return 10
	}
	return batchTexts
}

// embeddingBody writes a request for a list of texts or, to be hashed, for one.
func (t *target) embeddingBody(input any) object {
	body := maps.Clone(t.params)
	switch t.protocol {
	case bedrock:
		body["inputText"] = input
		if texts, isList := input.([]string); isList {
			body["inputText"] = texts[0]
		}
	case dashScope:
		body["input"] = object{"texts": input}
	default:
		body["input"] = input
	}
	return body
}

// placedVector is a vector with the place of its text, under OpenAI's name or DashScope's.
type placedVector struct {
	Index     int
	TextIndex int `json:"text_index"`
	Embedding []float32
}

func inPlace(placed []placedVector) [][]float32 {
	vectors := make([][]float32, len(placed))
	for _, item := range placed {
		if place := item.Index + item.TextIndex; place >= 0 && place < len(vectors) {
			vectors[place] = item.Embedding
		}
	}
	return vectors
}

// embeddingReply has the fields of every protocol's reply.
type embeddingReply struct {
	Data   []placedVector
	Output struct{ Embeddings []placedVector }
	Usage  struct {
		Prompt *int `json:"prompt_tokens"`
		Total  *int `json:"total_tokens"`
	}
	Embeddings  [][]float32
	OllamaInput *int `json:"prompt_eval_count"`
	Embedding   []float32
	TitanInput  *int `json:"inputTextTokenCount"`
}

func (r *embeddingReply) read() (vectors [][]float32, tokens *int) {
	switch {
	case r.Data != nil:
		return inPlace(r.Data), r.Usage.Prompt
	case r.Output.Embeddings != nil:
		return inPlace(r.Output.Embeddings), r.Usage.Total
	case r.Embedding != nil:
		return [][]float32{r.Embedding}, r.TitanInput
	}
	return r.Embeddings, r.OllamaInput
}

func parseEmbeddings(body []byte, want int) ([][]float32, *simulate.Usage, error) {
	var reply embeddingReply
	if err := decode(body, &reply); err != nil {
		return nil, nil, err
	}
	vectors, tokens := reply.read()
	usage := usageOf(tokens, new(0), simulate.Usage{})
	uneven := func(vector []float32) bool { return len(vector) == 0 || len(vector) != len(vectors[0]) }
	if len(vectors) != want || slices.ContainsFunc(vectors, uneven) {
		return nil, usage, malformed("not one embedding of the same size for each text")
	}
	return vectors, usage, nil
}
