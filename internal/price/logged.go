package price

import "strings"

// Written returns the price that routerctl.yaml has under a name, or nil.
func (t *Table) Written(name string) *Rate {
	if t == nil {
		return nil
	}
	return t.own[name].rate
}

// RateOf returns the price under a provider's model id, or nil.
func (t *Table) RateOf(id string) *Rate { return t.find(identity{name: id, id: id}).rate }

// KeyBehindPrefix returns the one key of the price file that is an id behind a provider's
// prefix. It returns "" if several providers offer that model, since their prices differ.
func (t *Table) KeyBehindPrefix(id string) (found string) {
	if t == nil || t.file == nil {
		return ""
	}
	for key := range t.file.entries {
		if _, rest, _ := strings.Cut(key, "/"); rest != id {
			continue
		}
		if found != "" {
			return ""
		}
		found = key
	}
	return found
}
