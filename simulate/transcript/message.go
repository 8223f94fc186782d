package transcript

import (
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// The formats spell a message in ways that do not clash, and logs hold whichever
// the caller used, so one reader takes them all.

func roleOf(name string) simulate.Role {
	switch name {
	case "user", "human", "prompter":
		return simulate.User
	case "assistant", "gpt", "function_call", "model", "ai", "chatgpt", "bing", "bard", "bot", "chatbot", "tool-call":
		return simulate.Assistant
	case "system", "developer":
		return simulate.System
	case "tool", "function", "observation", "function_response", "ipython", "tool-response":
		return simulate.Tool
	}
	if plain := strings.ToLower(strings.TrimSpace(name)); plain != name {
		return roleOf(plain)
	}
	return ""
}

// messageList adds the messages under the given key of a record.
func (d *decoder) messageList(record value, key string) error {
	list := record.Get(key).Inner()
	if !list.Exists() {
		return fmt.Errorf("there is no %q in %s", key, shape(record))
	}
	if list.Kind() != jsonscan.Array {
		return fmt.Errorf("%q should be a list of messages, but is %s", key, shape(list))
	}
	return d.eachMessage(list)
}

func (d *decoder) eachMessage(list value) error {
	for i, item := range list.Items() {
		if err := d.message(item); err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return nil
}

func (d *decoder) message(item value) error {
	var speaker, author, kind, content, calls, extra value
	for key, member := range item.Members() {
		switch key {
		case "role", "from":
			speaker = member.Or(speaker)
		case "sender", "author", "speaker":
			author = member.Get("role").Or(member)
		case "content", "value", "parts", "blocks", "text":
			if !content.Exists() || !isEmpty(member) && (key == "content" || isEmpty(content)) {
				content = member
			}
		case "type":
			kind = member
		case "tool_calls", "function_call":
			calls = member.Or(calls)
		case "additional_kwargs":
			extra = member
		}
	}
	if isPair(item) {
		speaker, content = item.At(0), item.At(1)
	}
	speaker = speaker.Or(author).Or(speaker)
	role := roleOf(speaker.Name())
	if speaker.Kind() == jsonscan.Object {
		role = uncutRole(speaker)
	} else if !speaker.Exists() {
		// LangChain names the role in "type", as the Responses API does other items.
		if role = roleOf(kind.Name()); role == "" || !content.Exists() {
			return d.responsesItem(item)
		}
	}
	switch {
	case role == "":
		return fmt.Errorf("unknown role %.60q", speaker.Text())
	case role == simulate.Tool:
		return d.toolMessage(item, content)
	case role == simulate.User && !content.Exists():
		return fmt.Errorf("there is no content in %s", shape(item))
	case role == simulate.Assistant && speaker.Name() == "function_call":
		calls, content = content, value{}
	}
	if extra.Exists() && !calls.At(0).Exists() {
		calls = extra.Get("tool_calls").Or(calls)
	}
	if err := d.content(role, content); err != nil {
		return err
	}
	if d.joinAssistant(); !calls.IsSet() || d.skipsTools() {
		return nil
	}
	if calls, _ = uncutList(calls.Inner()); calls.Kind() == jsonscan.Object {
		d.appendBlock(toolCall(calls))
	}
	d.appendCalls(calls)
	return nil
}

// skipsTools reports whether tool calls and results need no decoding. A logged
// call's are always needed, to find its request.
func (d *decoder) skipsTools() bool { return d.UserTextOnly && d.origin == nil && d.format != "flink" }

// appendCalls adds tool calls to the last message, except those that its content has repeated.
func (d *decoder) appendCalls(calls value) {
	var repeated map[string]bool
	for _, block := range d.drafts[len(d.drafts)-1].Blocks {
		if block.Type != simulate.ToolCallBlock || block.Tool.CallID == "" {
			continue
		}
		if repeated == nil {
			repeated = map[string]bool{}
		}
		repeated[block.Tool.CallID] = true
	}
	for _, call := range calls.Items() {
		if block := toolCall(call); !repeated[block.Tool.CallID] {
			d.appendBlock(block)
		}
	}
}

// isEmpty reports whether v is absent or null, or a string, list or object with nothing in it.
func isEmpty(v value) bool {
	return !v.IsSet() || v.Raw() == `""` || v.Kind() > jsonscan.String && strings.Trim(v.Raw(), "[]{} \t\r\n") == ""
}

// isJSON reports whether text, which may be cut off, starts as a JSON object or a
// list of them, or as Python prints such a list.
func isJSON(text string) bool {
	text, listed := strings.CutPrefix(strings.TrimSpace(text), "[")
	text, opens := strings.CutPrefix(strings.TrimSpace(text), "{")
	text = strings.TrimSpace(text)
	return opens && (strings.HasPrefix(text, `"`) || listed && strings.HasPrefix(text, "'"))
}

// appendBlock adds to the last message.
func (d *decoder) appendBlock(block simulate.Block) {
	last := &d.drafts[len(d.drafts)-1]
	if last.text.Exists() {
		last.Message, last.text = d.finish(last), value{}
	}
	last.Blocks = append(last.Blocks, block)
}

func (d *decoder) addText(role simulate.Role, text string) {
	d.drafts = append(d.drafts, draft{Message: simulate.Message{Role: role, Blocks: d.textBlocks(text)}})
}

// content adds a message. Tool results in it become messages of their own, as
// in Flink, so that they never count as something that the user typed.
func (d *decoder) content(role simulate.Role, content value) error {
	if content.Kind() == jsonscan.String {
		d.drafts = append(d.drafts, draft{})
		last := &d.drafts[len(d.drafts)-1]
		last.Role, last.text = role, content
		return nil
	}
	var body parts
	d.readParts(&body, content)
	if body.unknown != nil && role == simulate.User {
		return body.unknown
	}
	message := simulate.Message{Role: role, Cut: body.loss()}
	results := false
	for _, block := range body.blocks {
		if block.Type == simulate.ToolResultBlock && role != simulate.Assistant {
			d.addResult(block, body.resultCut)
			results = true
		} else {
			message.Blocks = append(message.Blocks, block)
		}
	}
	if !results || len(message.Blocks) > 0 || message.Cut != "" {
		d.drafts = append(d.drafts, draft{Message: message})
	}
	return nil
}

// system adds a system prompt that stands outside the list of messages.
func (d *decoder) system(prompt value) {
	if prompt.IsSet() && prompt.Raw() != `""` {
		_ = d.content(simulate.System, prompt) // only a user message can fail
	}
}

func (d *decoder) addResult(block simulate.Block, cut string) {
	d.drafts = append(d.drafts, draft{Message: simulate.Message{Role: simulate.Tool, Blocks: []simulate.Block{block}, Cut: cut}})
}

func isToolDefinition(content value) bool {
	return content.Get("type").Name() == "function" && content.Get("function").IsSet()
}

func (d *decoder) toolMessage(item, content value) error {
	// LangGraph lists the tools on offer as if they were messages.
	if isToolDefinition(content) {
		return nil
	}
	if d.skipsTools() {
		d.addText(simulate.Tool, "")
		return nil
	}
	blocks, cut := d.resultBlocks(content)
	if len(blocks) > 0 && !slices.ContainsFunc(blocks, func(b simulate.Block) bool { return b.Type != simulate.ToolResultBlock }) {
		for _, block := range blocks {
			d.addResult(block, cut)
		}
		return nil
	}
	id := item.First("tool_call_id", "call_id").Or(item.Get("extra_args").First("externalId", "external_id"))
	d.addResult(simulate.Block{Type: simulate.ToolResultBlock, Tool: &simulate.ToolUse{CallID: id.Text(), Blocks: blocks}}, cut)
	return nil
}

// anyMessages adds a field that a program filled as it liked: text, a message,
// a list of messages or a request's body, any of them perhaps as JSON in a string.
func (d *decoder) anyMessages(v value, role simulate.Role) error {
	inner := v.Inner()
	switch {
	case inner.Get("messages").IsSet():
		d.system(inner.Get("system"))
		return d.messageList(inner, "messages")
	case isMessage(inner):
		return d.message(inner)
	case isMessage(inner.At(0)), v.At(0).Get("role").Exists():
		return d.eachMessage(inner)
	case v.Kind() == jsonscan.String:
		return d.content(role, v)
	case v.Get("input").IsSet():
		d.system(v.Get("instructions"))
		return d.anyMessages(v.Get("input"), role)
	case v.Get("prompt").IsSet():
		return d.anyMessages(v.Get("prompt"), role)
	case v.Get("contents").IsSet():
		return d.contents(v)
	case v.At(0).Kind() == jsonscan.String:
		for _, turn := range v.Items() {
			if err := d.content(role, turn); err != nil {
				return err
			}
		}
		return nil
	case v.At(0).Exists():
		return d.content(role, v)
	}
	return fmt.Errorf("expected text or messages, but found %s", shape(v))
}

// isPair reports whether a value is a role and its content, as LangChain's tuples are in JSON.
func isPair(v value) bool {
	return v.Kind() == jsonscan.Array && v.At(1).Exists() && !v.At(2).Exists() && roleOf(v.At(0).Name()) != ""
}

func isMessage(v value) bool {
	if v.Kind() != jsonscan.Object {
		return isPair(v)
	}
	kind := v.Get("type").Name()
	speaker := v.First("role", "from", "sender", "author", "speaker")
	return roleOf(speaker.Get("role").Or(speaker).Name()) != "" || roleOf(kind) != "" ||
		kind == "reasoning" || strings.HasSuffix(kind, "_call_output")
}
