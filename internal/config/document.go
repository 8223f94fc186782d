package config

import (
	"errors"
	"fmt"

	"gopkg.in/yaml.v3"

	"routerctl/plan"
	"routerctl/schema"
)

// ParseDocument reads one of routerctl's own YAML files into a value, after
// checking it against the named schema. It returns the document for its positions.
func ParseDocument(source plan.Source, schemaName string, into any) (*plan.Node, error) {
	document, err := plan.ParseNode(source.Name, source.Data)
	if err != nil {
		return nil, err
	}
	var faults []error
	for _, fault := range schema.Check(schemaName, document) {
		faults = append(faults, fault)
	}
	if faults != nil {
		return nil, errors.Join(faults...)
	}
	if plan.Parse(source).Files[0].JSON {
		// As YAML, some of JSON's escapes would be refused and some characters folded into spaces.
		err = asYAML(document).Decode(into)
	} else {
		// The library keeps a text such as "no" or "1.10" as written, which the document has typed.
		err = yaml.Unmarshal(source.Data, into)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	return document, nil
}

// asYAML returns a JSON value as the YAML library would have parsed it.
func asYAML(value *plan.Node) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value.Text, Line: value.Pos.Line, Column: value.Pos.Column}
	switch value.Kind {
	case plan.String:
		node.Style = yaml.DoubleQuotedStyle
	case plan.List:
		node.Kind = yaml.SequenceNode
		for _, item := range value.Items {
			node.Content = append(node.Content, asYAML(item))
		}
	case plan.Map:
		node.Kind = yaml.MappingNode
		for _, field := range value.Entries() {
			node.Content = append(node.Content, asYAML(field.Key), asYAML(field.Value))
		}
	}
	return node
}
