package transcript

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// parts is the content of a message.
type parts struct {
	blocks []simulate.Block
	// cut says why text is missing, and resultCut the same of a tool's result.
	cut, resultCut string
	// unknown describes the first part that could not be read.
	unknown error
}

// loss says why blocks is not the whole content, if it is not.
func (p *parts) loss() string {
	if p.unknown != nil {
		return p.unknown.Error()
	}
	return p.cut
}

func (p *parts) reject(part value) {
	if p.unknown != nil {
		return
	}
	if kind := part.Get("type").Str(); kind != "" {
		p.unknown = fmt.Errorf("cannot read content of type %.60q: %s", kind, shape(part))
	} else {
		p.unknown = fmt.Errorf("cannot read content that is %s", shape(part))
	}
}

func (d *decoder) readParts(p *parts, content value) {
	content, cut := uncutList(content)
	if cut {
		p.cut = d.cutBy("blocks of a message", "max-array-elements")
	}
	if content.Kind() != jsonscan.Array {
		if content.IsSet() {
			d.readPart(p, content)
		}
		return
	}
	for _, part := range content.Items() {
		d.readPart(p, part)
	}
}

func (d *decoder) readPart(p *parts, part value) {
	if part.Get("truncatedObject").Exists() {
		// A block whose text was kept has lost only its metadata.
		part, _ = uncutObject(part)
		kind := strings.ToLower(part.Get("type").Name())
		if kind != "text" && kind != "reasoning" || !part.Get("text").IsSet() {
			p.cut = d.cutBy("a block of a message", "max-depth")
			return
		}
	}
	switch kind := strings.ToLower(part.Get("type").Name()); kind {
	case "":
		d.readKeyedPart(p, part)
	case "search_result":
		p.blocks = append(p.blocks, textDocument(part.First("content", "text").Text()))
	case "text", "input_text", "output_text", "summary_text", "refusal":
		d.readText(p, simulate.TextBlock, part.First("text", "content", "refusal"), part)
	case "reasoning", "thinking", "redacted_thinking":
		if text := part.First("text", "thinking", "content"); text.IsSet() {
			d.readText(p, simulate.ReasoningBlock, text, part)
		}
	case "tool_use", "tool_call", "server_tool_use", "mcp_tool_use":
		p.blocks = append(p.blocks, toolCall(part))
	case "tool_result", "tool_call_response", "mcp_tool_result", "web_search_tool_result":
		d.readResult(p, part)
	default:
		if block, ok := media(kind, part); ok {
			p.blocks = append(p.blocks, block)
		} else {
			p.reject(part)
		}
	}
}

// readKeyedPart reads a part of Gemini or Bedrock, whose key says what it is.
func (d *decoder) readKeyedPart(p *parts, part value) {
	if text := part.Get("text"); text.IsSet() && part.Get("thought").Raw() == "true" {
		d.readText(p, simulate.ReasoningBlock, text, part)
		return
	}
	if part.Get("text").IsSet() {
		d.readText(p, simulate.TextBlock, part.Get("text"), part)
		return
	}
	for key, member := range part.Members() {
		if member.IsSet() && d.readKeyed(p, key, member) {
			return
		}
	}
	// This is a bare string, one that a log cut, or of an unknown shape.
	d.readText(p, simulate.TextBlock, part, part)
}

func (d *decoder) readKeyed(p *parts, key string, member value) bool {
	switch key {
	case "functionCall", "function_call", "toolUse":
		p.blocks = append(p.blocks, toolCall(member))
	case "functionResponse", "function_response", "toolResult":
		d.readResult(p, member)
	case "reasoningContent":
		if text := member.Get("reasoningText").Get("text"); text.IsSet() {
			d.readText(p, simulate.ReasoningBlock, text, member)
		}
	case "guardContent":
		d.readPart(p, member.Get("text").Or(member))
	case "executableCode", "executable_code", "codeExecutionResult", "code_execution_result":
		p.blocks = append(p.blocks, textDocument(member.First("code", "output").Text()))
	case "inlineData", "inline_data", "fileData", "file_data":
		block, _ := media("blob", member)
		p.blocks = append(p.blocks, block)
	case "image", "document", "video", "audio":
		if !hasAny(member, "source") {
			return false
		}
		block, _ := media(key, member)
		p.blocks = append(p.blocks, block)
	case "cachePoint":
	default:
		return false
	}
	return true
}

