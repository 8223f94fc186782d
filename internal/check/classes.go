package check

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"routerctl/internal/classpath"
	"routerctl/internal/config"
	"routerctl/internal/workspace"
	"routerctl/validate"
)

// ClassPaths says where the user's classes are.
type ClassPaths struct{ Java, Python []string }

// Resolve takes lists as the command line gives them, and returns single entries.
// Where there is no list it takes routerctl.yaml's, less the entries that are
// not built yet, for each of which it returns a notice.
func (p ClassPaths) Resolve(conf *config.Config) (resolved ClassPaths, notices []string) {
	choose := func(lists, configured []string) (entries []string) {
		if len(lists) > 0 {
			return splitLists(lists)
		}
		for _, written := range configured {
			entry := conf.Resolve(written)
			if _, err := os.Stat(classpath.Location(entry)); errors.Is(err, fs.ErrNotExist) {
				absent := conf.Fault("%s does not exist, so no class is looked for there", entry)
				notices = append(notices, absent.Error())
			} else {
				entries = append(entries, entry)
			}
		}
		return entries
	}
	resolved.Java = choose(p.Java, conf.Classpath)
	resolved.Python = choose(p.Python, conf.PythonPath)
	return resolved, notices
}

func splitLists(lists []string) (entries []string) {
	for _, list := range lists {
		entries = append(entries, filepath.SplitList(list)...)
	}
	return slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
}

// Open opens what Resolve gives. Hints draw only on the files that the workspace may show.
func (p ClassPaths) Open(w *workspace.Workspace) (classes *validate.Classes, notices []string, err error) {
	resolved, notices := p.Resolve(w.Config)
	if classes, err = validate.OpenClasses(resolved.Java, resolved.Python); err != nil {
		return nil, notices, err
	}
	classes.LimitHints(func(path string) bool {
		file := workspace.File{Path: path}
		if !p.covers(path) {
			file.NamedBy = w.Config.Path
		}
		return w.Confine(file) == nil
	})
	return classes, notices, nil
}

// covers reports whether a file lies in or under an entry that the user typed.
func (p ClassPaths) covers(path string) bool {
	return slices.ContainsFunc(splitLists(slices.Concat(p.Java, p.Python)), func(entry string) bool {
		inside, err := filepath.Rel(classpath.Location(entry), path)
		return err == nil && filepath.IsLocal(inside)
	})
}
