package workspace

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"routerctl/internal/git"
	"routerctl/plan"
)

// disk is the whole file system. Unlike os.DirFS it takes paths as users write
// them, absolute ones and those that start with .. included.
type disk struct{}

func (disk) Open(name string) (fs.File, error)          { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

func newDisk(read func(File) (plan.Source, error)) *tree {
	here, _ := os.Getwd() // without it, only equal spellings are one file
	return &tree{
		files: disk{},
		read:  read,
		spell: filepath.FromSlash,
		identity: func(path string) string {
			if path == Stdin || filepath.IsAbs(path) {
				return filepath.Clean(path)
			}
			return filepath.Join(here, path)
		},
		ignored: func(folder string) map[string]bool { return git.Ignored(context.Background(), folder) },
	}
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
