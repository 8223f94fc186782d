package fake

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"routerctl/simulate"
)

// Script says how one model behaves. The first of Cases that matches applies,
// and the Script's own Response supplies whatever that case leaves out.
type Script struct {
	Response `yaml:",inline"`
	Cases    []Case `yaml:"cases"`
}

// Case is a Response for the calls whose text matches.
type Case struct {
	// Match is a Java pattern, searched for without regard to ASCII case: in the
	// last user message for a candidate, and in the whole conversation as they
	// are sent it for a judge or a decision model.
	Match    string `yaml:"match"`
	Response `yaml:",inline"`
}

// Response is what a call returns.
type Response struct {
	// Reply is a chat model's text. For a decision model it is a candidate's
	// name, perhaps with ":0.7" for its probability, or a signal's probability alone.
	Reply        *string    `yaml:"reply"`
	ToolCalls    []ToolCall `yaml:"tool_calls"`
	FinishReason string     `yaml:"finish_reason"`
	// Probabilities and Confidence complete a decision model's choice.
	Probabilities map[string]float64 `yaml:"probabilities"`
	Confidence    *float64           `yaml:"confidence"`
	// Refusal makes a decision model refuse, for this reason.
	Refusal *string       `yaml:"refusal"`
	Tokens  *Tokens       `yaml:"tokens"`
	Latency time.Duration `yaml:"latency"`
	Fail    *Failure      `yaml:"fail"`
}

// ToolCall is a call that a reply asks for.
type ToolCall struct {
	Name  string         `yaml:"name"`
	Input map[string]any `yaml:"input"`
}

// Tokens are the counts that a reply reports.
type Tokens struct {
	Input  int `yaml:"input"`
	Output int `yaml:"output"`
}

// over fills in what the response leaves out from base.
func (r Response) over(base *Response) Response {
	if !r.hasContent() {
		r.Reply, r.ToolCalls, r.Probabilities, r.Refusal = base.Reply, base.ToolCalls, base.Probabilities, base.Refusal
	}
	r.FinishReason = cmp.Or(r.FinishReason, base.FinishReason)
	r.Confidence = cmp.Or(r.Confidence, base.Confidence)
	r.Tokens = cmp.Or(r.Tokens, base.Tokens)
	r.Latency = cmp.Or(r.Latency, base.Latency)
	r.Fail = cmp.Or(r.Fail, base.Fail)
	return r
}

func (r *Response) hasContent() bool {
	return r.Reply != nil || r.ToolCalls != nil || r.Probabilities != nil || r.Refusal != nil
}

// annotate lays the scripted counts and latency over what is known of a call.
func (r *Response) annotate(provenance *simulate.Provenance) {
	if r.Tokens != nil {
		provenance.Usage = &simulate.Usage{Input: r.Tokens.Input, Output: r.Tokens.Output}
		provenance.ScriptedUsage = true
	}
	provenance.Latency = cmp.Or(r.Latency, provenance.Latency)
}

func (r *Response) blocks() (blocks []simulate.Block, err error) {
	if r.Reply != nil {
		blocks = simulate.NewMessage(simulate.Assistant, *r.Reply).Blocks
	}
	for i, call := range r.ToolCalls {
		use := &simulate.ToolUse{CallID: "call_" + strconv.Itoa(i+1), Name: call.Name}
		if call.Input != nil {
			if use.Input, err = json.Marshal(call.Input); err != nil {
				return nil, fmt.Errorf("the input of the tool call %q is not JSON: %w", call.Name, err)
			}
		}
		blocks = append(blocks, simulate.Block{Type: simulate.ToolCallBlock, Tool: use})
	}
	return blocks, nil
}

// answer reads the response as a decision model's answer to a choice or a predicate.
func (r *Response) answer(choice bool) (simulate.Answer, error) {
	if r.Refusal != nil {
		return simulate.Answer{Type: simulate.Refusal, Why: *r.Refusal}, nil
	}
	reply := strings.TrimSpace(*cmp.Or(r.Reply, new("")))
	if !choice {
		var probability Share
		if probability.UnmarshalText([]byte(reply)) != nil {
			return simulate.Answer{}, fmt.Errorf("a quality signal replies with a probability such as 0.9, not %q", reply)
		}
		return simulate.Answer{Type: simulate.Predicate, Probability: float64(probability)}, nil
	}
	answer := simulate.Answer{Type: simulate.Choice, Choice: reply, Probabilities: r.Probabilities, Confidence: r.Confidence}
	if reply == "" {
		for name, probability := range r.Probabilities {
			if best := r.Probabilities[answer.Choice]; answer.Choice == "" || probability > best || probability == best && name < answer.Choice {
				answer.Choice = name
			}
		}
	}
	if r.Probabilities == nil {
		probability := Share(1)
		if colon := strings.LastIndexByte(reply, ':'); colon >= 0 && probability.UnmarshalText([]byte(reply[colon+1:])) == nil {
			answer.Choice = reply[:colon]
		}
		answer.Probabilities = map[string]float64{answer.Choice: float64(probability)}
	}
	if answer.Choice == "" {
		return answer, errors.New("a decision model replies with a candidate's name, such as pro or pro:0.7")
	}
	return answer, nil
}
