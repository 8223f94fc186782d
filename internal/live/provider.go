package live

import (
	"time"

	"routerctl/plan"
)

// kind is what a model does.
type kind string

const (
	chatKind      kind = "chat"
	decisionKind  kind = "decision"
	embeddingKind kind = "embedding"
)

// The protocols, by their names in routerctl.yaml. They are Flink's aliases.
const (
	openAI    = "openai"
	responses = "openai_responses"
	azure     = "azure_openai"
	vLLM      = "vllm"
	anthropic = "anthropic"
	ollama    = "ollama"
	typeSafe  = "typesafe"
	gemini    = "gemini"
	bedrock   = "bedrock"
	dashScope = "dashscope"
)

// protocols lists the protocols in which a kind of model can be called.
func (k kind) protocols() []string {
	switch k {
	case decisionKind:
		return []string{openAI, typeSafe}
	case embeddingKind:
		return []string{openAI, azure, vLLM, ollama, bedrock, dashScope}
	}
	return []string{openAI, responses, azure, vLLM, anthropic, ollama, gemini, bedrock, dashScope}
}

// resourceTypes returns the types of a kind's setup and connection in a plan.
func (k kind) resourceTypes() (setup, connection plan.ResourceType) {
	return plan.ResourceType(k + "_model"), plan.ResourceType(k + "_model_connection")
}

// protocolOf returns the protocol of one of Flink's provider aliases.
func protocolOf(alias string) string {
	switch alias {
	case "openai_completions":
		return openAI
	case "tongyi":
		return dashScope
	}
	return alias
}

// provider holds what is fixed about a protocol, and the defaults of Flink's connection for it.
type provider struct {
	// ownHosts is a pattern for the hosts that get a key from the environment without being allowed.
	ownHosts string
	// keyVariables are where the provider's client looks for a key, in order.
	keyVariables []string
	// standInKey is what the connection sends when it has no key.
	standInKey string
	// urlArgs are the names that the connection's base URL has. Without one, the
	// client looks in urlVariables, and only then takes url.
	urlArgs, urlVariables []string
	url                   string
	// defaultModel serves an embedding setup that names none.
	defaultModel string
	timeoutArg   string
	timeout      time.Duration
	// retriesArg is empty if the connection has none.
	retriesArg string
	retries    int
}

// longTimeout stands in where Flink's connection leaves the time-out to its client.
const longTimeout = 10 * time.Minute

func providerFor(protocol string, of kind, language plan.Language) provider {
	p := provider{
		urlArgs:    []string{"api_base_url", "base_url"},
		timeoutArg: "timeout", timeout: time.Minute, retriesArg: "max_retries", retries: 3,
	}
	switch protocol {
	case openAI, responses:
		p.ownHosts, p.url = `api\.openai\.com`, "https://api.openai.com/v1"
		p.keyVariables = []string{"OPENAI_API_KEY"}
		if of == decisionKind {
			p.urlVariables, p.retries = []string{"OPENAI_BASE_URL"}, 2
		} else if language == plan.Python {
			p.urlVariables = []string{"OPENAI_API_BASE_URL"}
		}
	case azure:
		p.keyVariables, p.urlArgs = []string{"AZURE_OPENAI_API_KEY"}, []string{"azure_endpoint"}
		if language == plan.Python {
			p.urlVariables = []string{"AZURE_OPENAI_ENDPOINT"}
		}
	case vLLM:
		p.keyVariables, p.standInKey = []string{"VLLM_API_KEY"}, "EMPTY"
		p.url = "http://localhost:8000/v1"
	case anthropic:
		p.ownHosts, p.url = `api\.anthropic\.com`, "https://api.anthropic.com"
		p.keyVariables, p.urlArgs = []string{"ANTHROPIC_API_KEY"}, nil
		if language == plan.Java {
			p.timeout, p.retries = longTimeout, 2
		} else {
			p.urlVariables = []string{"ANTHROPIC_BASE_URL"}
			p.keyVariables = append(p.keyVariables, anthropicTokenVariable)
		}
	case ollama:
		p.ownHosts, p.url = `ollama\.com`, "http://localhost:11434"
		p.keyVariables = []string{"OLLAMA_API_KEY"}
		p.retriesArg, p.retries = "", 0
		p.urlArgs, p.timeoutArg = []string{"endpoint", "host", "base_url"}, "requestTimeout"
		if language == plan.Python {
			p.urlArgs = []string{"base_url"}
			p.timeoutArg, p.timeout = "request_timeout", 30*time.Second
		}
	case typeSafe:
		p.ownHosts, p.url = `api\.typesafe\.ai`, "https://api.typesafe.ai"
		p.keyVariables, p.retries = []string{"TYPESAFE_API_KEY"}, 2
	case gemini:
		p.ownHosts = `generativelanguage\.googleapis\.com`
		p.url = "https://generativelanguage.googleapis.com"
		p.keyVariables, p.standInKey = []string{"GOOGLE_API_KEY", "GEMINI_API_KEY"}, "proxy-injected"
		p.urlArgs, p.urlVariables = []string{"base_url"}, []string{"GOOGLE_GEMINI_BASE_URL"}
		p.retriesArg, p.retries = "", 4
		p.timeout = longTimeout
	case bedrock:
		p.ownHosts, p.keyVariables = bedrockHosts, []string{"AWS_BEARER_TOKEN_BEDROCK"}
		p.urlArgs, p.urlVariables = nil, []string{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"}
		p.timeoutArg, p.timeout = "", longTimeout
		p.retries, p.defaultModel = 5, "amazon.titan-embed-text-v2:0"
	case dashScope:
		p.ownHosts = `dashscope(-intl|-us)?\.aliyuncs\.com`
		p.keyVariables = []string{"DASHSCOPE_API_KEY"}
		p.urlArgs, p.urlVariables = nil, []string{"DASHSCOPE_HTTP_BASE_URL"}
		p.retriesArg, p.retries = "", 0
		p.timeoutArg, p.defaultModel = "request_timeout", "text-embedding-v4"
	}
	return p
}

// readProvider settles a target's provider, some of whose defaults depend on the environment.
func (t *target) readProvider(getenv func(string) string) {
	t.provider = providerFor(t.protocol, t.kind, t.language)
	switch t.protocol {
	case gemini:
		t.readVertex(getenv)
	case bedrock:
		t.provider.url = bedrockURL(t.connection, getenv)
	case dashScope:
		t.provider.url = dashScopeURL(t.clientOptions, getenv)
	case ollama:
		// Flink always gives Python's client an address, so only an empty one lets it look further.
		if given := t.connection.Get("base_url"); t.language == plan.Python && given != nil {
			t.provider.urlVariables = []string{"OLLAMA_HOST"}
		}
	}
}
