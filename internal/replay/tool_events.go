package replay

import "routerctl/simulate"

// toolRequestAttributes describes the tool calls that led to a round.
func toolRequestAttributes(model string, round *simulate.Round) object {
	return object{"model": model, "tool_calls": blocksOf(blocksOfType(round.Added, simulate.ToolCallBlock))}
}

// toolResponseAttributes describes the results that a round was sent, by call id.
func toolResponseAttributes(requestID string, round *simulate.Round) object {
	responses, successes := object{}, object{}
	for _, result := range blocksOfType(round.Added, simulate.ToolResultBlock) {
		use := result.Tool
		successes[use.CallID] = !use.IsError
		responses[use.CallID] = object{
			"blocks": blocksOf(use.Blocks), "metadata": object{}, "success": !use.IsError,
			"error": nil, "execution_time_ms": 0, "tool_name": nil,
		}
	}
	return object{
		"request_id": requestID, "responses": responses, "success": successes,
		"error": object{}, "timestamp": unixMS(round.Time),
	}
}

func blocksOfType(messages []simulate.Message, kind simulate.BlockType) (blocks []simulate.Block) {
	for _, message := range messages {
		for _, block := range message.Blocks {
			if block.Type == kind && block.Tool != nil {
				blocks = append(blocks, block)
			}
		}
	}
	return blocks
}
