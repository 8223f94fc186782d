package workspace

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"routerctl/internal/price"
)

// Prices reads the price file that path or else routerctl.yaml names, under the
// prices that routerctl.yaml gives itself. With none of these it returns nil.
func (w *Workspace) Prices(path string) (*price.Table, error) {
	configured := w.Config.Prices
	file := File{Path: path}
	if path == "" && configured.File != "" {
		file = File{Path: w.Config.Resolve(configured.File), NamedBy: w.Config.Path}
	}
	open := func(string) (io.ReadCloser, error) {
		if err := w.checkPlain(file); err != nil {
			return nil, err
		}
		return os.Open(file.Path)
	}
	table, err := price.Load(open, file.Path, configured.Models)
	if err == nil {
		return table, nil
	}
	if w.Config.Path != "" {
		if withheld := w.Confine(File{Path: w.Config.Path}); withheld != nil {
			return nil, fmt.Errorf("the prices cannot be read: %w", withheld)
		}
	}
	if file.Path == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A shared price list may lie anywhere, but what is wrong with it may quote it.
	if withheld := w.Confine(file); withheld != nil {
		return nil, fmt.Errorf("the prices cannot be read: %w", withheld)
	}
	return nil, err
}
