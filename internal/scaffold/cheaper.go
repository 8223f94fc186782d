package scaffold

import "regexp"

// unknownModel stands where the user must name a model.
const unknownModel = "replace-with-a-cheaper-model"

// smallerModels pairs a family's larger models with a small one from the same provider.
var smallerModels = []struct{ larger, smaller string }{
	{`gpt-4o(-[\d-]+)?|gpt-4(-turbo)?`, "gpt-4o-mini"},
	{`gpt-4\.1(-[\d-]+)?`, "gpt-4.1-mini"},
	{`gpt-5(\.\d+)?(-pro|-[\d-]+)?`, "gpt-5-mini"},
	{`claude-.*(opus|sonnet).*`, "claude-haiku-4-5"},
	{`gemini-.*-pro.*`, "gemini-2.5-flash"},
	{`qwen-(plus|max)`, "qwen-turbo"},
	{`qwen3(:latest|:([48]|\d{2,})b)?`, "qwen3:1.7b"},
	{`qwen2\.5(:latest|:([37]|\d{2,})b)?`, "qwen2.5:1.5b"},
	{`llama3(\.[13])?(:latest|:\d+b)?`, "llama3.2:3b"},
}

// cheaperThan suggests a model for a twin, or returns unknownModel.
func cheaperThan(id, provider string) string {
	// Azure's model is the name of a deployment, which only its owner knows.
	if provider == "azure_openai" {
		return unknownModel
	}
	for _, family := range smallerModels {
		if regexp.MustCompile(`^(` + family.larger + `)$`).MatchString(id) {
			return family.smaller
		}
	}
	return unknownModel
}
