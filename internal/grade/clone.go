package grade

import (
	"encoding/json"
	"slices"
	"strings"

	"routerctl/simulate"
)

// cloneRequest copies what a candidate's first call needs out of a batch, whose memory is used again.
func cloneRequest(request *simulate.Request) simulate.Request {
	clone := simulate.Request{
		ID:           strings.Clone(request.ID),
		Turn:         request.Turn,
		Conversation: strings.Clone(request.Conversation),
		PromptArgs:   map[string]any{},
		OutputSchema: slices.Clone(request.OutputSchema),
		Tools:        strings.Clone(request.Tools),
	}
	for _, message := range request.Messages {
		clone.Messages = append(clone.Messages, cloneMessage(message))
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
