package simulate

import (
	"slices"
	"strings"

	"routerctl/plan"
)

// Warning says that Flink routes a request as shown, but not as anybody meant it to.
// Its texts are the same for all requests that share the problem, so a summary can count them.
type Warning struct {
	Cause  string `json:"cause"`
	Remedy string `json:"remedy"`
	// Model is set if that candidate is sent none of the request's text.
	// Its answer is then worthless, and its low cost no saving.
	Model string `json:"model,omitempty"`
}

var hiddenFromRules = Warning{
	Cause: "the text is in prompt_args, where no rule can see it, so the default is selected",
	Remedy: "send the text as the last user message; or use llm_judge, which sees the default" +
		" model's rendered prompt, or a custom executor, which can read getPromptArgs()",
}

// warnOfLostPayload is for a request that has prompt arguments.
func (r *run) warnOfLostPayload() {
	result := &r.result
	lost := r.request.Lost
	if result.SelectedModel == "" || lost != nil && lost.Newest != "" {
		return
	}
	ranRules := r.stored == nil && len(r.router.Strategy.Rules) > 0
	if ranRules && r.request.LastUserMessage().Text() == "" {
		result.Warnings = append(result.Warnings, hiddenFromRules)
	}
	// A bare router does not say what its models bind.
	if r.router.Agent.Bare || slices.ContainsFunc(r.request.Messages, carriesPayload) {
		return
	}
	model := r.candidate(result.FinalModel)
	if model == nil {
		model = r.candidate(result.SelectedModel)
	}
	if model.loadErr != nil || r.request.lacks(true) != "" && len(model.prompt) > 0 {
		return
	}
	if !slices.ContainsFunc(model.prompt, r.request.fillsPlaceholderOf) {
		result.Warnings = append(result.Warnings, Warning{
			Cause: "'" + model.name + "' is sent no text of the request: the text is in" +
				" prompt_args, and that model binds no prompt that uses them",
			Remedy: "bind the same prompt to every candidate",
			Model:  model.name,
		})
	}
}

func carriesPayload(message Message) bool {
	return message.Role != System && (len(message.Blocks) > 0 || message.Cut != "")
}

func (r *Request) fillsPlaceholderOf(template plan.PromptMessage) bool {
	for name := range r.PromptArgs {
		if strings.Contains(template.Content, "{"+name+"}") {
			return true
		}
	}
	return false
}
