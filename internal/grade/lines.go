package grade

import (
	"encoding/json"
	"iter"
	"math"
	"strconv"

	"routerctl/simulate"
)

// Line is a graded request. A transcript reads it as that one request.
type Line struct {
	ID           string `json:"id"`
	Conversation string `json:"conversation"`
	// Continues says that an earlier line is of the same conversation.
	Continues  bool                `json:"continues,omitzero"`
	Messages   []message           `json:"messages"`
	PromptArgs map[string]any      `json:"prompt_args"`
	Scores     map[string]*float64 `json:"scores"`
	Tokens     map[string]*Tokens  `json:"tokens"`
	// Weight is how many requests this one stands for.
	Weight float64 `json:"weight"`
	// Sample is "moved" or "thinned" where the lines' plain mean is not that of all traffic.
	Sample string `json:"sample,omitempty"`
	// MovedShare is the part of all traffic that moves, where Sample is "moved".
	MovedShare float64 `json:"moved_share,omitzero"`
	// Grader and Reference are set where the scores are model-labelled.
	Grader    string `json:"grader,omitempty"`
	Reference string `json:"reference,omitempty"`
}

// Tokens are those of a model's first call for a request.
type Tokens struct {
	Input     int  `json:"input"`
	Output    int  `json:"output"`
	Estimated bool `json:"estimated,omitzero"`
}

type message struct {
	Role simulate.Role `json:"role"`
	// Content is a string, or a list of parts.
	Content any `json:"content"`
}

type part struct {
	Type      simulate.BlockType `json:"type"`
	Text      *string            `json:"text,omitzero"`
	CallID    string             `json:"call_id,omitempty"`
	Name      string             `json:"name,omitempty"`
	Input     any                `json:"input,omitzero"`
	Content   any                `json:"content,omitzero"`
	IsError   bool               `json:"is_error,omitzero"`
	MediaType string             `json:"media_type,omitempty"`
	URL       string             `json:"url,omitempty"`
	Data      string             `json:"data,omitempty"`
}

// Lines yields the graded requests in input order.
func (r *Report) Lines() iter.Seq[*Line] {
	return func(yield func(*Line) bool) {
		ids, conversations := names{}, names{}
		named := map[string]string{}
		for _, result := range r.results {
			line := r.line(result)
			_, line.Continues = named[result.conversation]
			if !line.Continues {
				named[result.conversation] = conversations.unique(result.request.Conversation)
			}
			line.ID, line.Conversation = ids.unique(result.id), named[result.conversation]
			if !yield(line) {
				return
			}
		}
	}
}

// names counts the uses of each name.
type names map[string]int

// unique returns a name, with a number after it if it has been used.
func (n names) unique(name string) string {
	free := name
	for n[free] > 0 {
		n[name]++
		free = name + "~" + strconv.Itoa(n[name])
	}
	n[free]++
	return free
}

func (r *Report) line(result *graded) *Line {
	line := &Line{
		PromptArgs: promptArgs(&result.request),
		Scores:     map[string]*float64{},
		Tokens:     map[string]*Tokens{},
		Weight:     math.Round(result.weight*1e4) / 1e4,
	}
	switch {
	case r.Against:
		line.Sample = "moved"
		line.MovedShare = r.movedShare()
	case r.Thinned:
		line.Sample = "thinned"
	}
	if r.Grader != "" {
		line.Grader, line.Reference = r.Grader, r.Reference
	}
	for _, sent := range result.request.Messages {
		line.Messages = append(line.Messages, message{Role: sent.Role, Content: contentOf(sent.Blocks)})
	}
	for place, m := range r.models {
		for _, key := range m.keys {
			line.Scores[key] = result.marks[place].score
			if tokens := result.answers[place].tokens; tokens != nil {
				line.Tokens[key] = tokens
			}
		}
	}
	return line
}

func promptArgs(request *simulate.Request) map[string]any {
	arguments := map[string]any{}
	for name, value := range request.PromptArgs {
		if raw, isRaw := value.(json.RawMessage); isRaw {
			value = jsonOrText(raw)
		}
		arguments[name] = value
	}
	return arguments
}

func jsonOrText(raw json.RawMessage) any {
	if json.Valid(raw) {
		return raw
	}
	return string(raw)
}

func contentOf(blocks []simulate.Block) any {
	if len(blocks) == 0 || len(blocks) == 1 && blocks[0].Type == simulate.TextBlock {
		return simulate.Message{Blocks: blocks}.Text()
	}
	parts := make([]part, len(blocks))
	for i, block := range blocks {
		p := &parts[i]
		p.Type = block.Type
		switch {
		case block.Media != nil:
			p.MediaType = block.Media.MediaType
			p.URL, p.Data = block.Media.URL, block.Media.Data
		case block.Tool == nil:
			p.Text = &block.Text
		case block.Type == simulate.ToolResultBlock:
			p.CallID, p.IsError = block.Tool.CallID, block.Tool.IsError
			p.Content = contentOf(block.Tool.Blocks)
		default:
			p.CallID, p.Name = block.Tool.CallID, block.Tool.Name
			if len(block.Tool.Input) > 0 {
				p.Input = jsonOrText(block.Tool.Input)
			}
		}
	}
	return parts
}
