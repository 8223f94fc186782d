package validate

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/plan"
)

// examples returns the plans that the command's tests pair with their output.
func examples(t testing.TB) [][]byte {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testenv.Root(), "cmd", "testdata", "validate", "*", "*"))
	var plans [][]byte
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil && filepath.Ext(path) != ".out" {
			plans = append(plans, data)
		}
	}
	if plans == nil {
		t.Fatal("no example was found")
	}
	return plans
}

// holdInvariants checks what is true of any input, however broken.
func holdInvariants(t *testing.T, data []byte) {
	t.Helper()
	job := plan.Parse(plan.Source{Name: "f", Data: data})
	all := Job(job, Options{})
	failed := false
	for _, d := range all {
		deploymentOnly := slices.ContainsFunc(checkers, func(c checker) bool {
			return c.Stage == deployment && slices.Contains(codesOf([]checker{c}), d.Code)
		})
		failed = failed || d.Severity == Error && !deploymentOnly
		if d.Pos.File != "f" || d.Pos.Line < 1 || d.Pos.Column < 1 || d.Length < 1 || d.Message == "" {
			t.Fatalf("malformed finding %#v on\n%s", d, data)
		}
		if !slices.Contains(allCodes(), d.Code) {
			t.Fatalf("no checker lists %s among its Reports", d.Code)
		}
	}
	if errors := Job(job, Options{ErrorsOnly: true}); (errors != nil) != failed {
		t.Fatalf("errors alone give %v, but a full run gives %v, on\n%s", errors, all, data)
	}
	for _, router := range job.Routers() {
		if faults := Router(router, Options{}); faults != nil && !failed {
			t.Fatalf("the job is valid, but its router has %v, on\n%s", faults, data)
		}
	}
}

func FuzzJob(f *testing.F) {
	for _, data := range examples(f) {
		f.Add(data)
	}
	f.Fuzz(holdInvariants)
}

// TestAnyValueAnywhere puts values of every kind where others belong.
func TestAnyValueAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	intruders, _ := plan.ParseNode("f", []byte(`[null, true, -1, 1e400, "", "a", [], [null], [{}], {}, {"name": []}]`))
	for _, data := range examples(t) {
		root, err := plan.ParseNode("f", data)
		if err != nil {
			continue
		}
		var nodes []*plan.Node
		for queue := []*plan.Node{root}; len(queue) > 0; queue = queue[1:] {
			nodes, queue = append(nodes, queue[0]), append(queue, queue[0].Items...)
			for _, field := range queue[0].Fields {
				queue = append(queue, field.Value)
			}
		}
		for range 2 {
			victim := nodes[random.IntN(len(nodes))]
			saved := *victim
			*victim = *intruders.Items[random.IntN(len(intruders.Items))]
			changed, _ := root.MarshalJSON()
			holdInvariants(t, changed)
			*victim = saved
		}
	}
}

func TestRouterIgnoresLevelsAndLints(t *testing.T) {
	const text = "candidates: [a]\ncache: true\ndefault_model: b # routerctl:ignore unknown-default\nstrategy_type: rule_based"
	router, err := plan.Parse(plan.Source{Name: "f", Data: []byte(text)}).Router("")
	if err != nil {
		t.Fatal(err)
	}
	got := Router(router, Options{Levels: map[string]Severity{"unknown-default": Off, "ignored-cache": Error}})
	if len(got) != 1 || got[0].Code != "unknown-default" {
		t.Errorf("got %v, want unknown-default alone", got)
	}
}

func TestLargePlansAreBounded(t *testing.T) {
	var keys, names strings.Builder
	for i := range maxFindings + 5 {
		fmt.Fprintf(&keys, "key%d: 1\n", i)
		fmt.Fprintf(&names, "m%d, ", i)
	}
	check := func(text string) []Diagnostic {
		return Job(plan.Parse(plan.Source{Name: "f", Data: []byte(text)}), Options{})
	}
	got := check(keys.String() + "candidates: [a]\nstrategy_type: x")
	if len(got) != maxFindings || got[maxFindings-1].Severity != Error || !strings.HasPrefix(got[maxFindings-2].Related[0].Message, "6 more") {
		t.Errorf("%d findings, ending in %#v", len(got), got[len(got)-2:])
	}
	if got := check("candidates: [" + names.String() + "]"); len(got) != 1 || got[0].Code != tooLarge.Code {
		t.Errorf("too many candidates give %d findings", len(got))
	}
}

func TestCodesAreDistinctAndDocumented(t *testing.T) {
	previous := ""
	for _, check := range Checks() {
		if check.Code == previous || !strings.HasSuffix(check.Doc, ".") {
			t.Errorf("%s is defined twice, or its doc is no sentence", check.Code)
		}
		previous = check.Code
	}
}
