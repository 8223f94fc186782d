package diff

import (
	"slices"
	"strings"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/analysis"
	"routerctl/plan"
	"routerctl/validate"
)

// Proof says whether two routers select the same model for every request.
type Proof struct {
	// Equivalent is nil for "not proved".
	Equivalent *bool
	// Witnesses has one text for each pair of old and new model that was found.
	Witnesses []Witness
	// Why says what prevented a proof or, beside witnesses, why other pairs may exist.
	Why string
}

// inputs says which of the things that a strategy may read differ.
type inputs struct {
	name, strategy, candidates, defaultModel, options bool
	// decider is the judge or decision model, with all that lies behind it.
	decider bool
}

func (c *comparison) prove(differs inputs) Proof {
	old, new := c.old.Strategy.Type, c.new.Strategy.Type
	switch {
	case !c.runs(c.old):
		return Proof{Why: "Flink refuses the old router"}
	case !c.runs(c.new):
		return Proof{Why: "Flink refuses the new router"}
	}
	switch c.bothRun = true; {
	case old != new:
		return Proof{Why: "the strategies differ"}
	case new == plan.RuleBased:
		return c.proveRules()
	}
	if why := c.doubt(differs); why != "" {
		return Proof{Why: why}
	}
	same := true
	return Proof{Equivalent: &same}
}

// runs reports whether Flink would build a router, given that its classes exist.
func (c *comparison) runs(router *plan.Router) bool {
	options := validate.Options{
		Profile:   c.Profile,
		JDK:       c.JDK,
		Executors: []string{router.Strategy.ExecutorClass},
	}
	return len(validate.Router(router, options)) == 0
}

// doubt names a difference that a model or the user's code could act on, or returns "".
func (c *comparison) doubt(differs inputs) string {
	who := map[plan.StrategyType]string{
		plan.LLMJudge:        "the judge",
		plan.DecisionRouting: "the decision model",
		plan.Custom:          "the executor",
	}[c.new.Strategy.Type]
	custom := c.new.Strategy.Type == plan.Custom
	switch {
	case differs.strategy || differs.decider:
		return who + " is set up differently"
	case differs.candidates:
		return who + " is shown different candidates"
	case differs.defaultModel:
		return "another model is selected when " + who + " abstains"
	case !custom && c.anchorDiffers():
		return who + " sees a request with the default model's prompt and skills, which differ"
	case !custom && differs.options:
		return "a failed call to " + who + " is handled differently"
	case custom && differs.name:
		return who + " can read the router's name"
	case custom && c.old.DefaultModel != c.new.DefaultModel:
		return who + " can tell a default_model that is written out from one that is not"
	case custom && !sameToCode(c.old.Strategy.Args, c.new.Strategy.Args):
		return who + " can tell 1 from 1.0, and can read the order of a map in its arguments"
	}
	return ""
}

// anchorDiffers reports whether the default model would prepare a request
// otherwise. One that cannot be created prepares nothing.
func (c *comparison) anchorDiffers() bool {
	if c.old.Agent.Bare || c.new.Agent.Bare {
		return false
	}
	old := declared{c.old.Agent.Resource(plan.ChatModel, c.old.Default()), c.old.Agent}
	new := declared{c.new.Agent.Resource(plan.ChatModel, c.new.Default()), c.new.Agent}
	if old.Resource == nil || new.Resource == nil {
		return old.Resource != new.Resource
	}
	if !c.samePrompt(old, new) || !slices.Equal(namesIn(old.Args.Get("skills")), namesIn(new.Args.Get("skills"))) {
		return true
	}
	connected := func(d declared) bool {
		return d.agent.Resource(plan.ChatModelConnection, d.Args.Get("connection").Str()) != nil
	}
	adds := new.promptText() != "" || new.hasSkills()
	return old.Class != new.Class && (adds || old.Provider == "" || new.Provider == "") ||
		adds && connected(old) != connected(new) ||
		new.hasSkills() && c.compared["skills"] ||
		new.needsServer() && c.compared["mcp_server"]
}

// sameToCode reports whether equal arguments also reach an executor with the
// same types and, below the top level, with their keys in the same order.
func sameToCode(old, new *plan.Node) bool {
	var same func(a, b *plan.Node) bool
	same = func(a, b *plan.Node) bool {
		if a.Is(plan.Number) && b.Is(plan.Number) {
			return strings.ContainsAny(a.Text, ".eE") == strings.ContainsAny(b.Text, ".eE")
		}
		return slices.EqualFunc(a.Elements(), b.Elements(), same) &&
			slices.EqualFunc(a.Entries(), b.Entries(), func(x, y plan.Field) bool {
				return x.Key.Text == y.Key.Text && same(x.Value, y.Value)
			})
	}
	differs := func(field plan.Field) bool { return !same(field.Value, new.Get(field.Key.Text)) }
	return !slices.ContainsFunc(old.Entries(), differs)
}

func (c *comparison) proveRules() Proof {
	same := func(a, b plan.Rule) bool { return a.Model == b.Model && a.Pattern == b.Pattern }
	sameDefault := c.today(c.old.Default()) == c.new.Default()
	sameRules := slices.EqualFunc(c.oldRules(), c.new.Strategy.Rules, same)
	if c.old.Language == c.new.Language && sameDefault && sameRules {
		return Proof{Equivalent: new(true)}
	}
	key := [2]*plan.Resource{c.old.Resource, c.new.Resource}
	// Renames depend on the agent, so a proof that rests on them serves no other.
	shareable := len(c.renames) == 0
	if proof, known := c.proofs[key]; known && shareable {
		return proof
	}
	old, oldErr := c.routing(c.old)
	new, newErr := c.routing(c.new)
	if oldErr != nil || newErr != nil {
		return Proof{Why: "a pattern cannot be read"}
	}
	old.Default, old.Models = c.today(old.Default), c.allToday(old.Models)
	result := analysis.Compare(old, new)
	proof := Proof{Equivalent: result.Equivalent, Why: result.Why}
	for _, witness := range result.Witnesses {
		proof.Witnesses = append(proof.Witnesses, Witness(witness))
	}
	if shareable {
		c.proofs[key] = proof
	}
	return proof
}

// routing compiles a router's rules in the dialect of its own language.
func (c *comparison) routing(router *plan.Router) (analysis.Routing, error) {
	dialect, _ := pattern.ForJDK(c.JDK)
	if router.Language == plan.Python {
		dialect = pattern.Python
	}
	routing := analysis.Routing{Default: router.Default()}
	for _, rule := range router.Strategy.Rules {
		compiled, err := pattern.Compile(rule.Pattern, dialect)
		if err != nil {
			return routing, err
		}
		routing.Patterns, routing.Models = append(routing.Patterns, compiled), append(routing.Models, rule.Model)
	}
	return routing, nil
}
