package diff

import (
	"encoding/json"
	"fmt"
	"strings"

	"routerctl/internal/secret"
)

// equalButForKeys reports whether two values differ only where one side has
// extract's placeholder and the other a credential. The placeholder stands for
// nothing else, so writing it in a model's place hides no change.
func (c *comparison) equalButForKeys(path string, old, new any) bool {
	if !strings.Contains(fmt.Sprint(old, new), secret.Redacted) {
		return false
	}
	redactor := secret.NewRedactor(c.old.Agent.File.Root, c.new.Agent.File.Root)
	name := path[strings.LastIndex(path, ".")+1:]
	return equal(redacted(redactor, name, old), redacted(redactor, name, new))
}

func (c *comparison) sameProse(old, new string) bool {
	return old == new || c.equalButForKeys("text", old, new)
}

// redacted returns the value of a setting as extract would write it.
func redacted(redactor secret.Redactor, name string, value any) any {
	switch value := value.(type) {
	case string:
		return redactor.Value(name, value)
	case json.Number:
		if secret.IsKeyName(name) {
			return secret.Redacted
		}
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = redacted(redactor, name, item)
		}
		return items
	case object:
		fields := object{}
		for key, item := range value {
			if secret.IsName(name) {
				// Every part of a credential is one.
				fields[key] = redacted(redactor, name, item)
			} else {
				fields[key] = redacted(redactor, key, item)
			}
		}
		return fields
	}
	return value
}
