package price

import (
	"maps"
	"slices"

	"routerctl/plan"
)

// Across returns the prices for comparing agents. A price under a name follows
// its model through a rename, and is left out where the name does not stand for
// the same model in all of them. It also returns those names.
func (t *Table) Across(agents ...*plan.Agent) (*Table, []string) {
	if t == nil {
		return nil, nil
	}
	shared := &Table{own: maps.Clone(t.own), file: t.file}
	for _, before := range agents {
		for _, after := range agents {
			Inherit(shared.own, before, after)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(shared.own)) {
		models := map[identity]bool{}
		for _, agent := range agents {
			if resourceOf(agent, name) != nil {
				models[identify(agent, name)] = true
			}
		}
		if len(models) > 1 && shared.own[name].rate != nil {
			shared.ambiguous = append(shared.ambiguous, name)
		}
	}
	return shared, shared.ambiguous
}

// Inherit gives a model that was renamed the setting under its name before, unless it has its own.
// Unlike a diff, it asks only for the same provider's model: another temperature changes no price.
// Several names for one model are paired in their order.
func Inherit[T any](byName map[string]T, before, after *plan.Agent) {
	gone := map[identity][]string{}
	for _, name := range modelsOnlyIn(before, after) {
		model := behind(before, name)
		gone[model] = append(gone[model], name)
	}
	for _, name := range modelsOnlyIn(after, before) {
		model := behind(after, name)
		formerNames := gone[model]
		if formerNames == nil {
			continue
		}
		if len(formerNames) > 1 {
			gone[model] = formerNames[1:]
		}
		setting, hadOne := byName[formerNames[0]]
		if _, hasOwn := byName[name]; hadOne && !hasOwn {
			byName[name] = setting
		}
	}
}

// behind identifies the model that a name stands for.
func behind(agent *plan.Agent, name string) identity {
	model := identify(agent, name)
	model.name = ""
	return model
}

func modelsOnlyIn(agent, other *plan.Agent) (names []string) {
	for _, resource := range agent.Resources {
		isModel := resource.Type == plan.ChatModel || resource.Type == plan.DecisionModel
		if isModel && resourceOf(other, resource.Name) == nil {
			names = append(names, resource.Name)
		}
	}
	return names
}
