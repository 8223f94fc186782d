package check

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"routerctl/internal/classpath"
	"routerctl/internal/config"
)

// ClassPaths says where the user's classes are.
type ClassPaths struct{ Java, Python []string }

// Resolve takes lists as the command line gives them, and returns single entries.
// Where there is no list it takes routerctl.yaml's, less the entries that are
// not built yet, for each of which it returns a notice.
func (p ClassPaths) Resolve(conf *config.Config) (resolved ClassPaths, notices []string) {
	choose := func(lists, configured []string) (entries []string) {
		for _, list := range lists {
			entries = append(entries, filepath.SplitList(list)...)
		}
		if len(lists) > 0 {
			return slices.DeleteFunc(entries, func(entry string) bool { return entry == "" })
		}
		for _, written := range configured {
			entry := conf.Resolve(written)
			if _, err := os.Stat(classpath.Location(entry)); errors.Is(err, fs.ErrNotExist) {
				notices = append(notices, fmt.Sprintf("%s: %s does not exist, so no class is looked for there", conf.Path, entry))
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
