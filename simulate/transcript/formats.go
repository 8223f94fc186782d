package transcript

import (
	"slices"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// format is one kind of JSON record.
type format struct {
	name string
	// alias is a second name that Options.Format accepts.
	alias string
	fits  func(record value) bool
	read  func(*decoder, value) error
	// calls is true for a log whose records are model calls.
	calls bool
}

// formats is tried from the top, and the order matters: LiteLLM has "messages"
// too, and Alpaca and Langfuse have "input". A name may have several rows.
var formats = []format{
	{name: "otel", alias: "openinference", fits: fitsSpans, read: readSpans, calls: true},
	{name: "jaeger", fits: fitsJaeger, read: readSpans, calls: true},
	{name: "bedrock", fits: fitsBedrock, read: readBedrock, calls: true},
	{name: "gemini", fits: fitsGeminiCall, read: readGemini, calls: true},
	{name: "litellm", fits: fitsLiteLLM, read: readLiteLLM, calls: true},
	{name: "langfuse", fits: fitsLangfuse, read: readLangfuse, calls: true},

	{name: "chatgpt", fits: fitsChatGPT, read: readChatGPT},
	{name: "oasst", fits: fitsOASST, read: readOASST},
	{name: "openai-batch", fits: fitsBatch, read: readBatch},
	{name: "sharegpt", fits: hasKey("conversations"), read: readShareGPT},
	chatFormat,
	{name: "gemini", fits: fitsGemini, read: readGemini},
	{name: "mt-bench", fits: hasKey("turns"), read: readMTBench},
	{name: "alpaca", fits: hasKey("instruction"), read: readAlpaca},
	{name: "sharegpt", fits: fitsConversation, read: readShareGPT},
	{name: "openai-responses", fits: fitsResponses, read: readResponses},

	// A Flink log is joined before it is decoded, so its records have no reader here.
	{name: "flink", fits: fitsFlink},
}

var chatFormat = format{name: "openai", alias: "anthropic", fits: hasKey("messages"), read: readChat}

// otherJSON is the Record.Format of JSON that only a field's name makes readable.
const otherJSON = "json"

// Formats returns the names that Options.Format accepts.
func Formats() []string {
	var names []string
	for _, f := range formats {
		for _, name := range []string{f.name, f.alias} {
			if name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return append(names, "csv", "tsv", "text")
}

func formatNamed(name string) format {
	for i := range formats {
		if formats[i].name == name || formats[i].alias == name {
			return formats[i]
		}
	}
	return format{}
}

// formatOf names the format of a record, or returns "".
func formatOf(record value) string { return fittingFormat(record).name }

func fittingFormat(record value) format {
	if isPlainChat(record) {
		return chatFormat
	}
	for i := range formats {
		if formats[i].fits(record) {
			return formats[i]
		}
	}
	return format{}
}

// isPlainChat spares the commonest records the tests for every log.
func isPlainChat(record value) bool {
	messages := false
	for key := range record.Members() {
		switch key {
		case "messages":
			messages = true
		case "id", "model", "system", "tools", "temperature", "max_tokens", "label", "category", "timestamp":
		default:
			return false
		}
	}
	return messages
}

// hasAny reports whether a record has one of the keys, even as null.
func hasAny(record value, keys ...string) bool {
	for _, key := range keys {
		if record.Get(key).Exists() {
			return true
		}
	}
	return false
}

func hasKey(key string) func(value) bool {
	return func(record value) bool { return record.Get(key).Exists() }
}

func fitsSpans(record value) bool {
	return hasAny(record, "resourceSpans", "batches", "resource_spans", "resourceLogs") ||
		hasAny(record, "attributes") && isFlatSpan(record)
}

func fitsLiteLLM(record value) bool {
	return hasAny(record, "call_type") && hasAny(record, "response_cost", "startTime")
}

func fitsLangfuse(record value) bool {
	if observations := record.Get("observations"); observations.Exists() && !hasAny(record, "messages") {
		if hasAny(record, "trace", "id") || isLangfuseRow(observations.At(0)) {
			return true
		}
	}
	return hasAny(record, "type", "input") && isLangfuseRow(record) ||
		hasAny(record, "data") && isLangfuseRow(record.Get("data").At(0))
}

func fitsBatch(record value) bool {
	return hasAny(record, "custom_id") && hasAny(record, "body", "params")
}

func fitsConversation(record value) bool { return isMessage(record.Get("conversation").At(0)) }

func fitsResponses(record value) bool {
	return hasAny(record, "input") && record.Get("prompt").Kind() != jsonscan.String
}

func fitsFlink(record value) bool {
	_, ok := unwrap(record)
	return ok
}
