package main

import (
	"go/build"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. One may import only from the layers below its own.
var layers = [][]string{
	{"internal/flink", "internal/suggest", "internal/worddiff", "internal/git", "internal/subprocess", "internal/stats"},
	{"internal/period", "internal/words"},
	{"plan", "internal/pattern/syntax"},
	{"internal/describe", "internal/secret", "internal/classpath", "internal/format", "internal/classifier"},
	{"internal/pattern/automaton", "internal/pattern/backtrack"},
	{"internal/pattern", "schema"},
	{"internal/pattern/analysis"},
	{"validate"},
	{"simulate", "simulate/transcript/internal/jsonscan", "simulate/transcript/internal/spool"},
	{"simulate/transcript/internal/parquetjson"},
	{"simulate/fake", "simulate/transcript", "internal/price", "internal/journal"},
	{"internal/config", "internal/runfile", "internal/convert", "internal/loader", "internal/extract"},
	{"internal/summary", "internal/score", "internal/live", "internal/scaffold"},
	{"internal/replay", "internal/diff"},
	{"internal/suite"},
	{"internal/workspace"},
	{"internal/check", "internal/executor/builtin"},
	{"internal/executor", "internal/learn", "internal/grade", "internal/inspect"},
	{"internal/session"},
	{"internal/render"},
	{"cmd"},
	{"."},
}

// onlyIn lists the packages that alone may import another, so that what routerctl
// can do to a machine, and how it talks to its user, each stay in few places.
var onlyIn = map[string][]string{
	"github.com/spf13/cobra": {"cmd"},
	"github.com/spf13/pflag": {"cmd"},
	"net/http":               {"internal/live"},
	"os/exec":                {"internal/git", "internal/subprocess", "internal/executor", "internal/extract"},
	"routerctl/internal/git": {"internal/workspace"},
}

// isSupport reports whether a folder is no part of the binary.
func isSupport(folder string) bool {
	top, _, _ := strings.Cut(folder, "/")
	name := filepath.Base(folder)
	return top == "bench" || top == "examples" || top == "action" ||
		strings.HasSuffix(name, "test") || slices.Contains([]string{"testdata", "testenv", "gentables"}, name)
}

func layerOf(folder string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) })
}

func TestImportsLeadOnlyDownwards(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	err = fs.WalkDir(os.DirFS("."), ".", func(folder string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if isSupport(folder) || folder != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		source, _ := build.ImportDir(folder, 0) // a folder without Go files has none below
		if len(source.GoFiles) == 0 {
			return nil
		}
		if folder != "." && !strings.Contains(string(page), "| `"+folder+"` |") {
			t.Errorf("%s has no row in docs/architecture.md", folder)
		}
		checkImports(t, folder, source.Imports)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func checkImports(t *testing.T, folder string, imports []string) {
	if layerOf(folder) < 0 {
		t.Errorf("%s is in no layer", folder)
	}
	for _, path := range imports {
		if allowed, limited := onlyIn[path]; limited && !slices.Contains(allowed, folder) {
			t.Errorf("%s imports %s, which only %v may", folder, path, allowed)
		}
		imported, ours := strings.CutPrefix(path, "routerctl/")
		if ours && (isSupport(imported) || layerOf(imported) >= layerOf(folder)) {
			t.Errorf("%s imports %s, which is not below it", folder, imported)
		}
	}
}
