// Package score reads the labels and scores that come with recorded requests.
package score

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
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
	// File, if set, holds these fields in place of the transcripts, under each request's id, or ID/TURN.
	File string
	// Review says that the routers are versions of one. Nothing tells which of them the
	// marks were made with, so those under a name with several models count for none.
	Review bool
	// Altered lists the candidates of a review's first router that keep a model id of its
	// last, the old one, but may answer otherwise. Scores made before do not hold for them.
	Altered []string
	// Others are the job's other routers, whose candidates Score may name too.
	Others []*plan.Router `json:"-"`
}

// Any reports whether labels or scores are asked for.
func (o Options) Any() bool { return o.Label != "" || o.Scored() }

// Scored reports whether scores are asked for.
func (o Options) Scored() bool { return o.Scores != "" || len(o.Score) > 0 }

// Measure says what quality is measured by, or is empty. Scores say more than labels.
func (o Options) Measure() runfile.Measure {
	switch {
	case o.Scored():
		return runfile.ByScore
	case o.Label != "":
		return runfile.ByLabel
	}
	return ""
}

// Marks is what a record says of the right route. A View reads it.
type Marks struct {
	label string
	// scores follows Reader.keys, with NaN for a missing one. It is nil if none is read.
	scores []float64
	// each, if set, stands in place of these, with an entry for each of the record's requests.
	each []Marks
}

// Of returns the marks of the request at a place in its record.
func (m Marks) Of(place int) Marks {
	if m.each == nil {
		return m
	}
	return m.each[place]
}

// Reader reads marks for the candidates of some routers. It is safe for concurrent use.
type Reader struct {
	options Options
	routers []*plan.Router
	ids     []map[string]string
	// names lists every candidate, and keys those and then their providers' ids.
	names, keys []string
	// owners has the id of the model that the marks under each name are for, or "".
	owners map[string]string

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
	r := &Reader{options: options, routers: routers, own: map[string]int{}, labelModels: map[string]string{}}
	r.findOwners()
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

func (r *Reader) findOwners() {
	r.ids = modelIDs(r.routers)
	r.owners = map[string]string{}
	for i, router := range r.routers {
		for _, name := range router.CandidateNames() {
			owner, seen := r.owners[name]
			if !seen {
				r.names = append(r.names, name)
				r.owners[name] = r.ids[i][name]
			} else if owner != r.ids[i][name] && r.options.Review {
				r.owners[name] = ""
			}
		}
	}
	r.keys = slices.Clone(r.names)
	for _, name := range r.options.Altered {
		r.keys = append(r.keys, oldKey(name))
	}
	for _, ids := range r.ids {
		for _, id := range slices.Sorted(maps.Values(ids)) {
			if !slices.Contains(r.keys, id) {
				r.keys = append(r.keys, id)
			}
		}
	}
}

// oldKey is where grade --against writes the score of a candidate as the old plan has it.
func oldKey(name string) string { return "old:" + name }

// mayScore reports whether a score can be read under a name or id.
func (r *Reader) mayScore(key string) bool {
	_, hasField := r.own[key]
	return hasField || r.scores >= 0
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
	isElsewhere := func(other *plan.Router) bool {
		return other.HasCandidate(model) || slices.ContainsFunc(other.CandidateNames(), func(name string) bool {
			return declaredID(other, name) == model
		})
	}
	switch {
	case slices.Contains(r.keys, model):
		r.own[model] = r.addField(field)
	case !slices.ContainsFunc(r.options.Others, isElsewhere):
		return fmt.Errorf("--score %s: no such candidate; %s", model, suggest.Hint(model, r.names))
	}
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
	if r.joined == nil {
		return r.marksIn(record.Fields)
	}
	for i := range record.Requests {
		request := &record.Requests[i]
		values, ofTurn := r.joined[request.ID+"/"+strconv.Itoa(request.Turn)]
		if !ofTurn {
			values = r.joined[request.ID]
		}
		own, err := r.marksIn(values)
		if err != nil {
			return Marks{}, err
		}
		marks.each = append(marks.each, own)
	}
	return marks, nil
}

func (r *Reader) marksIn(values []string) (marks Marks, err error) {
	if len(values) != len(r.fields) {
		return marks, nil
	}
	if r.label >= 0 {
		label := strings.TrimSpace(values[r.label])
		marks.label = cmp.Or(r.labelModels[label], r.labelModels[strings.ToLower(label)], label)
	}
	if r.options.Scored() {
		marks.scores, err = r.scoresIn(values)
	}
	return marks, err
}

func (r *Reader) scoresIn(values []string) ([]float64, error) {
	var byModel map[string]json.RawMessage
	if r.scores >= 0 && strings.TrimSpace(values[r.scores]) != "" {
		if json.Unmarshal([]byte(values[r.scores]), &byModel) != nil {
			return nil, fmt.Errorf("%q is no object with a score for each model; "+
				"name a single score with --score MODEL=FIELD", r.fields[r.scores])
		}
	}
	scores := make([]float64, len(r.keys))
	for i, key := range r.keys {
		at, text := r.scores, strings.Trim(string(byModel[key]), `"`)
		if own, hasField := r.own[key]; hasField {
			at, text = own, values[own]
		}
		score, err := Parse(text)
		if err != nil {
			return nil, fmt.Errorf("the score in %q is %q: %w", r.fields[at], runfile.Preview(strings.TrimSpace(text)), err)
		}
		scores[i] = score
	}
	return scores, nil
}
