package summary

import (
	"io"

	"routerctl/internal/runfile"
)

// OfFiles reads a run file, or those of all shards of a run, and returns exactly
// the summary of the single run. It calls each, if set, for every decision in input order.
func OfFiles(paths []string, stdin io.Reader, each func(*runfile.Decision) error) (*Summary, error) {
	files, err := runfile.Open(paths, stdin)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	run, err := files.Merge()
	if err != nil {
		return nil, err
	}
	return sumUp(files, run, each)
}

func sumUp(files *runfile.Files, run runfile.Run, each func(*runfile.Decision) error) (*Summary, error) {
	sums := NewSums()
	err := files.Each(func(d *runfile.Decision) error {
		sums.Add(d)
		if each != nil {
			return each(d)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return sums.Summary(run), nil
}
