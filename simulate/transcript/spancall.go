package transcript

import (
	"cmp"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// The attributes that hold a part of a call, under each convention: OpenTelemetry's
// GenAI, OpenInference, Google ADK and Langfuse's SDK.
var (
	inputNames = []string{
		"gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages",
		"gcp.vertex.agent.llm_request", "langfuse.observation.input",
	}
	outputNames = []string{
		"gen_ai.output.messages", "gen_ai.completion", "llm.output_messages",
		"gcp.vertex.agent.llm_response", "langfuse.observation.output",
	}
	// responseNames hold the provider's whole response.
	responseNames = []string{"output.value", "gcp.vertex.agent.llm_response"}
	sessionNames  = []string{"gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id",
		"langfuse.session.id"}
	modelNames  = []string{"gen_ai.response.model", "llm.model_name", "langfuse.observation.model.name"}
	reasonNames = []string{"llm.finish_reason", "anthropic.message.stop_reason",
		"langfuse.observation.metadata.finish_reason"}
	usagePrefixes = []string{"gen_ai.usage.", "llm.token_count.", "llm.usage.", "anthropic.usage."}

	callPrefixes   = []string{`"gen_ai.`, `"llm.`, `"gcp.vertex.agent.llm_request`, `"langfuse.observation.type`}
	chatOperations = []string{"chat", "text_completion", "completion", "generate_content", "acompletion"}
)

// modelCall reports whether a span is a call to a chat model, and finds its messages.
func modelCall(v value) (span, bool) {
	s := span{value: v}
	if !slices.ContainsFunc(callPrefixes, func(prefix string) bool { return strings.Contains(v.Raw(), prefix) }) {
		return s, false
	}
	s.attributes = plainAttributes(v)
	operation := s.attributes.First("gen_ai.operation.name", "llm.request.type").Name()
	chat := slices.Contains(chatOperations, operation)
	if kind := s.attributes.First("openinference.span.kind", "langfuse.observation.type").Name(); kind != "" {
		operation, chat = kind, kind == "LLM" || kind == "generation"
	}
	if !chat && operation != "" {
		return s, false
	}
	s.findInput()
	// ADK writes an empty request on the spans of tools too.
	if s.attributes.Get("gcp.vertex.agent.llm_request").Name() == "{}" && !chat {
		return s, hasAny(s.attributes, "gen_ai.request.model")
	}
	return s, chat || s.input.Exists()
}

func (s *span) findInput() {
	if s.input = s.attributes.First(inputNames...); !isEmpty(s.input.Inner()) {
		return
	}
	for _, prefix := range []string{"gen_ai.prompt.", "llm.input_messages."} {
		if messages, beheaded := indexedMessages(s.attributes, prefix, "user"); messages.Exists() {
			s.input, s.beheaded = messages, beheaded
			s.indexed = true
			return
		}
	}
	var events eventList
	for _, event := range s.First("events", "span_events", "logs").Items() {
		events.add(event)
	}
	empty := s.input
	events.fill(s)
	s.input = s.input.Or(s.attributes.Get("llm.prompts")).Or(empty)
}

func (s span) reply() value {
	if output := s.attributes.First(outputNames...).Or(s.output); !isEmpty(output.Inner()) {
		return output
	}
	for _, prefix := range []string{"gen_ai.completion.", "llm.output_messages."} {
		if messages, _ := indexedMessages(s.attributes, prefix, "assistant"); messages.Exists() {
			return messages
		}
	}
	return value{}
}

func (s span) failed() bool {
	status := s.Get("status").First("code", "status_code").Or(s.attributes.Get("otel.status_code")).Text()
	return status == "2" || strings.HasSuffix(status, "ERROR") || s.attributes.Get("error").Text() == "true" ||
		s.attributes.Get("langfuse.observation.level").Name() == "ERROR"
}

func (s span) usage(response value) *simulate.Usage {
	counted := langfuseTokens(s.attributes.Get("langfuse.observation.usage_details"))
	for key, attribute := range s.attributes.Members() {
		for _, prefix := range usagePrefixes {
			if name, found := strings.CutPrefix(key, prefix); found {
				counted.add(name, attribute)
			}
		}
	}
	counted.readResponse(response)
	return counted.usage()
}

// remedy says how to have the span's library capture messages.
func (s span) remedy() string {
	const capture = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT=SPAN_ONLY"
	switch {
	case hasAny(s.attributes, "openinference.span.kind"):
		return "unset OPENINFERENCE_HIDE_INPUTS and OPENINFERENCE_HIDE_INPUT_MESSAGES"
	case hasAny(s.attributes, "gcp.vertex.agent.llm_request", "gcp.vertex.agent.event_id"):
		// Which of the two counts depends on the version of ADK's schema.
		return "set ADK_CAPTURE_MESSAGE_CONTENT_IN_SPANS=true and " + capture
	case hasAny(s.attributes, "langfuse.observation.type"):
		return "capture the input of generations in Langfuse"
	}
	return "set " + capture + ", or =true in older libraries"
}

func (d *decoder) span(s span) error {
	attribute := s.attributes.First
	output, response := s.reply(), attribute(responseNames...).Inner()
	if s.failed() && !output.Exists() {
		d.skip(failedCall)
		return nil
	}
	parameters := attribute("llm.invocation_parameters", "langfuse.observation.model.parameters").Inner()
	d.origin.session = attribute(sessionNames...).Text()
	d.origin.response = attribute("gen_ai.response.id").Or(response.Get("id")).Text()
	d.origin.follows = parameters.Get("previous_response_id").Text()
	reason := attribute("gen_ai.response.finish_reasons").Inner().At(0).Or(attribute(reasonNames...).Inner())
	request := simulate.Request{Recorded: &simulate.Recording{
		RequestedModel: attribute("gen_ai.request.model", "llm.request.model_name").Or(parameters.Get("model")).Str(),
		ProviderModel:  attribute(modelNames...).Str(),
		FinishReason:   reason.Str(),
		Usage:          s.usage(response),
	}}
	if err := d.spanInput(s, &request); err != nil {
		return err
	}
	request.Lost = cmp.Or(request.Lost, storedHistory(parameters))
	request.Tools = cmp.Or(request.Tools, d.spanTools(s, parameters))
	d.loggedOutput(request.Recorded, output)
	d.loggedCall(request, d.fields(s.attributes, s.value))
	return nil
}

func (d *decoder) spanInput(s span, request *simulate.Request) error {
	input := s.input
	dropped := s.indexed && count(s.First("droppedAttributesCount", "dropped_attributes_count")) > 0
	if body := s.attributes.Get("input.value").Inner(); dropped && isMessage(body.Get("messages").At(0)) {
		return d.loggedInput(request, body, s.remedy())
	}
	if s.indexed && !strings.Contains(input.Raw(), `"content":`) && !strings.Contains(input.Raw(), `"parts":`) {
		input = value{} // roles alone
	}
	d.system(s.attributes.Get("gen_ai.system_instructions").Inner())
	if hasAny(s.attributes, "langfuse.observation.model.parameters") && isPromptInJSON(input) {
		d.addText(simulate.User, input.Str())
		request.Messages = d.takeMessages()
		return nil
	}
	if err := d.loggedInput(request, input, s.remedy()); err != nil {
		return err
	}
	const raise = "; raise OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT"
	switch {
	case s.beheaded && request.LastUserMessage().Role != "":
		// Python's SDK drops the oldest attributes, and other SDKs the newest.
		request.Lost = &simulate.Loss{Oldest: "the span dropped its first messages" + raise}
	case s.beheaded || dropped:
		request.Lost = &simulate.Loss{Newest: "the span dropped attributes, which may be messages" + raise}
	}
	return nil
}

// isPromptInJSON reports whether the input of a wrapped client's call is a
// prompt that happens to be JSON, and neither messages nor a request's body.
func isPromptInJSON(input value) bool {
	inner := input.Inner()
	if input.Kind() != jsonscan.String || inner.Kind() == jsonscan.String || isEmpty(inner) {
		return false
	}
	item := inner.At(0).Or(inner)
	return !hasAny(item, "role", "type", "messages", "input", "prompt", "contents", "args", "kwargs")
}

func (d *decoder) spanTools(s span, parameters value) string {
	if d.UserTextOnly {
		return ""
	}
	tools := cmp.Or(d.toolList(s.attributes.Get("gen_ai.tool.definitions")),
		d.tools(s.attributes.Get("input.value").Inner()), d.tools(parameters))
	if tools != "" {
		return tools
	}
	return d.toolList(indexedTools(s.attributes))
}
