// Package flink lists the names that Apache Flink Agents gives to sections,
// classes and arguments, for the code that reads, checks and writes plans.
package flink

// Section is a list of resources in an agent file.
type Section struct {
	Key string
	// Type is the resource type of its entries in a serialized plan.
	Type string
	// Descriptors: an entry has a class, and its other keys are arguments.
	Descriptors bool
	// Recent: Flink added the section after the version that routerctl follows.
	Recent bool
}

// Sections lists every section of an agent file but agents and actions.
var Sections = []Section{
	{Key: "model_routers", Type: "model_router", Descriptors: true},
	{Key: "chat_model_connections", Type: "chat_model_connection", Descriptors: true},
	{Key: "chat_model_setups", Type: "chat_model", Descriptors: true},
	{Key: "decision_model_connections", Type: "decision_model_connection", Descriptors: true},
	{Key: "decision_model_setups", Type: "decision_model", Descriptors: true},
	{Key: "embedding_model_connections", Type: "embedding_model_connection", Descriptors: true},
	{Key: "embedding_model_setups", Type: "embedding_model", Descriptors: true},
	{Key: "vector_stores", Type: "vector_store", Descriptors: true},
	{Key: "mcp_servers", Type: "mcp_server", Descriptors: true},
	{Key: "subagents", Type: "agent", Descriptors: true},
	{Key: "prompts", Type: "prompt"},
	{Key: "tools", Type: "tool"},
	{Key: "skills", Type: "skills"},
	{Key: "rerank_models", Type: "rerank_model", Descriptors: true, Recent: true},
	{Key: "media_providers", Type: "media_provider", Descriptors: true, Recent: true},
	{Key: "media_model_connections", Type: "media_model_connection", Descriptors: true, Recent: true},
}

// SectionNamed returns the section with that key, or nil.
func SectionNamed(key string) *Section {
	for i := range Sections {
		if Sections[i].Key == key {
			return &Sections[i]
		}
	}
	return nil
}

// SectionFor returns the section that holds a resource type, or nil.
func SectionFor(resourceType string) *Section {
	for i := range Sections {
		if Sections[i].Type == resourceType {
			return &Sections[i]
		}
	}
	return nil
}

// RouterArguments lists the arguments that a router reads.
var RouterArguments = []string{
	"candidates", "candidate_descriptions", "default_model", "fallback",
	"strategy_type", "strategy_args", "strategy_executor_class",
	"escalation_tiers", "escalation_max", "escalation_signals",
}

// EscalationArguments lists those of RouterArguments that only a Flink with escalation reads.
var EscalationArguments = []string{"escalation_tiers", "escalation_max", "escalation_signals"}
