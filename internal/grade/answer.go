package grade

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/text/cases"

	"routerctl/internal/price"
	"routerctl/simulate"
)

// typicalAnswerTokens is the length of an answer that nobody has seen yet.
const typicalAnswerTokens = 300

// answer is what a model replied to a request, or why that is not known.
type answer struct {
	shown  shown
	tokens *Tokens
	why    *simulate.Unknown
}

// shown is a message as a grader sees it: without reasoning and call ids, which give a model away.
type shown struct {
	Role      simulate.Role `json:"role,omitempty"`
	Text      string        `json:"text"`
	ToolCalls []shownCall   `json:"tool_calls,omitempty"`
}

type shownCall struct {
	Name      string `json:"name"`
	Arguments any    `json:"arguments"`
}

func (g *Grading) answer(ctx context.Context, request *graded, place int) (answer, error) {
	m := g.lineup.models[place]
	if place == request.author {
		recorded := request.request.Recorded
		request.calls.Recorded++
		return m.answered(&request.request, recorded.Reply.Blocks, recorded.Usage), nil
	}
	result, err := m.side.Simulator.Ask(ctx, m.name, request.request)
	if err != nil {
		return answer{}, err
	}
	for _, step := range result.Steps {
		request.calls.count(step.Provenance, m.rate)
	}
	last := result.Steps[len(result.Steps)-1]
	// A fake that has no script repeats the recording, whoever gave it.
	standsIn := last.Origin == simulate.Placeholder || last.Origin == simulate.Recorded
	switch {
	case result.Status == simulate.StatusUnknown:
		return answer{why: &simulate.Unknown{Cause: result.StatusReason, Remedy: result.Remedy}}, nil
	case standsIn && g.setup.Rehearsed(m.name):
		return m.foreseen(&request.request), nil
	case standsIn:
		return answer{why: m.unanswered(request.item)}, nil
	case result.Status != simulate.StatusOK && len(last.Reply) == 0:
		return answer{why: &simulate.Unknown{Cause: fmt.Sprintf("'%s' failed: %s", m.key(), result.StatusReason)}}, nil
	}
	// A reply that is cut off or misshapen counts too, or a model's worst answers would go unseen.
	return m.answered(&request.request, last.Reply, last.Usage), nil
}

func (m *model) answered(request *simulate.Request, reply []simulate.Block, usage *simulate.Usage) answer {
	if usage != nil {
		return answer{shown: show(reply), tokens: &Tokens{Input: usage.Input, Output: usage.Output}}
	}
	prompt := price.MessageTokens(m.side.Simulator.Prompt(m.name, request))
	input := prompt + price.InputTokens(request.Messages) + price.TextTokens(request.Tools)
	return answer{shown: show(reply), tokens: &Tokens{Input: input, Output: price.BlockTokens(reply), Estimated: true}}
}

// foreseen makes up an answer for a forecast: of a likely length, and unlike any other model's.
func (m *model) foreseen(request *simulate.Request) answer {
	tokens := typicalAnswerTokens
	if request.Recorded != nil {
		tokens = cmp.Or(price.BlockTokens(request.Recorded.Reply.Blocks), tokens)
	}
	return answer{shown: shown{Text: m.key() + strings.Repeat(" ...", tokens)}}
}

func (m *model) unanswered(request *item) *simulate.Unknown {
	why := &simulate.Unknown{
		Cause:  fmt.Sprintf("'%s' gave no answer", m.key()),
		Remedy: fmt.Sprintf("call it with --live, or script it with --reply %s=TEXT", m.name),
	}
	recorded := request.request.Recorded
	if request.author == nobody && hasWholeReply(recorded) && recorded.FinalModel == "" {
		why.Remedy += "; if the recorded answers are its own, add --recorded-by " + m.key()
	}
	return why
}

func show(blocks []simulate.Block) (s shown) {
	var text strings.Builder
	for _, block := range blocks {
		switch {
		case block.Type == simulate.TextBlock:
			text.WriteString(block.Text)
		case block.Media != nil:
			fmt.Fprintf(&text, "[%s attached]", block.Type)
		case block.Tool == nil:
		case block.Type == simulate.ToolCallBlock:
			s.ToolCalls = append(s.ToolCalls, shownCall{block.Tool.Name, argumentsIn(block.Tool.Input)})
		default:
			text.WriteString(show(block.Tool.Blocks).Text)
		}
	}
	s.Text = strings.TrimSpace(text.String())
	return s
}

// argumentsIn decodes a call's input, so that spacing and the order of keys make no difference.
func argumentsIn(input json.RawMessage) (arguments any) {
	if len(input) == 0 {
		return map[string]any{}
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	if !json.Valid(input) || decoder.Decode(&arguments) != nil {
		return string(input)
	}
	return arguments
}

// scoreExpected gives 1 to the expected text or, if the answer calls tools, to the expected calls.
func scoreExpected(given shown, expected string) float64 {
	got := given.Text
	if calls := given.ToolCalls; len(calls) > 0 {
		got, expected = jsonOf(calls), jsonOf(expectedCalls(expected))
	}
	if fold := cases.Fold(); fold.String(got) == fold.String(expected) {
		return 1
	}
	return 0
}

// expectedCalls reads one {"name", "arguments"} or a list of them. Other text holds no calls.
func expectedCalls(expected string) (calls []shownCall) {
	var written []struct {
		Name      string
		Arguments json.RawMessage
	}
	if !strings.HasPrefix(expected, "[") {
		expected = "[" + expected + "]"
	}
	if json.Unmarshal([]byte(expected), &written) != nil {
		return nil
	}
	for _, call := range written {
		calls = append(calls, shownCall{call.Name, argumentsIn(call.Arguments)})
	}
	return calls
}

// jsonOf writes strings, decoded JSON and structs of them, none of which can fail.
func jsonOf(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(text.String(), "\n")
}
