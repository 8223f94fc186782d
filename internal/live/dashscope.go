package live

import (
	"cmp"
	"maps"

	"routerctl/internal/journal"
	"routerctl/plan"
)

// dashScopeURL is the client's default, which outside Beijing is a host for each workspace.
func dashScopeURL(options map[string]*plan.Node, getenv func(string) string) string {
	host := "dashscope.aliyuncs.com"
	if region := getenv("DASHSCOPE_API_REGION"); region != "" && region != "cn-beijing" {
		workspace := cmp.Or(options["workspace"].Str(), getenv("DASHSCOPE_WORKSPACE_ID"))
		if workspace == "" {
			return ""
		}
		host = workspace + "." + region + ".maas.aliyuncs.com"
	}
	return "https://" + host + "/api/" + cmp.Or(getenv("DASHSCOPE_API_VERSION"), "v1")
}

// writeDashScope writes a text generation request, whose messages and tools are OpenAI's.
func writeDashScope(body object, turns []turn, tools []tool) {
	messages := openAIMessages(turns)
	for i, turn := range turns {
		messages[i]["content"] = turn.text()
	}
	parameters := object{}
	given, _ := body["parameters"].(object)
	maps.Copy(parameters, given)
	parameters["result_format"] = "message"
	writeFunctions(parameters, tools)
	body["input"], body["parameters"] = object{"messages": messages}, parameters
}

func parseDashScope(body []byte) journal.Result {
	var reply struct {
		Output struct{ Choices choices }
		Usage  struct {
			Input  *int `json:"input_tokens"`
			Output *int `json:"output_tokens"`
			In     struct {
				Cached  int `json:"cached_tokens"`
				Written int `json:"cache_creation_input_tokens"`
			} `json:"prompt_tokens_details"`
			Out outputDetails `json:"output_tokens_details"`
		}
	}
	if err := decode(body, &reply); err != nil {
		return journal.Result{Err: err}
	}
	usage := reply.Usage
	parts := breakdown(inputDetails(usage.In), usage.Out)
	return reply.Output.Choices.result(usageOf(usage.Input, usage.Output, parts))
}
