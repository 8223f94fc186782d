package testenv

import (
	"io/fs"
	"path/filepath"
	"testing"
)

// DependOnProject is for a test that builds the project in another process. Go keeps a test's
// result until a folder that the test itself has listed changes, so this lists them all.
func DependOnProject(t testing.TB) {
	t.Helper()
	err := filepath.WalkDir(Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
