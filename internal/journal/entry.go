package journal

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"time"

	"routerctl/simulate"
)

// Version is the format_version of the lines that this release writes.
const Version = 1

// Key names a call: Flink's durable id, and a hash of all that the model is sent.
type Key struct {
	ID   string `json:"id"`
	Hash string `json:"hash"`
}

// Entry is one line of a journal. It holds one of Reply, Answer, Embedding and
// Error. The stored types are the journal's own, so that a change elsewhere
// cannot change the format.
type Entry struct {
	Version int `json:"format_version"`
	Key
	// Attempt is Flink's attempt, from 1.
	Attempt int `json:"attempt"`
	// Model is the model's name in the plan.
	Model string `json:"model"`
	// LiveModels lists the models that were live in the run. Empty means all.
	LiveModels []string `json:"live_models,omitempty"`
	LatencyMS  float64  `json:"latency_ms"`
	Usage      *usage   `json:"usage,omitempty"`
	Reply      *reply   `json:"reply,omitempty"`
	Answer     *answer  `json:"answer,omitempty"`
	// Embedding holds little-endian 32-bit floats, which JSON writes as base64.
	Embedding []byte `json:"embedding,omitempty"`
	// Error is a failure that the same call would meet again.
	Error string `json:"error,omitempty"`
}

type usage struct {
	Input       int `json:"input_tokens"`
	Output      int `json:"output_tokens"`
	CachedInput int `json:"cached_input_tokens,omitempty"`
	CacheWrite  int `json:"cache_write_tokens,omitempty"`
	// The first release neither writes nor reads these two.
	CacheWriteHour int `json:"cache_write_hour_tokens,omitempty"`
	Reasoning      int `json:"reasoning_tokens,omitempty"`
}

type reply struct {
	Blocks       []block `json:"blocks"`
	FinishReason string  `json:"finish_reason,omitempty"`
}

type block struct {
	Type   simulate.BlockType `json:"type"`
	Text   string             `json:"text,omitempty"`
	CallID string             `json:"call_id,omitempty"`
	Name   string             `json:"name,omitempty"`
	Input  json.RawMessage    `json:"input,omitempty"`
}

type answer struct {
	Type          simulate.AnswerType `json:"type"`
	Choice        string              `json:"choice,omitempty"`
	Probabilities map[string]float64  `json:"probabilities,omitempty"`
	Confidence    *float64            `json:"confidence,omitempty"`
	Probability   float64             `json:"probability,omitempty"`
	Why           string              `json:"why,omitempty"`
}

// Result is what a call gave. One of Reply, Answer, Embedding and Err is set,
// and the Provenance within a Reply or an Answer is not used.
type Result struct {
	simulate.Provenance
	Reply     *simulate.Reply
	Answer    *simulate.Answer
	Embedding []float32
	Err       error
}

// With returns the entry holding that result.
func (e Entry) With(result Result) Entry {
	e.LatencyMS = float64(result.Latency.Microseconds()) / 1000
	if u := result.Usage; u != nil {
		e.Usage = &usage{u.Input, u.Output, u.CachedInput, u.CacheWrite, u.CacheWriteHour, u.Reasoning}
	}
	switch {
	case result.Err != nil:
		e.Error = result.Err.Error()
	case result.Reply != nil:
		e.Reply = &reply{Blocks: []block{}, FinishReason: result.Reply.FinishReason}
		for _, b := range result.Reply.Blocks {
			stored := block{Type: b.Type, Text: b.Text}
			if b.Tool != nil {
				stored.CallID, stored.Name, stored.Input = b.Tool.CallID, b.Tool.Name, b.Tool.Input
			}
			e.Reply.Blocks = append(e.Reply.Blocks, stored)
		}
	case result.Answer != nil:
		a := result.Answer
		e.Answer = &answer{a.Type, a.Choice, a.Probabilities, a.Confidence, a.Probability, a.Why}
	}
	for _, value := range result.Embedding {
		e.Embedding = binary.LittleEndian.AppendUint32(e.Embedding, math.Float32bits(value))
	}
	return e
}

func (e *Entry) result() Result {
	result := Result{Provenance: simulate.Provenance{
		Origin:  simulate.Journal,
		Latency: time.Duration(math.Round(e.LatencyMS*1000)) * time.Microsecond,
	}}
	if u := e.Usage; u != nil {
		result.Usage = &simulate.Usage{
			Input: u.Input, Output: u.Output, CachedInput: u.CachedInput, CacheWrite: u.CacheWrite,
			CacheWriteHour: u.CacheWriteHour, Reasoning: u.Reasoning,
		}
	}
	switch {
	case e.Error != "":
		result.Err = errors.New(e.Error)
	case e.Reply != nil:
		result.Reply = &simulate.Reply{FinishReason: e.Reply.FinishReason}
		for _, stored := range e.Reply.Blocks {
			b := simulate.Block{Type: stored.Type, Text: stored.Text}
			switch stored.Type {
			case simulate.ToolCallBlock:
				b.Tool = &simulate.ToolUse{CallID: stored.CallID, Name: stored.Name, Input: stored.Input}
			case simulate.TextBlock, simulate.ReasoningBlock:
			default:
				continue
			}
			result.Reply.Blocks = append(result.Reply.Blocks, b)
		}
	case e.Answer != nil:
		a := e.Answer
		result.Answer = &simulate.Answer{
			Type: a.Type, Choice: a.Choice, Probabilities: a.Probabilities,
			Confidence: a.Confidence, Probability: a.Probability, Why: a.Why,
		}
	}
	for rest := e.Embedding; len(rest) >= 4; rest = rest[4:] {
		result.Embedding = append(result.Embedding, math.Float32frombits(binary.LittleEndian.Uint32(rest)))
	}
	return result
}

// complete reports whether a decoded line is an entry and not some other JSON.
func (e *Entry) complete() bool {
	return e.Version == Version && e.ID != "" && e.Hash != "" &&
		(e.Reply != nil || e.Answer != nil || len(e.Embedding) > 0 || e.Error != "")
}
