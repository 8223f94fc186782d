package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"routerctl/internal/journal"
	"routerctl/simulate"
)

// parser reads the body of a reply with status 2xx.
type parser = func(body []byte) journal.Result

// decode reads a reply's JSON. Some gateways send an error with status 200.
func decode(body []byte, into any) error {
	var envelope struct{ Error *apiError }
	if err := json.Unmarshal(body, &envelope); err != nil {
		return malformed("not a JSON object")
	}
	if envelope.Error != nil && envelope.Error.Message != "" {
		return &failure{message: fmt.Sprintf("the reply is an error: %.300s", envelope.Error.Message)}
	}
	if err := json.Unmarshal(body, into); err != nil {
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return malformed("%s has the wrong type", mismatch.Field)
		}
		return malformed("%v", err)
	}
	return nil
}

// replyBuilder collects the blocks of a reply.
type replyBuilder struct {
	blocks []simulate.Block
	called bool
	err    error
}

func (b *replyBuilder) add(blockType simulate.BlockType, text string) {
	if text != "" {
		b.blocks = append(b.blocks, simulate.Block{Type: blockType, Text: text})
	}
}

// fail makes the reply a failed call, which is stored since it was paid for.
func (b *replyBuilder) fail(format string, args ...any) {
	b.err = &failure{message: fmt.Sprintf(format, args...), lasting: true}
}

// addCall takes a tool's arguments as JSON, or as JSON within a string.
func (b *replyBuilder) addCall(id, name string, input json.RawMessage) {
	var quoted string
	if json.Unmarshal(input, &quoted) == nil {
		input = json.RawMessage(quoted)
	}
	call := &simulate.ToolUse{CallID: id, Name: name, Input: input}
	var compact bytes.Buffer
	if json.Compact(&compact, arguments(call)) != nil || !strings.HasPrefix(compact.String(), "{") {
		b.fail("the arguments for the tool %.100q are not a JSON object", name)
		return
	}
	call.Input, b.called = compact.Bytes(), true
	b.blocks = append(b.blocks, simulate.Block{Type: simulate.ToolCallBlock, Tool: call})
}

func (b *replyBuilder) result(finishReason string, usage *simulate.Usage) journal.Result {
	result := journal.Result{Provenance: simulate.Provenance{Usage: usage}, Err: b.err}
	if finishReason == "stop" && b.called {
		finishReason = "tool_calls"
	}
	if b.err == nil {
		result.Reply = &simulate.Reply{Blocks: b.blocks, FinishReason: finishReason}
	}
	return result
}
