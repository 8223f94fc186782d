package simulate

import (
	"encoding/json"
	"strings"
	"time"
)

// Request is one chat request addressed to a router.
type Request struct {
	ID string
	// Turn counts the user turns of a conversation from 1. It is 0 for a logged call.
	Turn int
	// Conversation groups the requests of one conversation.
	Conversation string
	// Target is the router or chat model that a Flink log shows the request
	// was sent to. Empty means the router being simulated.
	Target   string
	Messages []Message
	// PromptArgs fill the placeholders of bound prompts. A json.RawMessage
	// value keeps its key order and the spelling of its numbers.
	PromptArgs map[string]any
	// PromptArgOrder lists the keys of PromptArgs as they were inserted, if that
	// is known. It decides where a judge sees keys whose hashes collide.
	PromptArgOrder []string
	// OutputSchema, if set, is what the answer must parse as: a JSON Schema,
	// or any other JSON value to ask only that the answer is a JSON object.
	OutputSchema json.RawMessage
	// Tools is the JSON of the tool definitions that the recording shows being
	// sent with each call. Routing does not read it; it counts as input.
	Tools string
	// Time is when the request was made. It is zero if the recording does not say.
	Time time.Time
	// Lost is nil unless the recording left part of the request out.
	Lost *Loss
	// Recorded is nil unless the recording shows what happened next.
	Recorded *Recording
	// Memo may be shared by the turns of one conversation, to route them in linear time.
	Memo *Memo `json:"-"`
}

// LastUserMessage returns the message that rules read. Its Role is empty if there is none.
func (r *Request) LastUserMessage() Message { return lastUserMessage(r.Messages) }

// Loss says what a recording left out of a request, besides text that a Message
// marks. Each field is empty, or a phrase that says what is missing and how to keep it.
type Loss struct {
	// Newest: messages are missing from the end, so the last user message is not known.
	Newest string
	// Oldest: messages are missing from the start.
	Oldest string
	// Args: some prompt argument is cut or missing.
	Args string
}

// Role is who wrote a message.
type Role string

