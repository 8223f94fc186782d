package score

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate/transcript"
)

// readByID reads some fields of each record of a table or JSON file, by the record's id.
func readByID(path string, fields []string) (map[string][]string, error) {
	// Such a file need hold no prompt, so the id stands in for one.
	reader, err := transcript.Open([]string{path}, transcript.Options{TextField: "id", Fields: fields})
	if err != nil {
		return nil, fmt.Errorf("--labels: %w", err)
	}
	defer reader.Close()
	byID := map[string][]string{}
	for record, err := range reader.All() {
		if err := cmp.Or(err, record.Err); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, max(1, record.Line), err)
		}
		if len(record.Requests) == 0 {
			continue
		}
		id := strings.TrimSpace(record.Requests[0].LastUserMessage().Text())
		if earlier, repeated := byID[id]; repeated && !slices.Equal(earlier, record.Fields) {
			return nil, fmt.Errorf("%s:%d: the id %q is repeated with other values", path, record.Line, id)
		}
		byID[id] = record.Fields
	}
	return byID, nil
}
