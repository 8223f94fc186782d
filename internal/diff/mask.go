package diff

import "routerctl/internal/secret"

// mask returns the value at a path with its credentials hidden.
func (c *comparison) mask(path string, value any) any {
	if _, isFlag := value.(bool); secret.IsKeyName(path) && value != nil && !isFlag {
		return secret.Hidden
	}
	switch value := value.(type) {
	case string:
		if secret.IsKeyUnder(path, value) {
			return secret.Hidden
		}
		return c.credentials().Replace(secret.MaskText(value))
	case []any:
		masked := make([]any, len(value))
		for i, item := range value {
			masked[i] = c.mask(path, item)
		}
		return masked
	case object:
		masked := object{}
		for key, item := range value {
			masked[key] = c.mask(key, item)
		}
		return masked
	}
	return value
}

func (c *comparison) maskProse(text string) string {
	return c.credentials().Replace(secret.MaskProse(text))
}
