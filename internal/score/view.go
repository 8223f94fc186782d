package score

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// View gives one router's candidates the marks of the models behind them.
//
// A score or label is written under a name, and belongs to the model that the
// first router with that name has there. It follows that model to another name.
type View struct {
	// Models lists the candidates that may have a score. Of two, the weak one comes first.
	Models []string
	// IDs has the provider's id of each candidate.
	IDs map[string]string
	// Unmarked lists the candidates whose names' marks do not apply, and Caveats say why.
	Unmarked, Caveats []string

	reader     *Reader
	candidates []string
	// isOld is set for the old router of a review.
	isOld bool
	// keys has the names and ids under which each candidate's marks may stand, the best first.
	keys map[string][]string
}

// View returns the view of the router at a place among those of NewReader.
func (r *Reader) View(place int) *View {
	router := r.routers[place]
	v := &View{IDs: r.ids[place], reader: r, candidates: router.CandidateNames(), keys: map[string][]string{}}
	v.isOld = r.options.Review && place == len(r.routers)-1
	for _, name := range v.candidates {
		v.keys[name] = v.keysOf(name)
		if slices.ContainsFunc(v.keys[name], r.mayScore) {
			v.Models = append(v.Models, name)
		}
		if caveat := v.caveatOn(name, router); caveat != "" {
			v.Unmarked = append(v.Unmarked, name)
			v.Caveats = append(v.Caveats, caveat)
		} else if v.IsAltered(name) {
			v.Caveats = append(v.Caveats, fmt.Sprintf(alteredCaveat, name))
		}
	}
	// The weak model is the one that requests get by default, however well it does.
	if len(v.Models) == 2 && v.Models[1] == router.Default() {
		slices.Reverse(v.Models)
	}
	return v
}

const alteredCaveat = "'%s' is declared otherwise than before, so what was measured for the old plan " +
	"does not hold for it. Only the scores of grade --against, which has both versions, count."

// IsAltered reports whether a candidate's quality may differ between the plans although its
// model id does not. A label says only which model is right, whatever that is sent.
func (v *View) IsAltered(name string) bool {
	options := &v.reader.options
	hasID := v.IDs[name] != name
	return slices.Contains(options.Altered, name) && (options.Scored() || options.Any() && !hasID)
}

func (v *View) keysOf(name string) (keys []string) {
	r, id := v.reader, v.IDs[name]
	switch {
	case v.IsAltered(name) && v.isOld:
		return []string{oldKey(name)}
	case v.IsAltered(name):
		return []string{name}
	}
	if v.ownsName(name) {
		keys = append(keys, name)
	}
	if !slices.Contains(r.names, id) {
		keys = append(keys, id)
	}
	if r.owners[name] == "" {
		return keys
	}
	for _, other := range r.names {
		// Two candidates with one model differ in something else, such as their prompts.
		isSibling := v.ownsName(name) && v.ownsName(other)
		if r.owners[other] == id && !isSibling && !v.IsAltered(other) {
			keys = append(keys, other)
		}
	}
	return keys
}

// ownsName reports whether the marks under a name are for the candidate of that name here.
func (v *View) ownsName(name string) bool {
	id, isCandidate := v.IDs[name]
	return isCandidate && v.reader.owners[name] == id
}

func (v *View) caveatOn(name string, router *plan.Router) string {
	r := v.reader
	if v.ownsName(name) || !r.mayScore(name) && (r.label < 0 || r.options.Scored()) {
		return ""
	}
	remedy := "A label cannot say how another model does; compare scores instead."
	if r.options.Scored() {
		remedy = fmt.Sprintf("Those under the providers' model ids do: grade --against writes them, "+
			"or name them as in --score %s=FIELD.", v.IDs[name])
	}
	if r.owners[name] == "" {
		return fmt.Sprintf("The plans have different models behind '%s', so the %ss under that name count for neither. %s",
			name, r.options.Measure(), remedy)
	}
	if r.options.Scored() {
		remedy = fmt.Sprintf("That takes the scores under another name for it, or under its id, as in --score %s=FIELD.", v.IDs[name])
	}
	return fmt.Sprintf("The %ss under '%s' are taken to be for %s, and %s has %s there. %s",
		r.options.Measure(), name, r.owners[name], router.Pos.File, v.IDs[name], remedy)
}

// Scores returns a record's scores in the order of Models, less the missing ones.
func (v *View) Scores(marks Marks) (scores []runfile.ModelScore) {
	if marks.scores == nil {
		return nil
	}
	scores = make([]runfile.ModelScore, 0, len(v.Models))
	for _, model := range v.Models {
		if v.mayBeOutdated(model, marks) {
			continue
		}
		for _, key := range v.keys[model] {
			score := v.scoreUnder(key, marks)
			if !math.IsNaN(score) {
				scores = append(scores, runfile.ModelScore{Model: model, Score: score})
				break
			}
		}
	}
	return scores
}

func (v *View) scoreUnder(key string, marks Marks) float64 {
	return marks.scores[slices.Index(v.reader.keys, key)]
}

// mayBeOutdated reports whether the score under a name could be that of the candidate before
// it was altered. Only a second score, for the old one, shows that it is not.
func (v *View) mayBeOutdated(name string, marks Marks) bool {
	if !v.IsAltered(name) {
		return false
	}
	_, wasThere := v.reader.ids[len(v.reader.ids)-1][name]
	return wasThere && math.IsNaN(v.scoreUnder(oldKey(name), marks))
}

// Label returns the candidate that a record's label stands for. One that names
// none stays as it is, and is always wrong.
func (v *View) Label(marks Marks) string {
	label := marks.label
	if label == "" || v.ownsName(label) {
		return label
	}
	isLabel := func(name string) bool { return strings.EqualFold(name, label) }
	named := slices.IndexFunc(v.candidates, isLabel)
	if named >= 0 && v.ownsName(v.candidates[named]) {
		return v.candidates[named]
	}
	for _, name := range v.candidates {
		if slices.ContainsFunc(v.keys[name], isLabel) {
			return name
		}
	}
	if named >= 0 {
		return v.candidates[named]
	}
	return runfile.Preview(label)
}

// Tokens returns the counts of a graded record by candidate. One that has none
// of its own takes those under its name, which are the best guess at its cost.
func (v *View) Tokens(written map[string]simulate.Usage) map[string]simulate.Usage {
	if len(written) == 0 {
		return nil
	}
	tokens := make(map[string]simulate.Usage, len(v.candidates))
	for _, name := range v.candidates {
		if usage, found := written[name]; found {
			tokens[name] = usage
		}
		for _, key := range v.keys[name] {
			if usage, found := written[key]; found {
				tokens[name] = usage
				break
			}
		}
	}
	return tokens
}

// Quality returns the score of the model that answered or, where there are only
// labels, 1 if the right one was selected and else 0. It is nil if that is not known.
func (v *View) Quality(d *runfile.Decision) *float64 {
	if v.reader.options.Scored() {
		for i := range d.Scores {
			if d.Scores[i].Model == string(d.FinalModel) {
				return &d.Scores[i].Score
			}
		}
		return nil
	}
	selected := string(d.SelectedModel)
	switch {
	case d.Label == "" || d.Status == simulate.StatusUnknown:
		return nil
	case selected != "" && !v.ownsName(selected), v.IsAltered(selected):
		return nil
	case selected == d.Label:
		return new(1.0)
	}
	return new(0.0)
}
