package flink

import (
	"slices"
	"strings"
	"sync"
)

// The router class of a compiled plan, which stands for every spelling of it.
const (
	JavaRouter   = "org.apache.flink.agents.plan.routing.ModelRouter"
	PythonRouter = "flink_agents.plan.routing.model_router.ModelRouter"
)

// APIRouter is the Java router class of pull request 1042 and of release 0.4.
const APIRouter = "org.apache.flink.agents.api.chat.model.routing.ModelRouter"

// IsRouterClass reports whether a class name or alias is a spelling of Flink's router.
func IsRouterClass(class string) bool {
	return slices.Contains([]string{
		"router", JavaRouter, PythonRouter, APIRouter, "DECIDE_IN_RUNTIME_ModelRouter",
		"flink_agents.api.chat_models.routing.ModelRouter",
	}, class)
}

const (
	javaPackage   = "org.apache.flink.agents.integrations."
	pythonPackage = "flink_agents.integrations."
)

// integration is a provider that ships with Flink. A model's classes end in
// Connection or Setup, which is left off here.
type integration struct{ family, alias, java, python string }

var integrations = []integration{
	{"chat_model", "ollama", "chatmodels.ollama.OllamaChatModel", "chat_models.ollama_chat_model.OllamaChatModel"},
	{"chat_model", "openai", "", "chat_models.openai.openai_chat_model.OpenAIChatModel"},
	{"chat_model", "openai_completions", "chatmodels.openai.OpenAICompletions", ""},
	{"chat_model", "openai_responses", "chatmodels.openai.OpenAIResponsesModel", ""},
	{"chat_model", "azure_openai", "chatmodels.openai.AzureOpenAIChatModel", "chat_models.azure.azure_openai_chat_model.AzureOpenAIChatModel"},
	{"chat_model", "vllm", "chatmodels.openai.VLLMChatModel", "chat_models.vllm.vllm_chat_model.VLLMChatModel"},
	{"chat_model", "anthropic", "chatmodels.anthropic.AnthropicChatModel", "chat_models.anthropic.anthropic_chat_model.AnthropicChatModel"},
	{"chat_model", "gemini", "chatmodels.gemini.GeminiChatModel", ""},
	{"chat_model", "bedrock", "chatmodels.bedrock.BedrockChatModel", ""},
	{"chat_model", "watsonx", "chatmodels.watsonx.WatsonxChatModel", "chat_models.watsonx.watsonx_chat_model.WatsonxChatModel"},
	{"chat_model", "dashscope", "", "chat_models.dashscope_chat_model.DashScopeChatModel"},
	{"chat_model", "tongyi", "", "chat_models.tongyi_chat_model.TongyiChatModel"},
	{"decision_model", "typesafe", "", "decision_models.typesafe_decision_model.TypeSafeDecisionModel"},
	{"decision_model", "openai", "", "decision_models.openai_decision_model.OpenAIDecisionModel"},
	{"embedding_model", "ollama", "embeddingmodels.ollama.OllamaEmbeddingModel", "embedding_models.local.ollama_embedding_model.OllamaEmbeddingModel"},
	{"embedding_model", "openai", "embeddingmodels.openai.OpenAIEmbeddingModel", "embedding_models.openai_embedding_model.OpenAIEmbeddingModel"},
	{"embedding_model", "bedrock", "embeddingmodels.bedrock.BedrockEmbeddingModel", ""},
	{"embedding_model", "dashscope", "", "embedding_models.dashscope_embedding_model.DashScopeEmbeddingModel"},
	{"embedding_model", "tongyi", "", "embedding_models.tongyi_embedding_model.TongyiEmbeddingModel"},
	{"vector_store", "elasticsearch", "vectorstores.elasticsearch.ElasticsearchVectorStore", ""},
	{"vector_store", "opensearch", "vectorstores.opensearch.OpenSearchVectorStore", ""},
	{"vector_store", "s3_vectors", "vectorstores.s3vectors.S3VectorsVectorStore", ""},
	{"vector_store", "milvus", "vectorstores.milvus.MilvusVectorStore", ""},
	{"vector_store", "pgvector", "vectorstores.pgvector.PgVectorVectorStore", ""},
	{"vector_store", "chroma", "", "vector_stores.chroma.chroma_vector_store.ChromaVectorStore"},
	{"vector_store", "mem0", "", "vector_stores.mem0.mem0_vector_store.Mem0VectorStore"},
	{"mcp_server", "mcp", "", "mcp.mcp.MCPServer"},
}

// classParts returns the three pieces of the class name, with no middle if
// the integration does not serve this resource type in this language.
func (i integration) classParts(resourceType, language string) (prefix, middle, suffix string) {
	family, connection := strings.CutSuffix(resourceType, "_connection")
	switch {
	case family != i.family:
		return "", "", ""
	case connection:
		suffix = "Connection"
	case strings.HasSuffix(family, "_model"):
		suffix = "Setup"
	}
	if language == "java" {
		return javaPackage, i.java, suffix
	}
	return pythonPackage, i.python, suffix
}

// Resolve returns the full class name and the alias for a class written as
// either. A class that does not ship with Flink comes back with no alias.
func Resolve(resourceType, language, written string) (class, alias string) {
	for _, known := range integrations {
		prefix, middle, suffix := known.classParts(resourceType, language)
		if middle != "" && (written == known.alias || strings.Contains(written, middle) && written == prefix+middle+suffix) {
			return prefix + middle + suffix, known.alias
		}
	}
	return written, ""
}

// Aliases lists the aliases for a resource type in a language.
func Aliases(resourceType, language string) []string {
	key := [2]string{resourceType, language}
	listed, known := aliasLists.Load(key)
	if !known {
		listed = findAliases(resourceType, language)
		aliasLists.Store(key, listed)
	}
	return slices.Clone(listed.([]string))
}

// aliasLists remembers what Aliases found, since it is asked for every resource.
var aliasLists sync.Map

func findAliases(resourceType, language string) []string {
	var aliases []string
	for _, known := range integrations {
		if _, middle, _ := known.classParts(resourceType, language); middle != "" {
			aliases = append(aliases, known.alias)
		}
	}
	return aliases
}

// OutsideRelease reports whether release 0.4 lacks an alias: tongyi became dashscope
// before it, and its docs do not have pgvector.
func OutsideRelease(alias string) bool { return alias == "tongyi" || alias == "pgvector" }
