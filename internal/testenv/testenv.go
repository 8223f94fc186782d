// Package testenv finds what some tests need beyond Go: outside data, a JDK,
// Python, a browser. A test skips when it is absent, and fails instead when
// ROUTERCTL_TEST_ALL is set, as it is in CI.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips or fails the test for the stated reason.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("ROUTERCTL_TEST_ALL") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// root is found before any test changes the working folder.
var root = findRoot()

// Root returns the top folder of the project.
func Root() string { return root }

func findRoot() string {
	folder, _ := os.Getwd()
	for folder != filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
		folder = filepath.Dir(folder)
	}
	return folder
}

// Data returns the path of an outside data file or folder, which lies under
// shared/data beside the checkout.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(Root(), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, "outside data is absent: %v", err)
	}
	return path
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed", name)
	}
	return path
}
