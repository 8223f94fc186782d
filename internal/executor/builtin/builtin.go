// Package builtin holds the executors that routerctl supplies itself.
package builtin

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"

	"routerctl/internal/classpath"
	"routerctl/internal/config"
	"routerctl/internal/price"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate"
)

// Options is what a built-in executor may draw on.
type Options struct {
	Router *plan.Router
	Config *config.Config
	Prices *price.Table
	// Embedder returns the client of an embedding model.
	Embedder func(model string) (Embed, error)
}

// New makes the built-in executor that a class is, or that stands in for it.
func New(class string, o Options) (simulate.Executor, error) {
	entry := o.Config.Executors[class]
	name := class
	if entry.StandIn != "" {
		name = classpath.BuiltInPrefix + strings.TrimPrefix(entry.StandIn, classpath.BuiltInPrefix)
	}
	planned, _ := o.Router.Strategy.Args.Value().(map[string]any)
	args := arguments{planned: planned, configured: entry.Args, shared: !slices.Contains(classpath.BuiltIns(), class)}
	switch {
	case len(o.Router.Candidates) == 0:
		return nil, errors.New("the router has no candidates")
	case strings.EqualFold(name, classpath.Similarity):
		return o.newSimilarity(args)
	case strings.EqualFold(name, classpath.Learned):
		return o.newLearned(args)
	case strings.EqualFold(name, classpath.Cheapest):
		return o.newCheapest(args)
	case strings.EqualFold(name, classpath.Fastest):
		return o.newFastest(args)
	}
	return nil, fmt.Errorf("%s: the stand_in %q is not a built-in executor: %s", o.Config.Path, entry.StandIn, suggest.Hint(name, classpath.BuiltIns()))
}

// arguments are a built-in's: the plan's strategy_args, under the args in routerctl.yaml.
type arguments struct {
	planned, configured map[string]any
	// shared: the planned ones were written for the user's class, and may hold anything.
	shared bool
}

// decode fills a struct, whose json tags name the arguments that exist.
func (a arguments) decode(target any) error {
	fields := map[string]reflect.Value{}
	value := reflect.ValueOf(target).Elem()
	for _, field := range reflect.VisibleFields(value.Type()) {
		if name := field.Tag.Get("json"); name != "" {
			fields[name] = value.FieldByIndex(field.Index)
		}
	}
	merged := map[string]any{}
	for name, given := range a.planned {
		if _, exists := fields[name]; exists || !a.shared {
			merged[name] = given
		}
	}
	maps.Copy(merged, a.configured)
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		field, exists := fields[name]
		if !exists {
			return fmt.Errorf("there is no argument %q: %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(fields))))
		}
		encoded, err := json.Marshal(merged[name])
		if err != nil || json.Unmarshal(encoded, field.Addr().Interface()) != nil {
			return fmt.Errorf("the argument %s must be %s", name, describeType(field.Type()))
		}
	}
	return nil
}

func describeType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Map:
		return "a map from each name to " + describeType(t.Elem())
	case reflect.Slice:
		return "a list of strings"
	case reflect.Uint:
		return "a whole number, not negative"
	case reflect.Float64:
		return "a number"
	}
	return "a string"
}

// checkCandidates refuses an argument that names a model which the router cannot select.
func (o Options) checkCandidates(argument string, names iter.Seq[string]) error {
	for _, name := range slices.Sorted(names) {
		if !o.Router.HasCandidate(name) {
			return fmt.Errorf("%s names %q, which is not a candidate: %s", argument, name, suggest.Hint(name, o.Router.CandidateNames()))
		}
	}
	return nil
}

// rounded keeps a score short, and the same on processors that round a sum differently.
func rounded(score float64) *float64 {
	score = math.Round(score*1e4)/1e4 + 0
	return &score
}
