package workspace

import (
	"io"

	"routerctl/internal/price"
)

// Prices reads the price file that path or else routerctl.yaml names, under the
// prices that routerctl.yaml gives itself. With none of these it returns nil.
func (w *Workspace) Prices(path string) (*price.Table, error) {
	configured := w.Config.Prices
	if path == "" && configured.File != "" {
		path = w.Config.Resolve(configured.File)
	}
	open := func(path string) (io.ReadCloser, error) { return w.disk.files.Open(path) }
	return price.LoadWith(open, path, configured.Models)
}
