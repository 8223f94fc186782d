package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"routerctl/internal/classifier"
	"routerctl/plan"
)

// run finds the changes, those of the router before those of what lies behind it.
func (c *comparison) run() Proof {
	if c.old == nil || c.new == nil {
		c.record(place{"router", "router"}, outline(c.old), outline(c.new))
		return Proof{Equivalent: new(false)}
	}
	c.renames = Renames(c.old, c.new, c.Profile)
	var differs inputs
	if !c.old.Agent.Bare && !c.new.Agent.Bare {
		differs.name = c.value(place{"name", "name"}, c.old.Name, c.new.Name)
	}
	differs.strategy = c.value(place{"language", "language"}, string(c.old.Language), string(c.new.Language))
	differs.strategy = c.strategy() || differs.strategy
	differs.candidates = c.candidates()
	differs.defaultModel = c.value(place{"default_model", "default model"},
		present(c.today(c.old.Default())), present(c.new.Default()))
	c.value(place{"fallback", "fallback"}, c.old.Fallback, c.new.Fallback)
	c.fallbacks()
	c.escalation()
	differs.options = c.jobOptions()

	if c.old.Agent.Bare != c.new.Agent.Bare {
		c.note("One side is a router alone, so models, connections and prompts are taken to be the same.")
	}
	old, new := &c.old.Strategy, &c.new.Strategy
	otherJudge := c.resource(plan.ChatModel, old.JudgeModel, new.JudgeModel,
		place{"strategy_args.judge_model", "judge"})
	otherDecisionModel := c.resource(plan.DecisionModel, old.DecisionModel, new.DecisionModel,
		place{"strategy_args.decision_model", "decision model"})
	differs.decider = otherJudge || otherDecisionModel
	kept := setOf(c.old.CandidateNames())
	keptOrRenamed := setOf(c.allToday(c.old.CandidateNames()))
	for _, name := range c.new.CandidateNames() {
		if kept[name] {
			c.resource(plan.ChatModel, name, name, place{})
		} else if !keptOrRenamed[name] {
			c.resource(plan.ChatModel, "", name, place{})
		}
	}
	return c.prove(differs)
}

// outline is a whole router in brief, or nil.
func outline(router *plan.Router) any {
	if router == nil {
		return nil
	}
	return object{
		"strategy_type": string(router.Strategy.Type),
		"candidates":    list(router.CandidateNames()),
		"default_model": router.Default(),
	}
}

// strategy reports whether the strategy or its arguments differ, other than by a model's name.
func (c *comparison) strategy() bool {
	old, new := &c.old.Strategy, &c.new.Strategy
	argument := func(key, label string) place { return place{"strategy_args." + key, label} }
	before := len(c.changes)
	c.value(place{"strategy_type", "strategy"}, present(string(old.Type)), present(string(new.Type)))
	c.rules()
	c.text(argument("prompt_template", "judge prompt"), old.PromptTemplate, new.PromptTemplate)
	c.text(argument("instructions", "instructions"), old.Instructions, new.Instructions)
	c.value(argument("max_context_chars", "context cap"), present(old.MaxContextChars), present(new.MaxContextChars))
	c.value(argument("min_probability", "minimum probability"), threshold(old), threshold(new))
	c.value(place{"strategy_executor_class", "executor"}, present(old.ExecutorClass), present(new.ExecutorClass))
	oldArguments, newArguments := executorArguments(old), executorArguments(new)
	if old.ExecutorClass == classifier.Class && new.ExecutorClass == classifier.Class {
		const hash = classifier.HashArgument
		c.value(argument(hash, "retrained model"), oldArguments[hash], newArguments[hash])
		delete(oldArguments, hash)
		delete(newArguments, hash)
	}
	c.fields(place{"strategy_args", "executor argument"}, oldArguments, newArguments)
	differs := len(c.changes) > before
	c.value(argument("judge_model", "judge"), present(old.JudgeModel), present(new.JudgeModel))
	c.value(argument("decision_model", "decision model"), present(old.DecisionModel), present(new.DecisionModel))
	return differs
}

// threshold tells 0 from none: with 0, an answer without a probability abstains.
func threshold(strategy *plan.Strategy) any {
	if strategy.MinProbability == nil {
		return nil
	}
	return *strategy.MinProbability
}

func executorArguments(strategy *plan.Strategy) object {
	if strategy.Type != plan.Custom {
		return nil
	}
	return objectOf(strategy.Args)
}

