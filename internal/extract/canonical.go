package extract

import (
	"slices"
	"strings"

	"routerctl/internal/secret"
	"routerctl/plan"
)

// canonical returns a copy of a plan without credentials, and with its maps in a stable order.
func canonical(root *plan.Node, redactor secret.Redactor) *plan.Node {
	return place{redactor: redactor}.copy(root)
}

// place is what the keys above a value say of it.
type place struct {
	redactor secret.Redactor
	// name is the value's key, or that of the credential which it is a part of.
	name string
	// inSettings: keys name settings here. Elsewhere they may name a tool, say, "get_token".
	inSettings bool
	// inStrategy: maps keep their order, which is the priority of rules and may matter to an executor.
	inStrategy bool
	// byModel is "rules" or "candidate_descriptions" within those maps, whose keys are models.
	byModel string
	// inTriggers: lists are in the order in which reflection happened to find the actions.
	inTriggers bool
}

func (p place) under(key string, value *plan.Node) place {
	switch {
	case value.Get("resource_providers") != nil:
		return place{redactor: p.redactor}
	case p.inSettings && secret.IsName(p.name):
		return p
	case p.name == "rules" || p.name == "candidate_descriptions":
		p.byModel = p.name
	}
	p.name = key
	if !p.inSettings && (value.Is(plan.Map) || value.Is(plan.List)) {
		p.name = ""
	}
	p.inSettings = p.inSettings || key == "arguments" || key == "config"
	p.inStrategy = p.inStrategy || key == "strategy_args"
	p.inTriggers = p.inTriggers || key == "actions_by_event"
	if p.byModel != "" {
		p.name = ""
	}
	return p
}

func (p place) copy(node *plan.Node) *plan.Node {
	if node.Kind == plan.String || node.Kind == plan.Number && secret.IsKeyName(p.name) {
		return text(p.redact(node.Text))
	}
	copied := &plan.Node{Kind: node.Kind, Text: node.Text}
	for _, item := range node.Items {
		copied.Items = append(copied.Items, p.copy(item))
	}
	for _, field := range node.Fields {
		value := p.under(field.Key.Text, field.Value).copy(field.Value)
		copied.Fields = append(copied.Fields, plan.Field{Key: field.Key, Value: value})
	}
	if !p.inStrategy {
		slices.SortFunc(copied.Fields, func(a, b plan.Field) int { return strings.Compare(a.Key.Text, b.Key.Text) })
	}
	if p.inTriggers {
		slices.SortFunc(copied.Items, func(a, b *plan.Node) int { return strings.Compare(a.Text, b.Text) })
	}
	return copied
}

func (p place) redact(value string) string {
	switch {
	case p.byModel == "rules", p.name == "inputSchema":
		return p.redactor.Pattern(value)
	case p.byModel != "":
		return p.redactor.Prose(value)
	case p.name == "serializedResource":
		// Prompts and tools are JSON inside a string.
		if inner, err := plan.ParseNode("resource.json", []byte(value)); err == nil && inner.Is(plan.Map) {
			written, _ := canonical(inner, p.redactor).MarshalJSON()
			return string(written)
		}
	}
	return p.redactor.Value(p.name, value)
}

func text(value string) *plan.Node { return &plan.Node{Kind: plan.String, Text: value} }
