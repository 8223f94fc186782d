// Package score reads the labels and scores that come with recorded requests.
package score

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate/transcript"
)

// Options says where labels and scores are found.
type Options struct {
	// Label is the field that holds the right model, or a key of LabelModels.
	Label       string
	LabelModels map[string]string
	// Score holds the fields that say how well single models did, as typed: MODEL=FIELD.
	Score []string
	// Scores is the field whose object holds a score for each model.
	Scores string
	// File, if set, holds these fields in place of the transcripts, under each request's id.
	File string
}

// Any reports whether labels or scores are asked for.
func (o Options) Any() bool { return o.Label != "" || o.Scores != "" || len(o.Score) > 0 }

// Marks is what is known of the right route for a request.
type Marks struct {
	// Label is a candidate or, if it names none, as written. It is empty if there is none.
	Label string
	// Scores are in the order of Reader.Models, less the missing ones.
	Scores []runfile.ModelScore
}

// Reader reads marks for the candidates of some routers. It is safe for concurrent use.
type Reader struct {
	// Models lists those that may have a score. Of two, the weak one comes first.
	Models []string

	candidates []string
	// fields are the names to read. The others say where among them a value is, or hold -1.
	fields        []string
	label, scores int
	own           map[string]int
	// labelModels is Options.LabelModels, with each key also in lower case.
	labelModels map[string]string
	// joined holds the fields of Options.File by id, and is nil without one.
	joined map[string][]string
}

// NewReader returns a Reader for at least one router.
func NewReader(options Options, routers ...*plan.Router) (*Reader, error) {
	r := &Reader{own: map[string]int{}, labelModels: map[string]string{}}
	for _, router := range routers {
		for _, name := range router.CandidateNames() {
			if !slices.Contains(r.candidates, name) {
				r.candidates = append(r.candidates, name)
			}
		}
	}
	for _, label := range slices.Sorted(maps.Keys(options.LabelModels)) {
		r.labelModels[strings.ToLower(label)] = options.LabelModels[label]
	}
	maps.Copy(r.labelModels, options.LabelModels)

	for _, typed := range options.Score {
		if err := r.addScoreField(typed); err != nil {
			return nil, err
		}
	}
	r.scores = r.addField(options.Scores)
	r.label = r.addField(options.Label)
	for _, name := range r.candidates {
		if _, hasField := r.own[name]; hasField || options.Scores != "" {
			r.Models = append(r.Models, name)
		}
	}
	// The weak model is the one that requests get by default, however well it does.
	if len(r.Models) == 2 && r.Models[1] == routers[0].Default() {
		slices.Reverse(r.Models)
	}
	switch {
	case options.File == "":
		return r, nil
	case !options.Any():
		return nil, errors.New("--labels needs --label, --score or --scores, to name the file's fields")
	}
	var err error
	r.joined, err = readByID(options.File, r.fields)
	return r, err
}

func (r *Reader) addField(name string) int {
	if name == "" {
		return -1
	}
	r.fields = append(r.fields, name)
	return len(r.fields) - 1
}

func (r *Reader) addScoreField(typed string) error {
	model, field, _ := strings.Cut(typed, "=")
	if field == "" {
		return fmt.Errorf("--score %s: write MODEL=FIELD", typed)
	}
	if !slices.Contains(r.candidates, model) {
		return fmt.Errorf("--score %s: no such candidate; %s", model, suggest.Hint(model, r.candidates))
	}
	r.own[model] = r.addField(field)
	return nil
}

// Fields returns what transcript.Options.Fields must be for Read.
func (r *Reader) Fields() []string {
	if r.joined != nil {
		return nil
	}
	return r.fields
}

// Read returns the marks of a record's requests.
func (r *Reader) Read(record *transcript.Record) (marks Marks, err error) {
	if len(r.fields) == 0 || len(record.Requests) == 0 {
		return marks, nil
	}
	values := record.Fields
	if r.joined != nil {
		values = r.joined[record.Requests[0].ID]
	}
	if len(values) != len(r.fields) {
		return marks, nil
	}
	if r.label >= 0 {
		marks.Label = r.modelFor(strings.TrimSpace(values[r.label]))
	}
	marks.Scores, err = r.scoresIn(values)
	return marks, err
}

func (r *Reader) scoresIn(values []string) (scores []runfile.ModelScore, err error) {
	var byModel map[string]json.RawMessage
	if r.scores >= 0 && strings.TrimSpace(values[r.scores]) != "" {
		if json.Unmarshal([]byte(values[r.scores]), &byModel) != nil {
			return nil, fmt.Errorf("%q is no object with a score for each model; name a single score with --score MODEL=FIELD", r.fields[r.scores])
		}
	}
	for _, model := range r.Models {
		at, text := r.scores, strings.Trim(string(byModel[model]), `"`)
		if own, hasField := r.own[model]; hasField {
			at, text = own, values[own]
		}
		score, err := Parse(text)
		if err != nil {
			return nil, fmt.Errorf("the score in %q is %q: %w", r.fields[at], runfile.Preview(strings.TrimSpace(text)), err)
		}
		if !math.IsNaN(score) {
			scores = append(scores, runfile.ModelScore{Model: model, Score: score})
		}
	}
	return scores, nil
}

// modelFor returns the model that a label stands for. One that names none stays as it is, and is always wrong.
func (r *Reader) modelFor(label string) string {
	label = cmp.Or(r.labelModels[label], r.labelModels[strings.ToLower(label)], label)
	if slices.Contains(r.candidates, label) {
		return label
	}
	for _, candidate := range r.candidates {
		if strings.EqualFold(candidate, label) {
			return candidate
		}
	}
	return runfile.Preview(label)
}
