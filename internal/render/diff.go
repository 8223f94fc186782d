package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"routerctl/internal/diff"
	"routerctl/internal/runfile"
	"routerctl/internal/score"
	"routerctl/internal/worddiff"
	"routerctl/plan"
	"routerctl/validate"
)

// outcome is what a change does to a router, gravest first.
type outcome uint8

const (
	selectsOthers outcome = iota
	swapsModels
	notProved
	routerRemoved
	routerAdded
	selectsTheSame
	untouched
)

// outcomes words each outcome for one router, and for a count of one and of several.
var outcomes = [...]struct {
	alone, one, several string
	tone                tone
}{
	selectsOthers:  {"selects another model for some requests", "selects other models", "select other models", bad},
	swapsModels:    {"has another model behind a name", "has another model behind a name", "have another model behind a name", bad},
	notProved:      {"may select other models: not proved", "may select other models", "may select other models", warning},
	routerRemoved:  {"removed", "removed", "removed", bad},
	routerAdded:    {"added", "added", "added", warning},
	selectsTheSame: {"changed, but proved to select the same candidate for every request", "changed but selects as before", "changed but select as before", good},
	untouched:      {"no change in meaning", "unchanged", "unchanged", neutral},
}

func outcomeOf(r *diff.Router) outcome {
	switch {
	case r.Status() == diff.Added:
		return routerAdded
	case r.Status() == diff.Removed:
		return routerRemoved
	case r.Untouched():
		return untouched
	case (r.Equivalent == nil || *r.Equivalent) && len(swapsOf(r)) > 0:
		return swapsModels
	case r.Equivalent == nil && !movesInTraffic(r):
		return notProved
	case r.Equivalent == nil:
		return selectsOthers
	case *r.Equivalent:
		return selectsTheSame
	}
	return selectsOthers
}

// movesInTraffic reports whether a replay has shown what no proof could.
func movesInTraffic(r *diff.Router) bool {
	return r.Traffic != nil && r.Traffic.Baseline != nil && r.Traffic.Baseline.Changed > 0
}

func swapsOf(r *diff.Router) []score.Swap {
	if r.Old == nil || r.New == nil {
		return nil
	}
	return score.Swaps(r.Old, r.New)
}

// trafficHeadlines say what the routers' outcomes do not: how many requests meet a swapped model, and what becomes of quality.
func trafficHeadlines(report *diff.Report) (parts []string, gravest tone) {
	var replayed []*diff.Router
	for _, r := range report.Routers() {
		if r.Traffic != nil && r.Traffic.Baseline != nil && !r.Untouched() {
			replayed = append(replayed, r)
		}
	}
	for _, r := range replayed {
		c, where := r.Traffic.Baseline, ""
		if len(replayed) > 1 {
			where = " in " + r.Subject().Path()
		}
		if c.Swapped > 0 {
			parts = append(parts, reachAnotherModel(c)+where)
		}
		if c.Quality != nil {
			parts = append(parts, qualityInBrief(c.Quality)+where)
			gravest = max(gravest, qualityTone(c.Quality))
		}
	}
	const most = 4
	if len(parts) > most {
		parts = append(parts[:most], "and more below")
	}
	return parts, gravest
}

