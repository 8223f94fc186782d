package simulate

import (
	"fmt"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// maxSchemaSteps bounds the check of one answer. A schema of a few lines can
// double the work at each level, and a long answer takes some thousands of steps.
const maxSchemaSteps = 100_000

var errSchemaTooCostly = &Unknown{
	Cause: fmt.Sprintf("checking an answer against its JSON Schema takes more than %d steps,"+
		" which is routerctl's limit", maxSchemaSteps),
	Remedy: "flatten the schema's nested anyOf, oneOf and allOf",
}

// schemaBudget stops a validation that takes too many steps. The library has no limit of
// its own, so the budget joins each subschema as an extension, and leaves by a panic.
type schemaBudget struct {
	mutex sync.Mutex
	left  int
}

type budgetSpent struct{}

// schemaStep charges for one subschema and for its branches, which may fail before they are charged.
type schemaStep struct {
	budget *schemaBudget
	cost   int
}

func (b *schemaBudget) Compile(_ jsonschema.CompilerContext, keywords map[string]any) (jsonschema.ExtSchema, error) {
	step := schemaStep{budget: b, cost: 1}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		branches, _ := keywords[keyword].([]any)
		step.cost += len(branches)
	}
	return step, nil
}

func (s schemaStep) Validate(ctx jsonschema.ValidationContext, value any) error {
	// The library spells out the path to each fault, in time that grows with the square of its length.
	depth := len(ctx.Error("", "").KeywordLocation) / 100
	s.budget.left -= s.cost + depth*depth
	// The library walks a value's members for every subschema that it applies.
	switch value := value.(type) {
	case map[string]any:
		s.budget.left -= len(value) / 16
	case []any:
		s.budget.left -= len(value) / 16
	}
	if s.budget.left < 0 {
		panic(budgetSpent{})
	}
	return nil
}

// validate checks a value against a schema that was compiled with this budget.
func (b *schemaBudget) validate(schema *jsonschema.Schema, value any) (err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	defer func() {
		switch reason := recover(); reason {
		case nil:
		case budgetSpent{}:
			err = errSchemaTooCostly
		default:
			panic(reason)
		}
	}()
	b.left = maxSchemaSteps
	return schema.Validate(value)
}
