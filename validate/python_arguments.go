package validate

import (
	"slices"
	"strings"

	"routerctl/plan"
)

var refusedArgument = &Check{
	Code:     "refused-argument",
	Severity: Warning,
	Doc: "One of Flink's Python chat connections or setups has an argument that it does not " +
		"know. In 0.4 the plan deploys, and every call through it fails. The lists of " +
		"arguments come from Flink's docs.",
}

const commonSetupArguments = "connection model prompt tools skills allowed_commands " +
	"allowed_script_dirs structured_output_strategy subagents temperature "

const (
	openAIConnection = "api_key api_base_url timeout max_retries default_headers reuse_client"
	openAISetup      = "max_tokens logprobs top_logprobs strict reasoning_effort additional_kwargs"
)

// pythonArguments holds what a provider's Python connection takes, and its setup beyond the common.
var pythonArguments = map[string]struct{ connection, setup string }{
	"ollama": {"base_url request_timeout", "num_ctx keep_alive think extract_reasoning additional_kwargs"},
	"openai": {openAIConnection, openAISetup},
	"vllm":   {openAIConnection, openAISetup},
	"azure_openai": {
		"api_key api_version azure_endpoint timeout max_retries",
		"model_of_azure_deployment max_tokens logprobs additional_kwargs",
	},
	"anthropic": {"api_key timeout max_retries", "max_tokens json_prefill"},
	"dashscope": {"api_key request_timeout", "extract_reasoning additional_kwargs"},
	"watsonx": {
		"url api_key token project_id space_id request_timeout max_retries",
		"max_tokens extract_reasoning additional_kwargs",
	},
}

var pythonModels = checker{
	Stage:   agentLints,
	Reports: []*Check{refusedArgument},
	Run:     lintPythonArguments,
}

func lintPythonArguments(p *pass) {
	if !p.Profile.PythonRefusesUnknownArguments {
		return
	}
	for _, resource := range p.agent.Resources {
		known := pythonArgumentsOf(resource)
		for _, field := range resource.Args.Entries() {
			key := field.Key.Text
			if known == nil || slices.Contains(known, key) || key == "<<" || p.explained[field.Key] {
				continue
			}
			hint := p.keyHint(key, known)
			if p.file.Shape == plan.AgentFile && resource.Node.Get("type") == nil {
				hint = "add type: java if Java is meant; otherwise " + hint
			}
			p.report(refusedArgument, field.Key, "in Flink %s, the Python %s %s refuses %q",
				p.Profile.Name, resource.Provider, noun(resource.Type), key).hint("%s", hint)
		}
	}
}

// pythonArgumentsOf returns nil for anything but Flink's own Python chat classes.
func pythonArgumentsOf(resource *plan.Resource) []string {
	arguments, known := pythonArguments[resource.Provider]
	switch {
	case !known || resource.Language != plan.Python:
	case resource.Type == plan.ChatModelConnection:
		return strings.Fields(arguments.connection)
	case resource.Type == plan.ChatModel:
		return strings.Fields(commonSetupArguments + arguments.setup)
	}
	return nil
}
