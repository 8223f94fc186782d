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
	options := transcript.Options{FieldsOnly: true, Fields: append([]string{"id"}, fields...)}
	reader, err := transcript.Open([]string{path}, options)
	if err != nil {
		return nil, fmt.Errorf("--labels: %w", err)
	}
	defer reader.Close()
	byID := map[string][]string{}
	for record, err := range reader.All() {
		if err := cmp.Or(err, record.Err); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, max(1, record.Line), err)
		}
		if len(record.Fields) == 0 || strings.TrimSpace(record.Fields[0]) == "" {
			continue
		}
		id, values := strings.TrimSpace(record.Fields[0]), record.Fields[1:]
		if earlier, repeated := byID[id]; repeated && !slices.Equal(earlier, values) {
			return nil, fmt.Errorf("%s:%d: the id %q is repeated with other values", path, record.Line, id)
		}
		byID[id] = values
	}
	return byID, nil
}
