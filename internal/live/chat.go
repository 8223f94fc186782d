package live

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"routerctl/plan"
	"routerctl/simulate"
)

// turn is a message taken apart as every protocol needs it. Earlier reasoning is not sent back.
type turn struct {
	role simulate.Role
	// content holds text and media, with neighbouring texts joined.
	content []simulate.Block
	calls   []*simulate.ToolUse
	// result is the tool result that content belongs to, if any.
	result *simulate.ToolUse
}

func (t turn) text() string { return simulate.Message{Blocks: t.content}.Text() }

func (t turn) hasMedia() bool {
	return slices.ContainsFunc(t.content, func(b simulate.Block) bool { return b.Type != simulate.TextBlock })
}

// turnsOf gives each tool result a turn of its own, before the rest of its message.
func turnsOf(messages []simulate.Message) []turn {
	var turns []turn
	for _, message := range messages {
		own, before := turn{role: message.Role, content: contentOf(message.Blocks)}, len(turns)
		for _, block := range message.Blocks {
			switch {
			case block.Tool == nil:
			case block.Type == simulate.ToolCallBlock:
				own.calls = append(own.calls, block.Tool)
			default:
				turns = append(turns, turn{role: simulate.Tool, content: contentOf(block.Tool.Blocks), result: block.Tool})
			}
		}
		if len(turns) == before || len(own.content) > 0 || len(own.calls) > 0 {
			turns = append(turns, own)
		}
	}
	return turns
}

func contentOf(blocks []simulate.Block) []simulate.Block {
	var content []simulate.Block
	var joined strings.Builder
	flush := func() {
		if joined.Len() > 0 {
			content = append(content, textBlock(joined.String()))
			joined.Reset()
		}
	}
	for _, block := range blocks {
		switch block.Type {
		case simulate.TextBlock:
			joined.WriteString(block.Text)
		case simulate.ReasoningBlock, simulate.ToolCallBlock, simulate.ToolResultBlock:
		default:
			flush()
			content = append(content, block)
		}
	}
	flush()
	return content
}

func textBlock(text string) simulate.Block {
	return simulate.Block{Type: simulate.TextBlock, Text: text}
}

// chatProtocol is how one protocol writes a request and reads a reply.
type chatProtocol struct {
	// part writes one block of a message, or returns nil if the protocol cannot carry it.
	// It is nil where Flink's connection sends text alone.
	part  func(block simulate.Block) object
	write func(body object, turns []turn, tools []tool)
	parse parser
}

func chatProtocolOf(protocol string) chatProtocol {
	switch protocol {
	case responses:
		return chatProtocol{responsesPart, writeResponses, parseResponses}
	case anthropic:
		return chatProtocol{anthropicPart, writeAnthropic, parseAnthropic}
	case ollama:
		return chatProtocol{ollamaPart, writeOllama, parseOllama}
	case gemini:
		return chatProtocol{nil, writeGemini, parseGemini}
	case bedrock:
		return chatProtocol{nil, writeBedrock, parseBedrock}
	case dashScope:
		return chatProtocol{nil, writeDashScope, parseDashScope}
	}
	return chatProtocol{openAIPart, writeOpenAI, parseOpenAI}
}

func (t *target) chatRequest(messages []simulate.Message) (*request, error) {
	protocol, turns := chatProtocolOf(t.protocol), turnsOf(messages)
	if protocol.part == nil && t.connection != nil && slices.ContainsFunc(turns, turn.hasMedia) {
		return nil, &failure{message: fmt.Sprintf("Flink's %s connection cannot send media", t.protocol)}
	}
	for _, turn := range turns {
		if problem := t.cannotCarry(turn, protocol); problem != "" {
			return nil, &simulate.Unknown{
				Cause:  fmt.Sprintf("%q was not called: %s", t.name, problem),
				Remedy: fmt.Sprintf("use a transcript that has all of it in a form that %s takes, or script the model with --reply %s=TEXT", t.protocol, t.name),
			}
		}
	}
	if t.prefills() {
		turns, protocol.parse = append(turns, turn{role: simulate.Assistant, content: []simulate.Block{textBlock(prefill)}}), parsePrefilled
	}
	body := maps.Clone(t.params)
	protocol.write(body, turns, t.tools)
	return &request{target: t, body: body, media: slices.ContainsFunc(turns, turn.hasMedia), parse: protocol.parse}, nil
}

