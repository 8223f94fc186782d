package workspace

import (
	"errors"
	"fmt"
	"path/filepath"

	"routerctl/internal/suite"
	"routerctl/plan"
)

// Suite is a suite with the job that it tests.
type Suite struct {
	*suite.Suite
	Loaded
}

// Suites loads the suites that paths name or hold, by default those in the working folder.
func (w *Workspace) Suites(paths []string) ([]Suite, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	files, err := w.disk.find(paths...)
	if err != nil {
		return nil, err
	}
	var suites []Suite
	var faults []error
	for _, file := range w.Distinct(files) {
		if !file.Found || suite.IsSuite(file.Path) {
			read, err := w.ReadSuite(file)
			suites = append(suites, Suite{Suite: read})
			faults = append(faults, err)
		}
	}
	if len(suites) == 0 {
		return nil, errors.New("no suite found: a suite for NAME.yaml is the file NAME.test.yaml beside it")
	}
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	for i, s := range suites {
		if suites[i].Loaded, err = w.planOnDisk(File{Path: s.Plan, NamedBy: s.Path}); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Path, err)
		}
	}
	return suites, nil
}

// ReadSuite reads a suite, and gives it the path of its plan, ready to open.
func (w *Workspace) ReadSuite(file File) (*suite.Suite, error) {
	source, err := w.Read(file)
	if err != nil {
		return nil, err
	}
	s, err := suite.Parse(source)
	if err != nil {
		return nil, err
	}
	if s.Plan, err = planOf(s); err != nil || s.CasesFrom == nil {
		return s, err
	}
	if s.CasesFrom.File, err = w.labelledFileOf(s); err != nil {
		return nil, fmt.Errorf("%s: %w", s.CasesFromPos(), err)
	}
	return s, nil
}

// labelledFileOf returns the path of a suite's labelled file, whose texts a failure shows.
func (w *Workspace) labelledFileOf(s *suite.Suite) (string, error) {
	path := filepath.FromSlash(s.CasesFrom.File)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(s.Path), path)
	}
	if path == Stdin {
		return "", errors.New("cases_from takes a file, and not standard input")
	}
	if err := w.Confine(File{Path: path, NamedBy: s.Path}); err != nil {
		return "", err
	}
	if !isFile(path) {
		return "", fmt.Errorf("%s is not a file; the path starts at the suite's folder", path)
	}
	return path, nil
}

func planOf(s *suite.Suite) (string, error) {
	switch {
	case filepath.IsAbs(s.Plan):
		return s.Plan, nil
	case s.Plan != "":
		return filepath.Join(filepath.Dir(s.Path), filepath.FromSlash(s.Plan)), nil
	case suite.IsSuite(s.Path):
		stem := s.Path[:len(s.Path)-len(".test"+filepath.Ext(s.Path))]
		for _, extension := range []string{".yaml", ".yml", ".json"} {
			if isFile(stem + extension) {
				return stem + extension, nil
			}
		}
	}
	return "", &plan.Error{Pos: s.Pos(), Message: "the suite names no plan, and none lies beside it", Hint: "add plan: PATH"}
}
