package config

import (
	"encoding/json"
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
	data := source.Data
	if json.Valid(data) {
		// The YAML library refuses some of JSON's escapes, and the document is written without them.
		data, _ = document.MarshalJSON()
	}
	// The library keeps a text such as "no" or "1.10" as written, which the document has typed.
	if err := yaml.Unmarshal(data, into); err != nil {
		return nil, fmt.Errorf("%s: %w", source.Name, err)
	}
	return document, nil
}