// cannotCarry says what keeps a turn from being sent, or "".
func (t *target) cannotCarry(turn turn, protocol chatProtocol) string {
	lacksID := turn.role == simulate.Tool && (turn.result == nil || turn.result.CallID == "") ||
		slices.ContainsFunc(turn.calls, func(call *simulate.ToolUse) bool { return call.CallID == "" })
	if lacksID && t.protocol != ollama {
		return "a tool call or result in the transcript has no call id"
	}
	for _, block := range turn.content {
		switch {
		case block.Type == simulate.TextBlock:
		case block.Media == nil || block.Media.URL == "" && block.Media.Data == "":
			return fmt.Sprintf("the transcript does not hold the content of an attached %s", block.Type)
		case protocol.part == nil, protocol.part(block) == nil,
			turn.role != simulate.User && (turn.role != simulate.Tool || t.protocol != anthropic && t.protocol != responses):
			return fmt.Sprintf("its protocol cannot carry this %s in a message of the %s", block.Type, turn.role)
		}
	}
	return ""
}

func partsOf(content []simulate.Block, part func(simulate.Block) object) []object {
	parts := make([]object, len(content))
	for i, block := range content {
		parts[i] = part(block)
	}
	return parts
}

// plainOrParts writes a turn's content as a string, unless it holds media.
func plainOrParts(turn turn, part func(simulate.Block) object) any {
	if turn.hasMedia() {
		return partsOf(turn.content, part)
	}
	return turn.text()
}

// inline returns the type and base64 data of media that is held in the message, also as a data URL.
func inline(media *simulate.Media) (mediaType, data string) {
	if rest, ok := strings.CutPrefix(media.URL, "data:"); ok && media.Data == "" {
		mediaType, data, _ = strings.Cut(rest, ";base64,")
		return mediaType, data
	}
	return media.MediaType, media.Data
}

func mediaURL(media *simulate.Media) string {
	if media.Data != "" {
		return "data:" + cmp.Or(media.MediaType, "application/octet-stream") + ";base64," + media.Data
	}
	return media.URL
}

// arguments returns a tool call's input as JSON.
func arguments(call *simulate.ToolUse) json.RawMessage {
	if len(bytes.TrimSpace(call.Input)) == 0 {
		return json.RawMessage("{}")
	}
	return call.Input
}

var thinking = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)<think>.*?</think>|<analysis>.*?</analysis>|<reasoning>.*?</reasoning>`)
})

// asFlinkReads makes the changes to a reply that Flink's connection makes. The journal holds it without them.
func (t *target) asFlinkReads(blocks []simulate.Block) []simulate.Block {
	const argument = "extract_reasoning"
	extracts := cmp.Or(t.setup.Get("additional_kwargs").Get(argument), t.setup.Get(argument))
	switch {
	case t.protocol == bedrock:
		return withoutFence(blocks)
	case t.protocol == ollama && t.language == plan.Python && text(extracts) != "false":
		return withoutThinking(blocks)
	}
	return blocks
}

// withoutThinking cuts spans of reasoning from a reply's text.
func withoutThinking(blocks []simulate.Block) []simulate.Block {
	var kept []simulate.Block
	for _, block := range blocks {
		if block.Type == simulate.TextBlock && thinking().MatchString(block.Text) {
			if block.Text = strings.TrimSpace(thinking().ReplaceAllString(block.Text, "")); block.Text == "" {
				continue
			}
		}
		kept = append(kept, block)
	}
	return kept
}
