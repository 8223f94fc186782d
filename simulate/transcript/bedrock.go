package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

func fitsBedrock(record value) bool {
	return record.Get("schemaType").Name() == "ModelInvocationLog" ||
		hasAny(record, "modelId") && hasAny(record.Get("input"), "inputBodyJson", "inputBodyS3Path")
}

// readBedrock reads a record of Amazon Bedrock's model invocation log.
func readBedrock(d *decoder, record value) error {
	if !hasAny(record, "modelId") {
		return fmt.Errorf(`there is no "modelId" in %s`, shape(record))
	}
	input, output := record.Get("input"), record.Get("output")
	model := record.Get("modelId").Str()
	if strings.HasPrefix(model, "arn:") {
		model = model[strings.LastIndexByte(model, '/')+1:]
	}
	body, response := input.Get("inputBodyJson").Inner(), output.Get("outputBodyJson").Inner()
	switch {
	case strings.Contains(model, "embed"), strings.Contains(model, "rerank"), hasAny(body, "taskType", "text_prompts"):
		d.skip(notChat)
		return nil
	case record.Get("errorCode").Text() != "":
		d.skip(failedCall)
		return nil
	}
	metadata := record.Get("requestMetadata")
	d.origin = &origin{
		id:      record.Get("requestId").Text(),
		session: metadata.First("sessionId", "session_id", "conversationId", "conversation_id").Text(),
		start:   instant(record.Get("timestamp")),
	}
	recorded := &simulate.Recording{RequestedModel: model, ProviderModel: model}
	request := simulate.Request{Recorded: recorded}
	remedy := "include text in Bedrock's invocation logging"
	if input.Get("inputBodyS3Path").IsSet() {
		remedy = "Bedrock moves a body of over 100 KB to the file at inputBodyS3Path, so put that in inputBodyJson"
	}
	// Titan's and Cohere's own bodies hold one text.
	if err := d.loggedInput(&request, body.First("inputText", "message").Or(body), remedy); err != nil {
		return err
	}
	var counted tokens
	counted.read(input)
	counted.read(output)
	// The log's count of input never includes the cache.
	counted.cacheApart = true
	if response.Kind() == jsonscan.Array {
		readStream(recorded, &counted, response)
	} else {
		counted.readResponse(response)
		recorded.Latency = time.Duration(count(response.Get("metrics").Get("latencyMs"))) * time.Millisecond
		own := response.Get("results").At(0).Get("outputText").Or(response.First("generation", "text"))
		d.loggedOutput(recorded, own.Or(response))
	}
	recorded.Usage = counted.usage()
	d.loggedCall(request, d.fields(record, metadata))
	return nil
}

// readStream puts a reply together from the events of a streamed response.
func readStream(recorded *simulate.Recording, counted *tokens, events value) {
	var text strings.Builder
	var calls []simulate.Block
	for _, event := range events.Items() {
		event = event.First("contentBlockStart", "contentBlockDelta", "messageStop", "metadata").Or(event)
		delta := event.Get("delta")
		text.WriteString(delta.Get("text").Or(event.First("completion", "outputText", "generation")).Str())
		if opened := event.Get("start").Get("toolUse").Or(event.Get("content_block")); opened.Get("name").IsSet() {
			call := toolCall(opened)
			call.Tool.Input = nil
			calls = append(calls, call)
		}
		if more := delta.Get("partial_json").Or(delta.Get("toolUse").Get("input")); len(calls) > 0 {
			last := calls[len(calls)-1].Tool
			last.Input = append(last.Input, more.Str()...)
		}
		reason := delta.Get("stop_reason").Or(event.First("stopReason", "stop_reason"))
		recorded.FinishReason = cmp.Or(finishReason(reason.Str()), recorded.FinishReason)
		counted.readResponse(event.Get("message").Or(event))
	}
	for _, call := range calls {
		if !json.Valid(call.Tool.Input) {
			call.Tool.Input = nil
		}
	}
	if text.Len() > 0 || len(calls) > 0 {
		recorded.Reply = simulate.NewMessage(simulate.Assistant, text.String())
		recorded.Reply.Blocks = append(recorded.Reply.Blocks, calls...)
	}
}
