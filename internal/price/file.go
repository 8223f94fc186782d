package price

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxFileSize is some ten times the size of LiteLLM's whole file.
	maxFileSize = 64 << 20
	// maxEntrySize is a hundred times the size of its largest model.
	maxEntrySize = 1 << 20
	// maxAliases ends a circle of aliases.
	maxAliases = 8
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// file is a file shaped like LiteLLM's model_prices_and_context_window.json.
// A run asks for a few of its thousands of entries, so only those are decoded.
type file struct {
	entries map[string]jsontext.Value
	// today decides which scheduled prices are in force.
	today time.Time
	// decoded holds a listing for each key that was looked up.
	decoded sync.Map
}

// readFile's errors quote nothing, since a repository can name a file that holds secrets.
func readFile(name string, content io.Reader, today time.Time) (*file, error) {
	text := transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	data, err := io.ReadAll(io.LimitReader(text, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s: a price file may be at most %d MiB", name, maxFileSize>>20)
	}
	read := &file{today: today}
	err = json.Unmarshal(data, &read.entries, lenient)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		return nil, fmt.Errorf("%s:%d: not a JSON price file: it breaks off or is no JSON here", name, line)
	}
	// sample_spec documents the format, with zeros for prices.
	delete(read.entries, "sample_spec")
	for key := range read.entries {
		if rateOf(read.entry(key), today) != nil {
			return read, nil
		}
	}
	return nil, fmt.Errorf(
		"%s: no model has input_cost_per_token and output_cost_per_token, as those in LiteLLM's price file do", name)
}

// lookUp reports whether the file lists a key, with or without a price.
func (f *file) lookUp(key string) (listing, bool) {
	if f == nil || f.entries[key] == nil {
		return listing{}, false
	}
	if known, ok := f.decoded.Load(key); ok {
		return known.(listing), true
	}
	model := f.entry(key)
	window, _ := model["max_input_tokens"].(float64)
	found := listing{rate: rateOf(model, f.today), contextWindow: int(window)}
	f.decoded.Store(key, found)
	return found, true
}

// entry returns a key's fields, laid over those of the entry that it is an alias of.
func (f *file) entry(key string) fields {
	merged := fields{}
	for range maxAliases {
		var own fields
		raw := f.entries[key]
		if len(raw) > maxEntrySize || json.Unmarshal(raw, &own, lenient) != nil || own == nil {
			return nil
		}
		target, isAlias := own["alias_of"].(string)
		maps.Copy(own, merged)
		if !isAlias {
			return own
		}
		delete(own, "alias_of")
		merged, key = own, target
	}
	return nil
}

func (f *file) keys() []string {
	if f == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(f.entries))
}
