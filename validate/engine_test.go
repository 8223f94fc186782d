package validate

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/plan"
)

// engineCase is an edited plan, and what a real engine did with it.
type engineCase struct {
	Base    string
	Edits   []engineEdit
	Verdict string
	Stage   string
	Error   string
}

type engineEdit struct {
	Path   string
	Value  json.RawMessage
	Delete bool
}

// build applies the edits, and keeps the order of keys and the spelling of numbers.
func (c engineCase) build(t *testing.T, bases map[string]json.RawMessage) []byte {
	t.Helper()
	const arguments = "resource_providers/model_router/r/descriptor/arguments"
	root := parseJSON(t, bases[c.Base])
	for _, edit := range c.Edits {
		owner := root
		keys := strings.Split(strings.Replace(edit.Path, "ARGS", arguments, 1), "/")
		last := keys[len(keys)-1]
		for _, key := range keys[:len(keys)-1] {
			if !owner.Get(key).Is(plan.Map) {
				setField(owner, key, &plan.Node{Kind: plan.Map})
			}
			owner = owner.Get(key)
		}
		if edit.Delete {
			isLast := func(field plan.Field) bool { return field.Key.Text == last }
			owner.Fields = slices.DeleteFunc(owner.Fields, isLast)
		} else {
			setField(owner, last, parseJSON(t, edit.Value))
		}
	}
	data, _ := root.MarshalJSON()
	return data
}

func parseJSON(t *testing.T, value []byte) *plan.Node {
	t.Helper()
	list, err := plan.ParseNode("value.json", slices.Concat([]byte("["), value, []byte("]")))
	if err != nil {
		t.Fatal(err)
	}
	return list.Items[0]
}

func setField(owner *plan.Node, key string, value *plan.Node) {
	if old := owner.Get(key); old != nil {
		*old = *value
		return
	}
	field := plan.Field{Key: &plan.Node{Kind: plan.String, Text: key}, Value: value}
	owner.Fields = append(owner.Fields, field)
}

// stricterOnPurpose reports whether a plan that the engine loads may get this
// error all the same. docs/reference/checks.md lists these, with the reasons.
func stricterOnPurpose(found Diagnostic, edits []byte) bool {
	switch found.Code {
	case badValue.Code, missingKey.Code:
		// The engine passes over, or turns into text, what no Flink would write.
		return true
	case unsupportedFeature.Code:
		return strings.HasSuffix(found.Message, "has no escalation")
	case badStrategy.Code:
		return strings.Contains(found.Message, "ſ")
	case badArgument.Code:
		return bytes.Contains(edits, []byte(`max_context_chars","value":18446744073709551621`))
	}
	return false
}

func TestVerdictsAreTheEngines(t *testing.T) {
	folder := testenv.Data(t, "engine/differential")
	var bases map[string]json.RawMessage
	if err := json.Unmarshal(readFile(t, folder, "plan-bases.json"), &bases); err != nil {
		t.Fatal(err)
	}
	compiled := testenv.CompileJava(t, testenv.FlinkAPI("java"), "testdata/engine")
	classes, err := OpenClasses([]string{compiled}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer classes.Close()
	profile, _ := plan.ProfileNamed("pr1042")
	options := Options{Profile: profile, Classes: classes, JDK: 25}

	for line := range bytes.Lines(readFile(t, folder, "plans.jsonl")) {
		var c engineCase
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		job := plan.Parse(plan.Source{Name: "plan.json", Data: c.build(t, bases)})
		var errors []Diagnostic
		badOptions := false
		for _, found := range Job(job, options) {
			if found.Severity == Error {
				errors = append(errors, found)
			}
			badOptions = badOptions || found.Code == badOption.Code
		}
		switch {
		case c.Verdict == "accepted":
			for _, found := range errors {
				if !stricterOnPurpose(found, line) {
					t.Errorf("%s, but the engine accepts %s", found, line)
				}
			}
			if badOptions {
				t.Errorf("a bad option, but the engine reads the options of %s", line)
			}
		case errors == nil && (c.Stage != "config" || !badOptions):
			t.Errorf("no error, but the engine rejects %s", line)
		}
	}
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}