// The roles of Flink's chat messages.
const (
	System    Role = "system"
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// Message is one chat message. An empty text has no blocks.
type Message struct {
	Role   Role
	Blocks []Block
	// Cut is empty, or a phrase that says why the recording lacks part of the
	// text (a log's limit, redaction) and how to keep it.
	Cut string
}

// NewMessage returns a message that holds only text.
func NewMessage(role Role, text string) Message {
	if text == "" {
		return Message{Role: role}
	}
	return Message{Role: role, Blocks: []Block{{Type: TextBlock, Text: text}}}
}

// Text returns the message's text blocks, joined with nothing between them.
func (m Message) Text() string {
	if len(m.Blocks) == 1 && m.Blocks[0].Type == TextBlock {
		return m.Blocks[0].Text
	}
	var text strings.Builder
	for _, block := range m.Blocks {
		if block.Type == TextBlock {
			text.WriteString(block.Text)
		}
	}
	return text.String()
}

// BlockType is Flink's name for a kind of content.
type BlockType string

// The kinds of content. The last four are media.
const (
	TextBlock       BlockType = "text"
	ReasoningBlock  BlockType = "reasoning"
	ToolCallBlock   BlockType = "tool_call"
	ToolResultBlock BlockType = "tool_result"
	ImageBlock      BlockType = "image"
	AudioBlock      BlockType = "audio"
	VideoBlock      BlockType = "video"
	DocumentBlock   BlockType = "document"
)

// Block is one piece of a message: Text for text and reasoning, Tool for tool
// calls and results, Media for the rest.
type Block struct {
	Type  BlockType
	Text  string
	Tool  *ToolUse
	Media *Media
}

// ToolUse is a call (Name and Input) or its result (Blocks and IsError).
type ToolUse struct {
	CallID  string
	Name    string
	Input   json.RawMessage
	Blocks  []Block
	IsError bool
}

// Media is an attachment, at URL or inline as base64 Data. A log keeps neither.
type Media struct {
	MediaType, URL, Data string
}

// Usage counts the tokens of one call.
type Usage struct {
	// Input includes CachedInput and CacheWrite; Output includes reasoning.
	Input, Output           int
	CachedInput, CacheWrite int
	// CacheWriteHour is the part of CacheWrite that is kept for an hour.
	CacheWriteHour int
	// Reasoning is the part of Output that was spent on thinking.
	Reasoning int
}

// Recording is what really happened to a request. Any part may be missing.
// Reply, FinishReason and Usage are those of its first call; Rounds has the rest.
type Recording struct {
	// Reply is the answer that was given; its Role is empty if none was recorded.
	Reply        Message
	FinishReason string
	Usage        *Usage
	// ProviderModel is the provider's id of the model that answered, such as "gpt-4o".
	ProviderModel string
	// RequestedModel is the id or alias that the caller asked the provider for.
	RequestedModel string
	Latency        time.Duration
	// Events are the routing events in a Flink log; the first is the decision.
	Events []Event
	// FinalModel is the chat model that answered, by its name in the plan.
	FinalModel string
	// JudgeProviderModel is the provider's id of the judge, which only a Trace Log's "llm" records show.
	JudgeProviderModel string
	// Free marks a reply that a gateway served from its own cache.
	Free bool
	// Rounds are the calls that followed tool results, in order.
	Rounds []Round
	// OtherCalls are the calls that a Flink log shows besides the first call, its
	// rounds, the judge's verdict and the answers that escalation discarded.
	OtherCalls []OtherCall
}

// OtherCall is a logged call whose reply was not passed on: it failed, or it was
// asked for again or formatted by a further call.
type OtherCall struct {
	// Model is the chat model's name in the plan.
	Model string
	// Round is 0 for the first round, and n for Rounds[n-1].
	Round int
	// Failed marks a call that gave no reply. Any other was billed.
	Failed bool
	// Usage is nil if the log lacks the call's tokens.
	Usage *Usage
}

// Round is a recorded call that continues a request after its tools have run.
type Round struct {
	// Added is what this call was sent beyond the call before it: that call's
	// reply, then the tools' results.
	Added []Message
	// Reply's Role is empty if none was recorded.
	Reply        Message
	FinishReason string
	// Usage is nil if the recording lacks the call's tokens.
	Usage   *Usage
	Time    time.Time
	Latency time.Duration
	// Free marks a reply that a gateway served from its own cache.
	Free bool
}

// Rejection returns the logged hop away from a model, or nil, and the tokens of
// the discarded answer if they are known. A log has only their sum, of which as
// many are taken for input as the accepted answer had.
func (r *Recording) Rejection(model string) (*Event, *Usage) {
	if r == nil {
		return nil, nil
	}
	for i := range r.Events {
		event := &r.Events[i]
		if event.Source != FromEscalation || event.Metadata["escalated_from"] != model {
			continue
		}
		total, _ := event.Metadata["discarded_tokens"].(float64)
		if total <= 0 || r.Usage == nil {
			return event, nil
		}
		input := min(r.Usage.Input, int(total))
		return event, &Usage{Input: input, Output: int(total) - input}
	}
	return nil, nil
}

// Source is what made a routing decision.
type Source string

// The values of Flink's decision_source.
const (
	FromStrategy      Source = "strategy"
	FromJudge         Source = "llm_judge"
	FromDecisionModel Source = "decision_model"
	FromDefault       Source = "default"
	FromFallback      Source = "fallback"
	FromEscalation    Source = "escalation"
)

// Event holds the attributes of Flink's _model_routing_event.
type Event struct {
	RequestID       string         `json:"request_id"`
	Router          string         `json:"router"`
	Candidates      []string       `json:"candidates"`
	SelectedModel   string         `json:"selected_model"`
	Source          Source         `json:"decision_source"`
	FallbackEnabled bool           `json:"fallback_enabled"`
	Reason          string         `json:"reason,omitempty"`
	Score           *float64       `json:"score,omitempty"`
	Metadata        map[string]any `json:"metadata"`
	DecisionMS      *float64       `json:"decision_ms,omitempty"`
}
