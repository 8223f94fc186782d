package check

import (
	"fmt"
	"slices"

	"routerctl/validate"
)

// foldReleaseNotes keeps the first file's note on each thing that the release lacks, and has it
// count the others. One line in routerctl.yaml answers them all, and they would bury the rest.
func foldReleaseNotes(all []validate.Diagnostic) (kept []validate.Diagnostic) {
	firstOf := map[string]int{}
	repeats := map[int][]validate.Diagnostic{}
	for _, d := range all {
		if d.Code == "not-in-release" && d.Severity == validate.Note {
			first, seen := firstOf[d.Message]
			if !seen {
				firstOf[d.Message] = len(kept)
			} else if kept[first].Pos.File != d.Pos.File {
				repeats[first] = append(repeats[first], d)
				continue
			}
		}
		kept = append(kept, d)
	}
	for first, others := range repeats {
		more := validate.Related{
			Pos:     others[0].Pos,
			Message: fmt.Sprintf("and %d more like it, from here on", len(others)),
		}
		kept[first].Related = append(slices.Clip(kept[first].Related), more)
	}
	return kept
}
