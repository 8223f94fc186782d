package cmd

import (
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
	dir, base string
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

func newActionRunner(t *testing.T, edit string) *actionRunner {
	testenv.Program(t, "git")
	r := &actionRunner{T: t, dir: t.TempDir()}
	output, code := r.shell(`commit() { git add --all && git -c user.name=test -c user.email=test@example.invalid commit -qm change; }
routerctl init "origin/my plans" >/dev/null
cd origin && git init -q && commit && git rev-parse HEAD
sed -i.old "$EDIT" "my plans/plan.yaml" && commit
git clone -q --depth=1 "file://$PWD" ../checkout`, "EDIT="+edit)
	if code != 0 {
		t.Fatal(output)
	}
	r.dir, r.base = filepath.Join(r.dir, "checkout"), strings.TrimSpace(output)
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
	inputs, temp := map[string]string{}, r.TempDir()
	for name, input := range action.Inputs {
		inputs[name] = strings.ReplaceAll(input.Default, "${{ github.event.pull_request.base.sha }}", r.base)
	}
	maps.Copy(inputs, with)
	variables := []string{"GITHUB_ACTION_PATH=" + testenv.Root(), "RUNNER_TEMP=" + temp, "GITHUB_STEP_SUMMARY=" + temp + "/summary", "GITHUB_OUTPUT=" + temp + "/output"}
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
			value, declared := inputs[strings.TrimSuffix(strings.TrimPrefix(expression, "${{ inputs."), " }}")]
			if !declared {
				r.Fatalf("%s is no input", expression)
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
	r := newActionRunner(t, "s/refund|dispute/refund|dispute|order/")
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
	r := newActionRunner(t, "s/default_model: lite/default_model: light/")
	r.expect(r.step("validate", nil, 1), "::error file=my plans/plan.yaml,line=25,")
	r.expect(r.step("diff", nil, 1), "SUMMARY", "light")
}
