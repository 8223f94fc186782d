package cmd

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/render"
	"routerctl/internal/testenv"
	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/schema"
	"routerctl/validate"
)

// A case is a plan in testdata/validate, whose first line may be "# flags: ...",
// and which may end in a routerctl.yaml after configMark.
// One in ok/ must be silent, one in err/ has its output beside it, and one in
// checks/ has its output in docs/reference/checks.md.
const validateCases = "testdata/validate"

// validateCase runs validate on a case, which output calls plan.yaml or plan.json.
func validateCase(t *testing.T, path string, more ...string) (input, flags, output string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	input = string(data)
	if rest, ok := strings.CutPrefix(input, "# flags: "); ok {
		flags, input, _ = strings.Cut(rest, "\n")
	}
	planText, config := splitCase(t, input)
	var out bytes.Buffer
	a := &app{stdin: strings.NewReader(planText), stdout: render.Terminal{Writer: &out}, stderr: render.Terminal{Writer: &out}}
	args := slices.Concat([]string{"validate", "-"}, strings.Fields(flags), more)
	if i := slices.Index(args, "job.jar"); i >= 0 {
		args[i] = jobJar(t)
	}
	if i := slices.Index(args, "built-for-21"); i >= 0 {
		args[i] = classesFor21(t)
	}
	for _, note := range []string{"not-in-release", "no-router"} {
		// These are true of most cases, and beside their point.
		if !strings.Contains(path, note) {
			args = append(args, "--ignore", note)
		}
	}
	names := []string{workspace.StdinName, "plan" + filepath.Ext(path)}
	if config != "" {
		args = append(args, "--config", config)
		names = append(names, config, "routerctl.yaml")
	}
	a.run(t.Context(), args)
	return input, flags, strings.NewReplacer(names...).Replace(out.String())
}

func casesIn(t *testing.T, folder string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(validateCases, folder, "*"))
	paths = slices.DeleteFunc(paths, func(path string) bool { return filepath.Ext(path) == ".out" })
	if len(paths) == 0 {
		t.Fatalf("no case in %s", folder)
	}
	return paths
}

func compareGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile(path); string(want) != got {
		t.Errorf("%s is stale; run go test ./cmd -run %s -update, and read the difference", path, t.Name())
	}
}

func TestValidateFindsFaults(t *testing.T) {
	for _, path := range casesIn(t, "err") {
		_, _, output := validateCase(t, path)
		compareGolden(t, strings.TrimSuffix(path, filepath.Ext(path))+".out", output)
	}
}

func TestValidateLeavesSoundPlansAlone(t *testing.T) {
	for _, path := range casesIn(t, "ok") {
		if _, _, output := validateCase(t, path); !strings.HasPrefix(output, "no problems") {
			t.Errorf("%s:\n%s", path, output)
		}
	}
}

func TestValidateJSONFitsItsSchema(t *testing.T) {
	for _, path := range append(casesIn(t, "err"), casesIn(t, "ok")...) {
		_, _, output := validateCase(t, path, "--format", "json")
		document, err := plan.ParseNode(path, []byte(output))
		if err != nil {
			t.Fatal(err)
		}
		for _, fault := range schema.Check("validate", document) {
			t.Error(fault)
		}
	}
}

// TestValidateChecksPage writes the part of docs/reference/checks.md that follows its marker.
func TestValidateChecksPage(t *testing.T) {
	const marker = "<!-- The rest is generated: go test ./cmd -run Validate -update -->\n"
	page := filepath.Join(testenv.Root(), "docs", "reference", "checks.md")
	old, _ := os.ReadFile(page)
	introduction, _, found := strings.Cut(string(old), marker)
	if !found {
		t.Fatalf("%s has lost its marker", page)
	}
	var table, sections strings.Builder
	table.WriteString("\n| Code | Level | Finds |\n|---|---|---|\n")
	for _, check := range validate.Checks() {
		summary, _, _ := strings.Cut(check.Doc, ". ")
		fmt.Fprintf(&table, "| [%s](#%[1]s) | %s | %s |\n", check.Code, check.Severity, strings.ReplaceAll(strings.TrimSuffix(summary, "."), "|", `\|`))
		fmt.Fprintf(&sections, "\n### %s\n\n%s\n", check.Code, check.Doc)
		path := filepath.Join(validateCases, "checks", check.Code+".yaml")
		if _, err := os.Stat(path); err != nil {
			t.Errorf("check %s has no example: add %s", check.Code, path)
			continue
		}
		input, flags, output := validateCase(t, path)
		if !strings.Contains(output, "["+check.Code+"]") {
			t.Errorf("%s does not show its check:\n%s", path, output)
		}
		fmt.Fprintf(&sections, "\n```yaml\n%s```\n", input)
		if flags != "" {
			fmt.Fprintf(&sections, "\nWith `%s`:\n", flags)
		}
		fmt.Fprintf(&sections, "\n```text\n%s\n```\n", output[:max(strings.LastIndex(output, "\n\n"), 0)])
	}
	compareGolden(t, page, introduction+marker+table.String()+sections.String())
}
