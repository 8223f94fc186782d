package grade

import (
	"encoding/json"
	"slices"
	"strings"

	"routerctl/simulate"
)

// cloner copies requests out of one batch, whose memory is used again. Turns that
// share their messages there share the copies too.
type cloner struct {
	first  *simulate.Message
	copies []simulate.Message
}

func (c *cloner) messages(messages []simulate.Message) []simulate.Message {
	count := len(messages)
	if count == 0 {
		return nil
	}
	if c.first != &messages[0] {
		*c = cloner{first: &messages[0]}
	}
	for len(c.copies) < count {
		c.copies = append(c.copies, cloneMessage(messages[len(c.copies)]))
	}
	return c.copies[:count:count]
}

// request copies what a candidate's first call needs.
func (c *cloner) request(request *simulate.Request) simulate.Request {
	clone := simulate.Request{
		ID:           strings.Clone(request.ID),
		Turn:         request.Turn,
		Conversation: strings.Clone(request.Conversation),
		Messages:     c.messages(request.Messages),
		PromptArgs:   map[string]any{},
		OutputSchema: slices.Clone(request.OutputSchema),
		Tools:        strings.Clone(request.Tools),
	}
	for name, value := range request.PromptArgs {
		switch typed := value.(type) {
		case string:
			value = strings.Clone(typed)
		case json.RawMessage:
			value = slices.Clone(typed)
		}
		clone.PromptArgs[strings.Clone(name)] = value
	}
	for _, name := range request.PromptArgOrder {
		clone.PromptArgOrder = append(clone.PromptArgOrder, strings.Clone(name))
	}
	if recorded := request.Recorded; recorded != nil {
		clone.Recorded = &simulate.Recording{
			Reply:      cloneMessage(recorded.Reply),
			FinalModel: strings.Clone(recorded.FinalModel),
		}
		if recorded.Usage != nil {
			clone.Recorded.Usage = new(*recorded.Usage)
		}
	}
	return clone
}

func cloneMessage(message simulate.Message) simulate.Message {
	return simulate.Message{Role: message.Role, Blocks: cloneBlocks(message.Blocks), Cut: strings.Clone(message.Cut)}
}

func cloneBlocks(blocks []simulate.Block) (clones []simulate.Block) {
	for _, block := range blocks {
		clone := simulate.Block{
			Type: simulate.BlockType(strings.Clone(string(block.Type))),
			Text: strings.Clone(block.Text),
		}
		if tool := block.Tool; tool != nil {
			clone.Tool = &simulate.ToolUse{
				CallID:  strings.Clone(tool.CallID),
				Name:    strings.Clone(tool.Name),
				Input:   slices.Clone(tool.Input),
				Blocks:  cloneBlocks(tool.Blocks),
				IsError: tool.IsError,
			}
		}
		if media := block.Media; media != nil {
			clone.Media = &simulate.Media{
				MediaType: strings.Clone(media.MediaType),
				URL:       strings.Clone(media.URL),
				Data:      strings.Clone(media.Data),
			}
		}
		clones = append(clones, clone)
	}
	return clones
}
