package cmd

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"routerctl/internal/testenv"
)

// actionRunner runs the steps of action.yml as GitHub does, in a shallow clone
// of a pull request. The routerctl on PATH stands in for the build step's.
type actionRunner struct {
	*testing.T
	dir string
	// event holds the values of the expressions that do not name an input.
	event map[string]string
	api   string
}

func (r *actionRunner) shell(script string, variables ...string) (output string, code int) {
	r.Helper()
	command := exec.Command(testenv.Program(r, "bash"), "-eo", "pipefail", "-c", script)
	command.Dir, command.Env = r.dir, append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), variables...)
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		r.Fatal(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// mergeCheckout is what actions/checkout does by default.
const mergeCheckout = `git clone -q --depth=1 --branch merge "file://$PWD" ../checkout`

// newActionRunner opens a pull request with an edit to the plan. Then main moves on by
// another edit, GitHub merges the two, and a script checks something out.
func newActionRunner(t *testing.T, edit, editOfMain, checkout string) *actionRunner {
	testenv.Program(t, "git")
	r := &actionRunner{T: t, dir: t.TempDir()}
	output, code := r.shell(`export GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.invalid}
change() { sed -i.old "$1" "my plans/plan.yaml" && rm "my plans/plan.yaml.old" && git add --all && git commit -q --allow-empty -m "$2"; }
routerctl init "origin/my plans" >/dev/null
cd origin && git init -q -b main && git config uploadpack.allowFilter true && git config uploadpack.allowAnySHA1InWant true
change '' first && git rev-parse HEAD
git switch -q -c feature && change "$EDIT" feature && git rev-parse HEAD
git switch -q main && change "$EDIT_OF_MAIN" main
git switch -q -c merge && git merge -q --no-ff --no-edit feature >/dev/null
`+checkout, "EDIT="+edit, "EDIT_OF_MAIN="+editOfMain)
	if code != 0 {
		t.Fatal(output)
	}
	commits := strings.Fields(output)
	r.dir = filepath.Join(r.dir, "checkout")
	r.event = map[string]string{
		"${{ github.event.pull_request.base.sha }}": commits[0],
		"${{ github.event.pull_request.head.sha }}": commits[1],
		"${{ github.event.pull_request.number }}":   "7",
		"${{ github.token }}":                       "writer",
	}
	return r
}

// step checks a step's exit code, and returns its log followed by its summary.
func (r *actionRunner) step(id string, with map[string]string, wantCode int) string {
	r.Helper()
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct {
			Steps []struct {
				ID, Run string
				Env     map[string]string
			}
		}
	}
	source, _ := os.ReadFile(filepath.Join(testenv.Root(), "action.yml"))
	if err := yaml.Unmarshal(source, &action); err != nil {
		r.Fatal(err)
	}
	values := maps.Clone(r.event)
	for name, input := range action.Inputs {
		value, given := with[name]
		if !given {
			value = cmp.Or(r.event[input.Default], input.Default)
		}
		values["${{ inputs."+name+" }}"] = value
	}
	temp := r.TempDir()
	variables := []string{
		"GITHUB_ACTION_PATH=" + testenv.Root(), "GITHUB_API_URL=" + r.api, "GITHUB_REPOSITORY=acme/jobs", "GITHUB_REF=",
		"RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=" + temp + "/summary", "GITHUB_OUTPUT=" + temp + "/output",
	}
	script := "exit 99"
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Run, "${{") {
			r.Errorf("step %s has an expression in its script", step.ID)
		}
		if step.ID != id {
			continue
		}
		script = step.Run
		for variable, expression := range step.Env {
			value, declared := values[expression]
			if !declared {
				r.Fatalf("%s is not known", expression)
			}
			variables = append(variables, fmt.Sprintf("%s=%s", variable, value))
		}
	}
	log, code := r.shell(script, variables...)
	if code != wantCode {
		r.Errorf("%s with %v: exit code %d, want %d\n%s", id, with, code, wantCode, log)
	}
	summary, _ := os.ReadFile(temp + "/summary")
	return log + "\nSUMMARY\n" + string(summary)
}

func (r *actionRunner) expect(output string, parts ...string) {
	r.Helper()
	for rest := output; len(parts) > 0; parts = parts[1:] {
		var found bool
		if _, rest, found = strings.Cut(rest, parts[0]); !found {
			r.Fatalf("%q is missing from:\n%s", parts[0], output)
		}
	}
}

func TestActionShowsWhatMoves(t *testing.T) {
	t.Parallel()
	r := newActionRunner(t, "s/refund|dispute/refund|dispute|order/", "", mergeCheckout)
	r.expect(r.step("validate", map[string]string{"paths": "\n  my plans \r\n", "strict": "true"}, 0), "1 note in 1 file")
	r.expect(r.step("diff", nil, 0), "SUMMARY", "triage", "order")
	gated := map[string]string{"config": "my plans/routerctl.yaml", "transcripts": "my plans/conversations.jsonl", "diff-flags": "--max-changed=5%\n"}
	r.expect(r.step("diff", gated, 1), "SUMMARY", "20.0%")
	r.expect(r.step("diff", map[string]string{"transcripts": "missing.jsonl"}, 2), "SUMMARY", "could not compare")
	r.expect(r.step("diff", map[string]string{"base": ""}, 0), "no base")
	r.expect(r.step("validate", map[string]string{"paths": "$HOME *"}, 2), "$HOME *: no such file")
}

func TestActionAnnotatesFaults(t *testing.T) {
	t.Parallel()
	r := newActionRunner(t, "s/default_model: lite/default_model: light/", "", mergeCheckout)
	r.expect(r.step("validate", nil, 1), "::error file=my plans/plan.yaml,line=25,")
	r.expect(r.step("diff", nil, 1), "SUMMARY", "light")
}

func TestActionBlamesAPullRequestForItsOwnChangesOnly(t *testing.T) {
	t.Parallel()
	for name, checkout := range map[string]string{
		"the merge":  mergeCheckout,
		"the branch": `git clone -q --depth=1 --branch feature "file://$PWD" ../checkout`,
	} {
		r := newActionRunner(t, "", "s/refund|dispute/refund/", checkout)
		t.Log(name)
		r.expect(r.step("diff", map[string]string{"diff-flags": "--exit-code"}, 0), "SUMMARY", "no plan changed")
	}
}

func TestActionComparesInASparseBloblessCheckout(t *testing.T) {
	t.Parallel()
	const sparse = `git clone -q --depth=1 --branch merge --filter=blob:none --sparse "file://$PWD" ../checkout
git -C ../checkout sparse-checkout set "my plans"`
	r := newActionRunner(t, "s/refund|dispute/refund|dispute|order/", "", sparse)
	r.expect(r.step("diff", nil, 0), "SUMMARY", "triage", "order")
}

func TestActionPutsEveryFindingOnThePage(t *testing.T) {
	t.Parallel()
	r := newActionRunner(t, "", "", mergeCheckout)
	r.shell(`for i in $(seq 10 24); do echo "{candidates: [a], default_model: b$i, strategy_type: rule_based}" >"$i.yaml"; done`)
	r.expect(r.step("validate", nil, 1), "SUMMARY", "15 errors", "b10", "b24")
}
