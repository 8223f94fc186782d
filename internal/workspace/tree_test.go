package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEntriesFindTheSameFilesInARevisionAndOnDisk(t *testing.T) {
	t.Chdir(t.TempDir())
	names := []string{
		".hidden/a.yaml", "a.yaml", "b.txt", "node_modules/a.json", "routerctl.yaml",
		"x/.y/a.yaml", "x/a.plan.yml", "x/y/b.JSON", "x/y/c.yaml", "xy/a.yaml",
	}
	for _, name := range names {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	trees := map[string]*tree{"on disk": newDisk(nil), "in a revision": newListed(names, nil, nil)}
	for entry, want := range map[string]string{
		".":            "a.yaml x/a.plan.yml x/y/b.JSON x/y/c.yaml xy/a.yaml",
		"x":            "x/a.plan.yml x/y/b.JSON x/y/c.yaml",
		"b.txt":        "b.txt",
		".hidden":      ".hidden/a.yaml",
		"x*":           "x/a.plan.yml x/y/b.JSON x/y/c.yaml xy/a.yaml",
		"*.txt":        "b.txt",
		"x/*/*.yaml":   "x/.y/a.yaml x/y/c.yaml",
		"**":           "a.yaml x/a.plan.yml x/y/b.JSON x/y/c.yaml xy/a.yaml",
		"**/*.yaml":    "a.yaml x/y/c.yaml xy/a.yaml",
		"x/**":         "x/a.plan.yml x/y/b.JSON x/y/c.yaml",
		"x/**.yml":     "x/a.plan.yml",
		"**/y/*":       "x/y/b.JSON x/y/c.yaml",
		"x*/**/*.yaml": "x/y/c.yaml xy/a.yaml",
		"nowhere/*":    "",
	} {
		for where, tree := range trees {
			files, _, err := tree.match(entry)
			var got []string
			for _, file := range files {
				got = append(got, filepath.ToSlash(file.Path))
			}
			if err != nil || strings.Join(got, " ") != want {
				t.Errorf("%s %s: %v (%v), want %s", entry, where, got, err, want)
			}
		}
	}
}