// diffHeadline says in one line what a reviewer must know.
func diffHeadline(report *diff.Report) (string, tone) {
	var parts []string
	gravest := good
	say := func(t tone, n int, noun, one, several string) {
		if n == 1 {
			several = one
		}
		if n > 0 {
			parts, gravest = append(parts, count(n, noun)+" "+several), max(gravest, t)
		}
	}
	var broken, mended int
	for _, p := range report.Plans {
		if len(p.NewErrors) > 0 {
			broken++
		} else if len(p.OldErrors) > 0 {
			mended++
		}
	}
	var routers [len(outcomes)]int
	for _, r := range report.Routers() {
		routers[outcomeOf(r)]++
	}
	say(bad, broken, "plan", "is not valid", "are not valid")
	say(bad, len(report.Tripped), "gate", "fails", "fail")
	say(warning, len(report.Unseen), "submodule", "changed and could not be compared", "changed and could not be compared")
	say(warning, mended, "plan", "becomes valid", "become valid")
	for o, words := range outcomes[:untouched] {
		say(words.tone, routers[o], "router", words.one, words.several)
	}
	traffic, trafficTone := trafficHeadlines(report)
	parts, gravest = append(parts, traffic...), max(gravest, trafficTone)
	switch {
	case parts != nil:
		return strings.Join(parts, ", "), gravest
	case len(report.Plans) == 0:
		return "No plan changed", good
	}
	return "No change in meaning", good
}

// unseenNotes says of each submodule that could not be compared how it can be.
func unseenNotes(report *diff.Report) (notes []string) {
	for _, folder := range report.Unseen {
		notes = append(notes, "The submodule "+folder+" may hold plans. To compare them, run git submodule update --init, "+
			"without --depth. If it holds none, list your plans in routerctl.yaml.")
	}
	return notes
}

func diffSetting(report *diff.Report) string {
	return fmt.Sprintf("%s, JDK %d", flinkVersions(report.Flink()), report.JDK)
}

// planTitle names a plan's files, and says what became of them.
func planTitle(p *diff.Plan) (title, lead string) {
	old, new := strings.Join(p.Old, ", "), strings.Join(p.New, ", ")
	var facts []string
	switch title = new; p.Status {
	case diff.Removed:
		title, facts = old, append(facts, "removed")
	case diff.Added:
		facts = append(facts, "added")
	case diff.Renamed:
		facts = append(facts, "renamed from "+old)
	default:
		facts = append(facts, "against "+old)
	}
	switch {
	case len(p.NewErrors) > 0:
		facts = append(facts, "not valid: "+count(len(p.NewErrors), "error"))
	case len(p.Routers) == 0:
		facts = append(facts, "no router")
	}
	// A comma right after a path would become part of it in Markdown.
	return title, strings.Join(facts, " · ")
}

func errorSection(title string, diagnostics []validate.Diagnostic) section {
	s := section{title: title, tone: warning, columns: []column{{"place", name}, {"error", words}}}
	for _, d := range diagnostics {
		s.row(d.Pos.String(), d.Message)
	}
	return s
}

const oldErrorsTitle = "Flink refuses the old plan"

// routerView is a router to show, with the copies of it in other agents.
type routerView struct {
	*diff.Router
	copies []string
}

// routerViews folds the copies of a shared router that changed alike, and puts the gravest first.
func routerViews(p *diff.Plan) (views []routerView) {
	latest := map[any]int{}
	for _, r := range p.Routers {
		declaration := r.Subject().Resource
		if i, seen := latest[declaration]; seen && r.Traffic == nil && reflect.DeepEqual(views[i].Changes, r.Changes) && reflect.DeepEqual(views[i].Proof, r.Proof) {
			views[i].copies = append(views[i].copies, r.Subject().Path())
			continue
		}
		latest[declaration], views = len(views), append(views, routerView{Router: r})
	}
	slices.SortStableFunc(views, func(a, b routerView) int { return int(outcomeOf(a.Router)) - int(outcomeOf(b.Router)) })
	return views
}

// heading has the router's name and outcome, and the notes that qualify them.
func (v routerView) heading() section {
	words := outcomes[outcomeOf(v.Router)]
	s := section{title: v.Subject().Path(), lead: words.alone, tone: words.tone}
	for _, swap := range swapsOf(v.Router) {
		s.note("What goes to %s now reaches %s, and no longer %s.", swap.Name, swap.New, swap.Old)
	}
	if v.Equivalent == nil && !movesInTraffic(v.Router) {
		s.note("Not proved, because %s.", v.Why)
	}
	if v.copies != nil {
		s.note("The same holds for %s.", strings.Join(v.copies, ", "))
	}
	s.notes = append(s.notes, v.Notes...)
	return s
}

