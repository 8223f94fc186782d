package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"routerctl/simulate"
)

// readLiteLLM reads a standard logging payload, or a row of the spend log.
func readLiteLLM(d *decoder, record value) error {
	if !record.Get("call_type").Exists() && !record.Get("messages").Exists() {
		return fmt.Errorf(`there is no "messages" in %s`, shape(record))
	}
	kind := strings.ToLower(strings.TrimSpace(record.Get("call_type").Name()))
	chat := kind == "" || strings.HasSuffix(kind, "completion") || strings.HasSuffix(kind, "responses") ||
		strings.HasSuffix(kind, "messages") || strings.Contains(kind, "generate_content")
	switch {
	case !chat:
		d.skip(notChat)
		return nil
	case record.Get("status").Name() == "failure":
		d.skip(failedCall)
		return nil
	}
	id := record.First("id", "request_id").Text()
	response := record.Get("response").Inner()
	// The spend log leaves "messages" empty, and has the whole request instead.
	body := record.Get("proxy_server_request").Inner()
	body = body.Get("body").Or(body)
	parameters := record.Get("model_parameters").Or(body)
	d.origin = &origin{
		id:       id,
		response: cmp.Or(id, response.Get("id").Text()),
		follows:  parameters.Get("previous_response_id").Text(),
		trace:    record.First("trace_id", "session_id").Text(),
		start:    instant(record.Get("startTime")),
		end:      instant(record.Get("endTime")),
	}
	counted := tokens{input: count(record.Get("prompt_tokens")), output: count(record.Get("completion_tokens"))}
	if counted.input > 0 {
		counted.total = count(record.Get("total_tokens"))
	}
	metadata := record.Get("metadata").Inner()
	counted.readResponse(response)
	counted.read(metadata.Get("usage_object"))
	counted.read(metadata.Get("additional_usage_values"))
	request := simulate.Request{Recorded: &simulate.Recording{
		RequestedModel: cmp.Or(record.Get("model_group").Str(), record.Get("model").Str()),
		Usage:          counted.usage(),
		Free:           strings.EqualFold(record.Get("cache_hit").Text(), "true") || strings.Contains(id, "_cache_hit"),
	}}
	if request.Recorded.Free {
		// The reply's id is that of the call which filled the cache.
		d.origin.response = ""
	}
	if err := d.liteLLMInput(&request, record, body); err != nil {
		return err
	}
	request.Tools = cmp.Or(request.Tools, d.tools(parameters))
	for i := range request.Messages {
		markShortened(&request.Messages[i])
	}
	request.Lost = cmp.Or(request.Lost, storedHistory(response), storedHistory(parameters))
	d.loggedOutput(request.Recorded, response)
	markShortened(&request.Recorded.Reply)
	request.Recorded.ProviderModel = cmp.Or(request.Recorded.ProviderModel, record.Get("model").Str())
	d.loggedCall(request, d.fields(record))
	return nil
}

func (d *decoder) liteLLMInput(request *simulate.Request, record, body value) error {
	remedy := "set turn_off_message_logging: false in LiteLLM"
	if hasAny(record, "spend") {
		remedy = "set store_prompts_in_spend_logs: true in LiteLLM's general_settings"
	}
	messages := record.Get("messages")
	if isEmpty(messages.Inner()) && hasAny(body, "messages", "input", "prompt", "contents") {
		return d.loggedInput(request, body, remedy)
	}
	// The Responses and Messages APIs take the system prompt beside the messages.
	if roleOf(messages.Inner().At(0).Get("role").Name()) != simulate.System && !isEmpty(messages.Inner()) {
		d.system(record.Get("model_parameters").First("instructions", "system"))
	}
	return d.loggedInput(request, messages, remedy)
}
