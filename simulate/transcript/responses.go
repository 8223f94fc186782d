package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// readResponses reads a request to OpenAI's Responses API.
func readResponses(d *decoder, record value) error { return d.responses(record, d.about(record)) }

func (d *decoder) responses(body value, about dialogue) error {
	d.system(body.Get("instructions"))
	var err error
	if input := body.Get("input"); input.Kind() == jsonscan.String {
		err = d.content(simulate.User, input)
	} else {
		err = d.messageList(body, "input")
	}
	if err != nil {
		return err
	}
	about.model, about.lost = body.Get("model").Str(), storedHistory(body)
	about.tools = d.tools(body)
	d.conversation(about)
	return nil
}

// storedHistory is the loss in a request that continues what the provider has stored.
func storedHistory(body value) *simulate.Loss {
	for _, key := range []string{"previous_response_id", "conversation"} {
		if body.Get(key).Text() != "" {
			return &simulate.Loss{Oldest: "the provider holds the earlier messages (" + key + "); record the whole input to keep them"}
		}
	}
	return nil
}

// responsesItem adds an item that has no role. Reasoning and calls are parts of
// an assistant's message, which the items next to them continue.
func (d *decoder) responsesItem(item value) error {
	switch kind := item.Get("type").Name(); {
	case kind == "reasoning":
		d.continueAssistant()
		for _, summary := range item.Get("summary").Items() {
			d.appendBlock(simulate.Block{Type: simulate.ReasoningBlock, Text: summary.Get("text").Str()})
		}
	case strings.HasSuffix(kind, "_call"):
		d.continueAssistant()
		d.appendBlock(toolCall(item))
	case strings.HasSuffix(kind, "_call_output"):
		return d.toolMessage(item, item.Get("output"))
	case kind == "item_reference" || kind == "compaction" || strings.HasPrefix(kind, "mcp_"):
		d.continueAssistant()
		d.drafts[len(d.drafts)-1].Cut = "the provider holds part of the conversation (an item of type " + item.Get("type").Str() + ")"
	case item.Get("truncatedObject").Exists():
		kept, _ := uncutObject(item)
		role := roleOf(kept.Get("role").Name())
		if role == "" {
			return fmt.Errorf("there is no role in %s", shape(kept))
		}
		if content := kept.Get("content"); content.Exists() {
			return d.message(kept)
		}
		d.drafts = append(d.drafts, draft{Message: simulate.Message{Role: role, Cut: d.cutBy("the blocks of a message", "max-depth")}})
	default:
		return fmt.Errorf("there is no role in %s", shape(item))
	}
	return nil
}

func (d *decoder) continueAssistant() {
	if len(d.drafts) == 0 || d.drafts[len(d.drafts)-1].Role != simulate.Assistant {
		d.addText(simulate.Assistant, "")
	}
	d.drafts[len(d.drafts)-1].unfinished = true
}

// joinAssistant folds the last message into the reasoning and calls that came before it.
func (d *decoder) joinAssistant() {
	n := len(d.drafts)
	if n < 2 || !d.drafts[n-2].unfinished || d.drafts[n-1].Role != simulate.Assistant {
		return
	}
	last, before := d.finish(&d.drafts[n-1]), &d.drafts[n-2]
	d.drafts = d.drafts[:n-1]
	for _, block := range last.Blocks {
		d.appendBlock(block)
	}
	before.Cut, before.unfinished = cmp.Or(before.Cut, last.Cut), false
}