// rules leaves patterns unmasked: one that looks for "password=" is no password.
func (c *comparison) rules() {
	index := func(rules []plan.Rule) (models []string, patterns object) {
		patterns = object{}
		for _, rule := range rules {
			models, patterns[rule.Model] = append(models, rule.Model), rule.Pattern
		}
		return models, patterns
	}
	oldModels, old := index(c.oldRules())
	newModels, new := index(c.new.Strategy.Rules)
	at := func(i int, model string) place {
		return place{"strategy_args.rules." + model, fmt.Sprintf("rule %d (%s)", i+1, model)}
	}
	for i, model := range oldModels {
		if new[model] == nil {
			c.record(at(i, model), old[model], nil).Wordy = true
		}
	}
	for i, model := range newModels {
		if old[model] != new[model] {
			c.record(at(i, model), old[model], new[model]).Wordy = true
		}
	}
	c.order(place{"strategy_args.rules", "rule order"}, oldModels, newModels)
}

// oldRules returns the old router's rules, under the names that their models have now.
func (c *comparison) oldRules() []plan.Rule {
	rules := slices.Clone(c.old.Strategy.Rules)
	for i := range rules {
		rules[i].Model = c.today(rules[i].Model)
	}
	return rules
}

func (c *comparison) escalation() {
	old, new := &c.old.Escalation, &c.new.Escalation
	c.value(place{"escalation_tiers", "escalation tiers"}, list(c.allToday(old.Tiers)), list(new.Tiers))
	// Without a limit of its own, the number of hops only follows the tiers.
	if old.MaxHops < len(old.Tiers)-1 || new.MaxHops < len(new.Tiers)-1 {
		c.value(place{"escalation_max", "escalation hops"}, present(old.MaxHops), present(new.MaxHops))
	}
	// Signals that end both lists alike stay paired when one is put before them.
	olds, news := old.Signals, new.Signals
	tail := 0
	for tail < min(len(olds), len(news)) &&
		equal(signalFields(olds[len(olds)-1-tail]), signalFields(news[len(news)-1-tail])) {
		tail++
	}
	longest := max(len(olds), len(news))
	pad := func(signals []plan.Signal) []plan.Signal {
		return slices.Insert(slices.Clone(signals), len(signals)-tail, make([]plan.Signal, longest-len(signals))...)
	}
	olds, news = pad(olds), pad(news)
	for i := range longest {
		at := place{fmt.Sprint("escalation_signals.", i), fmt.Sprint("signal ", i+1)}
		oldFields, newFields := signalFields(olds[i]), signalFields(news[i])
		if (olds[i].DecisionModel == "") != (news[i].DecisionModel == "") || oldFields == nil || newFields == nil {
			c.value(at, oldFields, newFields)
		} else {
			c.text(at.in("instructions"), olds[i].Instructions, news[i].Instructions)
			delete(oldFields.(object), "instructions")
			delete(newFields.(object), "instructions")
			c.fields(at, oldFields.(object), newFields.(object))
		}
		c.resource(plan.DecisionModel, olds[i].DecisionModel, news[i].DecisionModel, at.in("decision_model"))
	}
}

// signalFields returns an object, or nil for the zero Signal.
func signalFields(signal plan.Signal) any {
	switch {
	case signal.Class != "":
		return object{"signal_class": signal.Class, "args": objectOf(signal.Args)}
	case signal.DecisionModel == "":
		return nil
	}
	fields := object{"decision_model": signal.DecisionModel, "min_probability": signal.MinProbability}
	if signal.Instructions != "" {
		fields["instructions"] = signal.Instructions
	}
	return fields
}

// jobOptions reports whether a failed call would be handled otherwise.
func (c *comparison) jobOptions() (differs bool) {
	for _, name := range plan.OptionNames() {
		unset, exists := c.Profile.OptionDefault(name)
		if !exists {
			continue
		}
		effective := func(router *plan.Router) any {
			text := strings.TrimSpace(cmp.Or(router.Agent.Options[name], c.Settings[name], unset))
			if number, err := strconv.ParseFloat(text, 64); err == nil && number <= 1<<31 {
				return int(max(number, 0))
			}
			return strings.ToUpper(text)
		}
		differs = c.value(place{"config." + name, "option " + name}, effective(c.old), effective(c.new)) || differs
	}
	if differs && (c.old.Agent.Config == nil || c.new.Agent.Config == nil) {
		c.note("One side has no place for job options, so it has Flink's defaults. " +
			"Give its own with --set or in routerctl.yaml.")
	}
	return differs
}