// evidence shows which requests move: texts that the proof found, then recorded ones.
func (v routerView) evidence() (sections []section) {
	if len(v.Witnesses) > 0 {
		witnesses := section{title: "Witnesses", lead: "a message for each move that can happen", columns: []column{{"from", name}, {"to", name}, {"message", literal}}}
		for _, witness := range v.Witnesses {
			witnesses.row(witness.Old, witness.New, witnessText(witness.Text))
		}
		if v.Why != "" {
			witnesses.lead = "a message for each move that was found"
			witnesses.note("Other moves may be possible: %s.", v.Why)
		}
		sections = append(sections, witnesses)
	}
	s := v.Traffic
	if s == nil {
		return sections
	}
	if s.Requests == 0 {
		sections = append(sections, section{title: "Traffic", lead: "no request for this router"})
	}
	sections = slices.Concat(sections, comparisonSections(s), troubleSections(s))
	notes := slices.Clone(s.Caveats)
	if s.Baseline != nil && s.Baseline.Quality != nil && s.Baseline.Quality.Measure == runfile.ByLabel &&
		slices.ContainsFunc(v.Changes, shapesAnswers) {
		notes = append(notes, "Accuracy follows only which model is selected. "+
			"It cannot show what a changed prompt or setting does to that model's answers.")
	}
	if len(notes) > 0 {
		sections = append(sections, section{title: "Notes", notes: notes})
	}
	return sections
}

// shapesAnswers reports whether a change is to a model's prompt or settings, other than its id.
func shapesAnswers(change diff.Change) bool {
	kind, rest, _ := strings.Cut(change.Path, ".")
	isSetting := plan.ResourceType(kind) == plan.ChatModel && strings.Contains(rest, ".")
	return isSetting && !strings.HasSuffix(rest, ".model") || plan.ResourceType(kind) == plan.PromptResource
}

// witnessText quotes a text, so that spaces and line breaks show. A long one keeps its two ends.
func witnessText(text string) string {
	const end = 24
	letters := []rune(text)
	if len(letters) <= 3*end {
		return strconv.Quote(text)
	}
	return fmt.Sprintf("%q…%q (%s)", string(letters[:end]), string(letters[len(letters)-end:]), count(len(letters), "character"))
}

// changeValue writes a value of a change on one line.
func changeValue(value any) string {
	switch value := value.(type) {
	case string:
		// Quotes tell "1" from 1, and show spaces at the ends.
		if json.Valid([]byte(value)) || value == "" || strings.TrimSpace(value) != value {
			return `"` + value + `"`
		}
		return value
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = changeValue(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		var fields []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			fields = append(fields, key+": "+changeValue(value[key]))
		}
		return "{" + strings.Join(fields, ", ") + "}"
	case nil:
		return "null"
	}
	return fmt.Sprint(value)
}

const maskedAlike = "differs, and is not shown"

// rewording returns the two texts of a change that reads best word by word.
func rewording(change diff.Change) (before, after string, ok bool) {
	before, hadText := change.Old.(string)
	after, hasText := change.New.(string)
	const long = 120
	return before, after, hadText && hasText && (change.Wordy || len(before) > long)
}

// abridged returns a word diff in which long unchanged stretches keep only their ends.
func abridged(before, after string) []worddiff.Part {
	const context = 40
	parts := worddiff.Diff(before, after)
	for i, part := range parts {
		letters := []rune(part.Text)
		if part.Op != worddiff.Same || len(letters) <= 2*context+10 {
			continue
		}
		parts[i].Text = "…"
		if i > 0 {
			parts[i].Text = string(letters[:context]) + parts[i].Text
		}
		if i < len(parts)-1 {
			parts[i].Text += string(letters[len(letters)-context:])
		}
	}
	return parts
}
