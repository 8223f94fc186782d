package diff

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"routerctl/internal/secret"
	"routerctl/plan"
)

// object is a JSON object, as plan.Node.Value gives it.
type object = map[string]any

// place is where a change lies, in Flink's names and in words.
type place struct{ path, label string }

// in returns the place of a key within p.
func (p place) in(key string) place { return place{p.path + "." + key, p.label + " " + key} }

// comparison collects the changes of one router.
type comparison struct {
	*common
	old, new *plan.Router
	// renames gives the new name of each renamed candidate.
	renames map[string]string
	changes []Change
	notes   []string
	bothRun bool
	// compared holds the paths of the resources seen so far, and whether each differs.
	compared map[string]bool
}

// record adds a change as it stands. A nil value is an absent one.
func (c *comparison) record(at place, old, new any) *Change {
	kind := Changed
	if old == nil {
		kind = Added
	} else if new == nil {
		kind = Removed
	}
	c.changes = append(c.changes, Change{Kind: kind, Path: at.path, Label: at.label, Old: old, New: new})
	return &c.changes[len(c.changes)-1]
}

// value records two values if they differ, and reports whether they do.
func (c *comparison) value(at place, old, new any) bool {
	if equal(old, new) || c.equalButForKeys(at.path, old, new) {
		return false
	}
	change := c.record(at, c.mask(at.path, old), c.mask(at.path, new))
	change.Masked = !equal(old, change.Old) || !equal(new, change.New)
	return true
}

// text is value for prose, where the empty text is an absent one.
func (c *comparison) text(at place, old, new string) bool {
	if c.sameProse(old, new) {
		return false
	}
	change := c.record(at, present(c.maskProse(old)), present(c.maskProse(new)))
	change.Wordy, change.Masked = true, change.Old != present(old) || change.New != present(new)
	return true
}

// fields is value for each key of two objects, and so on inwards.
func (c *comparison) fields(at place, old, new object) (differs bool) {
	for _, key := range keysOf(old, new) {
		oldInner, oldIsObject := old[key].(object)
		newInner, newIsObject := new[key].(object)
		_, inOld := old[key]
		_, inNew := new[key]
		switch {
		case oldIsObject && newIsObject && !secret.IsName(key):
			differs = c.fields(at.in(key), oldInner, newInner) || differs
		case inOld != inNew && old[key] == nil && new[key] == nil:
			// A key that holds null is not a missing key to the user's code.
			if change := c.record(at.in(key), nil, nil); inOld {
				change.Kind = Removed
			}
			differs = true
		default:
			differs = c.value(at.in(key), old[key], new[key]) || differs
		}
	}
	return differs
}

// order records that the names which both lists hold stand in another order.
func (c *comparison) order(at place, old, new []string) {
	if !slices.Equal(within(old, new), within(new, old)) {
		c.record(at, list(old), list(new)).Kind = Reordered
	}
}

func (c *comparison) note(text string) {
	if !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

// equal compares JSON values, with 1 and 1.0 alike.
func equal(a, b any) bool {
	switch a := a.(type) {
	case json.Number:
		b, ok := b.(json.Number)
		if !ok || !strings.ContainsAny(string(a+b), ".eE") {
			// Long integers can differ by less than a float shows.
			return a == b
		}
		x, _ := a.Float64()
		y, _ := b.Float64()
		return a == b || x == y
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, equal)
	case object:
		b, ok := b.(object)
		return ok && maps.EqualFunc(a, b, equal)
	}
	return reflect.DeepEqual(a, b)
}

// present returns nil for a zero value, which stands for an absent one.
func present[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// list returns names as a JSON value, and nil for none.
func list(names []string) any {
	if len(names) == 0 {
		return nil
	}
	items := make([]any, len(names))
	for i, name := range names {
		items[i] = name
	}
	return items
}

func objectOf(node *plan.Node) object {
	if fields, ok := node.Value().(object); ok {
		return fields
	}
	return object{}
}

func keysOf(a, b object) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// within returns the names that others holds too.
func within(names, others []string) []string {
	held := setOf(others)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !held[name] })
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
