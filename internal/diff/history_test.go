package diff

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"routerctl/plan"
)

func TestPairVersions(t *testing.T) {
	// A job is written "paths=text", with a comma between paths and a semicolon for a line break.
	versions := func(jobs []string) (all []Version) {
		for _, written := range jobs {
			paths, text, _ := strings.Cut(written, "=")
			all = append(all, Version{Paths: strings.Split(paths, ","), Job: plan.Parse(plan.Source{Data: []byte(strings.ReplaceAll(text, ";", "\n"))})})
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

func TestThousandsOfRenamesFindTheirOwnPlans(t *testing.T) {
	const count = 3000
	version := func(folder string, i int, lines ...string) Version {
		text := "a: 1\nb: 2\nc: 3\n" + strings.Join(lines, "\n")
		return Version{
			Paths: []string{fmt.Sprintf("%s/%d.yaml", folder, i)},
			Job:   plan.Parse(plan.Source{Data: []byte(text)}),
		}
	}
	var olds, edited, twins, editedTwins []Version
	for i := range count {
		olds = append(olds, version("old", i, fmt.Sprint("own: ", i), "edited: no"))
		edited = append(edited, version("new", count-1-i, fmt.Sprint("own: ", count-1-i), "edited: yes"))
		twins = append(twins, version("old", i, "edited: no"))
		editedTwins = append(editedTwins, version("new", i, "edited: yes"))
	}
	for name, pairs := range map[string][]Versions{
		"with a line of their own": PairVersions(olds, edited),
		"all alike":                PairVersions(twins, editedTwins),
	} {
		for _, pair := range pairs {
			if pair.Status() != Renamed || path.Base(pair.Old.Paths[0]) != path.Base(pair.New.Paths[0]) {
				t.Fatalf("plans %s: %v became %v", name, pair.Old.Paths, pair.New.Paths)
			}
		}
	}
}
