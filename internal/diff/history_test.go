package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/workspace"
	"routerctl/plan"
)

func TestPairVersions(t *testing.T) {
	// A job is written "paths=text", with a comma between paths and a semicolon for a line break.
	versions := func(jobs []string) (all []workspace.Version) {
		for _, written := range jobs {
			paths, text, _ := strings.Cut(written, "=")
			all = append(all, workspace.Version{Paths: strings.Split(paths, ","), Job: plan.Parse(plan.Source{Data: []byte(strings.ReplaceAll(text, ";", "\n"))})})
		}
		return all
	}
	for _, tc := range []struct {
		name           string
		old, new, want []string
	}{
		{"the path comes before the content", []string{"a=1", "b=2"}, []string{"a=2", "b=1"}, []string{"[a] changed [a]", "[b] changed [b]"}},
		{"the likest is the rename", []string{"a=1;2;3", "b=1;2;4"}, []string{"c=1;2;4"}, []string{"[b] renamed [c]", "[a] removed []"}},
		{"unlike files", []string{"x/a=1;2;3"}, []string{"y/a=1;4;5"}, []string{"[] added [y/a]", "[x/a] removed []"}},
		{"another format", []string{"a.yaml=1"}, []string{"a.json=2"}, []string{"[a.yaml] renamed [a.json]"}},
		{"the same agent", []string{"a=agents: [{name: x}]"}, []string{"b=agent_name: x"}, []string{"[a] renamed [b]"}},
		{"a file split in two", []string{"a=1"}, []string{"s,a=2"}, []string{"[a] changed [s a]"}},
		{"jobs that share a file", []string{"s,a=1", "s,b=1"}, []string{"s,b=2"}, []string{"[s b] changed [s b]", "[s a] removed []"}},
	} {
		var got []string
		for _, pair := range PairVersions(versions(tc.old), versions(tc.new)) {
			got = append(got, fmt.Sprintf("%s %s %s", pair.Old.Paths, pair.Status(), pair.New.Paths))
		}
		if !slices.Equal(got, tc.want) {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}