// textDocument holds text that the model is sent, but that nobody typed.
func textDocument(text string) simulate.Block {
	data := base64.StdEncoding.EncodeToString([]byte(text))
	return simulate.Block{Type: simulate.DocumentBlock, Media: &simulate.Media{MediaType: "text/plain", Data: data}}
}

func (d *decoder) readResult(p *parts, result value) {
	blocks, cut := d.resultBlocks(result.First("content", "blocks", "response", "result"))
	p.resultCut = cmp.Or(p.resultCut, cut)
	p.blocks = append(p.blocks, simulate.Block{Type: simulate.ToolResultBlock, Tool: &simulate.ToolUse{
		CallID:  result.First("tool_use_id", "toolUseId", "call_id", "id").Text(),
		Blocks:  blocks,
		IsError: result.Get("is_error").Raw() == "true" || result.Get("status").Name() == "error",
	}})
}

func (d *decoder) readText(p *parts, kind simulate.BlockType, v, part value) {
	text, cut := uncutString(v)
	switch {
	case cut:
		p.cut = d.cutBy("the end of a message", "max-string-length")
	case v.Kind() != jsonscan.String:
		p.reject(part)
	}
	if text != "" {
		p.blocks = append(p.blocks, simulate.Block{Type: kind, Text: text})
	}
}

// resultBlocks reads what a tool returned. That can be any JSON, which counts as text.
func (d *decoder) resultBlocks(content value) (blocks []simulate.Block, cut string) {
	var p parts
	if d.readParts(&p, content); p.unknown != nil {
		return d.textBlocks(unindented(content.Text())), p.cut
	}
	return p.blocks, cmp.Or(p.cut, p.resultCut)
}

func toolCall(call value) simulate.Block {
	function := call.Get("function").Or(call)
	use := &simulate.ToolUse{CallID: call.First("call_id", "toolUseId", "id").Text(), Name: function.Get("name").Text()}
	if input := function.First("arguments", "input", "args").Inner(); input.IsSet() {
		use.Input = json.RawMessage(unindented(jsonscan.Valid(input.Raw())))
	}
	return simulate.Block{Type: simulate.ToolCallBlock, Tool: use}
}

// unindented keeps the layout of a pretty-printed file from counting as tokens.
func unindented(text string) string {
	var compact bytes.Buffer
	if !strings.Contains(text, "\n") || json.Compact(&compact, []byte(text)) != nil {
		return text
	}
	return compact.String()
}

func media(kind string, part value) (simulate.Block, bool) {
	// The details lie in the part, in its source, or under the name of its type.
	details := part.First("source", kind).Or(part)
	found := &simulate.Media{
		MediaType: part.First("media_type", "mime_type", "mimeType").Or(details.Get("media_type")).Str(),
		URL: details.First("url", "uri", "file_url", "fileUri",
			"file_uri").Or(part.Get("image_url")).Or(details).Str(),
		Data: details.First("data", "file_data", "content", "bytes").Str(),
	}
	for _, address := range []string{found.URL, found.Data} {
		if rest, ok := strings.CutPrefix(address, "data:"); ok {
			if mediaType, data, ok := strings.Cut(rest, ";base64,"); ok {
				*found = simulate.Media{MediaType: mediaType, Data: data}
			}
		}
	}
	if format := details.Get("format").Str(); kind == "input_audio" && format != "" {
		found.MediaType = "audio/" + format
	}
	if details.Get("type").Name() == "text" {
		found.Data = base64.StdEncoding.EncodeToString([]byte(found.Data))
	}
	kind = strings.TrimSuffix(strings.TrimPrefix(kind, "input_"), "_url")
	if kind == "blob" || kind == "uri" || kind == "file" {
		if kind = part.Get("modality").Name(); kind == "" {
			kind, _, _ = strings.Cut(found.MediaType, "/")
		}
		if kind != "image" && kind != "audio" && kind != "video" {
			kind = "document"
		}
	}
	switch blockType := simulate.BlockType(kind); blockType {
	case simulate.ImageBlock, simulate.AudioBlock, simulate.VideoBlock, simulate.DocumentBlock:
		return simulate.Block{Type: blockType, Media: found}, true
	}
	return simulate.Block{}, false
}
