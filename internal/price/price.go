// Package price turns token counts into dollars, from LiteLLM's price file or
// from routerctl.yaml, and estimates the counts that nobody recorded.
package price

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"routerctl/internal/suggest"
	"routerctl/plan"
)

// Entry is a model under prices in routerctl.yaml, in dollars per million tokens.
type Entry struct {
	// As names the entry of the price file that applies to this model.
	As             string   `yaml:"as"`
	Input          *float64 `yaml:"input"`
	Output         *float64 `yaml:"output"`
	CachedInput    *float64 `yaml:"cached_input"`
	CacheWrite     *float64 `yaml:"cache_write"`
	CacheWriteHour *float64 `yaml:"cache_write_hour"`
	Reasoning      *float64 `yaml:"reasoning"`
	ContextWindow  int      `yaml:"context_window"`
}

func (e *Entry) rate() *Rate {
	perToken := func(choices ...*float64) float64 { return *cmp.Or(choices...) / 1e6 }
	return &Rate{[]band{{
		input:          perToken(e.Input),
		cachedInput:    perToken(e.CachedInput, e.Input),
		cacheWrite:     perToken(e.CacheWrite, e.Input),
		cacheWriteHour: perToken(e.CacheWriteHour, e.CacheWrite, e.Input),
		output:         perToken(e.Output),
		reasoning:      perToken(e.Reasoning, e.Output),
	}}}
}

// listing is what is known of one model. Either part may be missing.
type listing struct {
	rate          *Rate
	contextWindow int
}

// Table holds prices. A nil Table prices nothing.
type Table struct {
	// own is keyed by a model's name in the plan or its provider's id.
	own  map[string]listing
	file *file
	// ambiguous are the names that stand for two models, so that a price under one fits neither.
	ambiguous []string
}

// Opener opens a file, or says why it may not be read.
type Opener func(path string) (io.ReadCloser, error)

// Load reads a LiteLLM price file, if path is set, and lays entries over it.
// With neither it returns nil.
func Load(open Opener, path string, entries map[string]Entry) (*Table, error) {
	if path == "" && len(entries) == 0 {
		return nil, nil
	}
	table := &Table{own: map[string]listing{}}
	if path != "" {
		content, err := open(path)
		if err != nil {
			return nil, err
		}
		defer content.Close()
		if table.file, err = readFile(path, content, time.Now()); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		own, found := table.file.lookUp(entry.As)
		if entry.As != "" && !found {
			return nil, fmt.Errorf("prices: %q is priced as %q, which the price file lacks%s",
				name, entry.As, table.didYouMean(entry.As))
		}
		if entry.Input != nil && entry.Output != nil {
			own.rate = entry.rate()
		}
		own.contextWindow = cmp.Or(entry.ContextWindow, own.contextWindow)
		table.own[name] = own
	}
	return table, nil
}

func (t *Table) didYouMean(key string) string {
	if nearest := suggest.Nearest(key, t.file.keys()); nearest != "" {
		return fmt.Sprintf("; did you mean %q?", nearest)
	}
	return ""
}

// Rate returns the price of an agent's chat or decision model, or nil if it has none.
func (t *Table) Rate(agent *plan.Agent, model string) *Rate {
	return t.find(identify(agent, model)).rate
}

// RateAs returns the price of a provider's model id, reached through the provider of one of an agent's models.
func (t *Table) RateAs(agent *plan.Agent, model, id string) *Rate {
	return t.find(identity{name: id, id: id, prefix: identify(agent, model).prefix}).rate
}

// ContextWindow returns how many input tokens a model takes, or 0 if that is not known.
func (t *Table) ContextWindow(agent *plan.Agent, model string) int {
	return t.find(identify(agent, model)).contextWindow
}

// find takes each part of a listing from the most specific place that has it.
func (t *Table) find(model identity) (found listing) {
	if t == nil {
		return found
	}
	byName := t.own[model.name]
	if slices.Contains(t.ambiguous, model.name) {
		byName.rate = nil
	}
	inFile, listed := t.file.lookUp(model.prefix + model.id)
	bare, _ := t.file.lookUp(model.id)
	if !listed {
		// Only then: another provider's price is no stand-in for one that we cannot read.
		inFile.rate = bare.rate
	}
	byID := t.own[model.id]
	found.rate = cmp.Or(byName.rate, byID.rate, inFile.rate)
	found.contextWindow = cmp.Or(byName.contextWindow, byID.contextWindow, inFile.contextWindow, bare.contextWindow)
	return found
}

// identity is a model's name in the plan, its provider's id, and what LiteLLM puts before that.
type identity struct{ name, id, prefix string }

// identify takes the name for the id of a model that the plan gives none.
func identify(agent *plan.Agent, name string) identity {
	resource := resourceOf(agent, name)
	if resource == nil {
		return identity{name: name, id: name}
	}
	id := cmp.Or(resource.Args.Get("model_of_azure_deployment").Str(), agent.ModelID(resource), name)
	return identity{name: name, id: id, prefix: keyPrefix(resource.Provider)}
}

func resourceOf(agent *plan.Agent, name string) *plan.Resource {
	return cmp.Or(agent.Resource(plan.ChatModel, name), agent.Resource(plan.DecisionModel, name))
}

// keyPrefix returns what LiteLLM puts before the model ids of one of Flink's providers.
func keyPrefix(provider string) string {
	switch provider {
	case "openai", "openai_completions", "openai_responses":
		return "openai/"
	case "azure_openai":
		return "azure/"
	case "azure":
		return "azure_ai/"
	case "tongyi":
		return "dashscope/"
	case "vllm":
		return "hosted_vllm/"
	case "anthropic", "bedrock", "dashscope", "gemini", "ollama", "typesafe", "watsonx":
		return provider + "/"
	}
	return ""
}
