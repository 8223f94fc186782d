package plan

import "cmp"

// ModelID returns the provider's id of a model, such as "gpt-4o": the setup's,
// else the default of Flink's class, else its connection's. It is empty if the
// plan does not say. The defaults are those of the profile that Job.ChooseProfile
// gave, or else of the agent's default profile.
func (a *Agent) ModelID(model *Resource) string {
	if id := model.Args.Get("model").Str(); id != "" || model.Type != ChatModel {
		return id
	}
	if a.chosen != nil {
		return a.chosen.ModelID(a, model)
	}
	return a.defaultProfile().ModelID(a, model)
}

// ChooseProfile says whose defaults Agent.ModelID gives for the job's agents.
func (j *Job) ChooseProfile(profile Profile) {
	for _, agent := range j.Agents {
		agent.chosen = &profile
	}
}

// ModelID is Agent.ModelID with this profile's defaults.
func (p Profile) ModelID(agent *Agent, model *Resource) string {
	if id := model.Args.Get("model").Str(); id != "" || model.Type != ChatModel {
		return id
	}
	// A setup fills in its default before the connection is asked.
	if id := p.defaultModelID(model.Provider); id != "" {
		return id
	}
	connection := agent.Resource(ChatModelConnection, model.Args.Get("connection").Str())
	if connection == nil {
		return ""
	}
	return connection.Args.Get("model").Str()
}

func (p Profile) defaultModelID(provider string) string {
	switch provider {
	case "openai", "openai_completions":
		return "gpt-4o-mini"
	case "openai_responses":
		return "gpt-4o"
	case "anthropic":
		return cmp.Or(p.DefaultAnthropicModel, newest.DefaultAnthropicModel)
	case "gemini":
		return "gemini-3.1-pro-preview"
	case "dashscope":
		return "qwen-plus"
	case "watsonx":
		return "ibm/granite-4-h-small"
	}
	return ""
}
