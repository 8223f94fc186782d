package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"routerctl/internal/replay"
	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// ExplanationJSON writes an explanation as one JSON document.
func ExplanationJSON(w io.Writer, e *replay.Explanation) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true)), e, json.Deterministic(true))
}

// Explanation writes the outcome of a request, and then each step that led to it.
func Explanation(t Terminal, e *replay.Explanation) {
	t.section(outcomeSection(e))
	if len(e.Rules) > 0 {
		t.sections([]section{{title: "Rules", lead: "tried in order on the last user message"}})
		for i, rule := range e.Rules {
			t.ruleTried(i+1, rule, e.Subject)
		}
	}
	if e.Terms != nil && len(e.Terms.Strongest) > 0 {
		t.sections([]section{termSection(e.Terms)})
	}
	t.messages("Input", "exactly what the judge or decision model is sent", e.Input)
	t.messages("Dropped", "by max_context_chars", e.Dropped)

	var sections []section
	if len(e.Calls) > 0 {
		sections = append(sections, callSection(e))
	}
	if len(e.DurableIDs) > 0 {
		sections = append(sections, section{title: "Durable ids", lead: strings.Join(e.DurableIDs, ", ")})
	}
	if len(e.Caveats) > 0 {
		sections = append(sections, section{title: "Notes", notes: e.Caveats})
	}
	t.sections(sections)
}

func outcomeSection(e *replay.Explanation) section {
	s := section{title: e.Router, tone: good, lead: fmt.Sprintf("%s answers, by %s (%s)", e.FinalModel, e.Source, flinkVersions(e.Flink))}
	if e.Status != simulate.StatusOK {
		if s.lead, s.tone = fmt.Sprintf("%s (%s)", e.Status, flinkVersions(e.Flink)), bad; e.Status == simulate.StatusUnknown {
			s.tone = warning
		}
		s.note("%s", strings.TrimSuffix(string(e.StatusReason)+": "+e.Remedy, ": "))
	}
	if e.JobFails {
		s.note("this fails the Flink job")
	}
	switch {
	case e.InitialSource == runfile.Optional(simulate.FromDefault):
		s.note("selected %s, the default: %s", e.SelectedModel, cmp.Or(string(e.Reason), e.Abstention))
	case e.SelectedModel != "":
		s.note("selected %s: %s", e.SelectedModel, cmp.Or(string(e.Reason), "no reason given"))
	}
	for _, lost := range e.Warnings {
		s.note("warning: %s: %s", lost.Cause, lost.Remedy)
	}
	if e.Score != nil {
		s.note("score %g", *e.Score)
	}
	if metadata, err := json.Marshal(e.Metadata, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)); err == nil && len(e.Metadata) > 0 {
		s.note("metadata %s", metadata)
	}
	return s
}

func termSection(terms *replay.Terms) section {
	s := section{
		title:   "Terms",
		lead:    fmt.Sprintf("what spoke most for %s (+) or for %s (-)", terms.For, terms.Against),
		columns: []column{{"weight", number}, {"term", literal}},
	}
	for _, influence := range terms.Strongest {
		s.row(fmt.Sprintf("%+.3f", influence.Weight), influence.Term)
	}
	return s
}

func (t Terminal) ruleTried(number int, rule replay.RuleTried, subject string) {
	outcome := t.paint(faint, string(rule.Outcome))
	switch rule.Outcome {
	case replay.RuleWins:
		outcome = t.paint(green, "matches, and wins")
	case replay.RuleShadowed:
		outcome = t.paint(yellow, "also matches, but comes later")
	case replay.RuleUnknown:
		outcome = t.paint(yellow, "unknown: "+safe(rule.Error))
	}
	t.line("  %d. %s  %s  %s", number, t.paint(bold, safe(rule.Model)), safe(rule.Pattern), outcome)
	if rule.Start < 0 {
		return
	}
	const context, longestMatch = 30, 50
	before := safe(subject[:rule.Start])
	if excess := ansi.StringWidth(before) - context; excess > 0 {
		before = ansi.TruncateLeft(before, excess, "…")
	}
	match := ansi.Truncate(safe(subject[rule.Start:rule.End]), longestMatch, "…")
	t.line("     %s%s%s", before, t.paint(yellow.Bold(true), match), ansi.Truncate(safe(subject[rule.End:]), context, "…"))
	t.line("     %s%s", strings.Repeat(" ", ansi.StringWidth(before)), t.paint(yellow, strings.Repeat("^", max(1, ansi.StringWidth(match)))))
}

// messages writes texts whole, line by line behind a bar.
func (t Terminal) messages(title, lead string, messages []replay.Shown) {
	if len(messages) == 0 {
		return
	}
	t.sections([]section{{title: title, lead: lead}})
	for _, message := range messages {
		t.line("  %s", t.paint(faint, safe(message.Role)))
		for line := range strings.SplitSeq(strings.TrimSuffix(message.Text, "\n"), "\n") {
			t.line("  %s %s", t.paint(faint, "│"), safe(line))
		}
	}
}

func callSection(e *replay.Explanation) section {
	s := section{title: "Calls", columns: []column{{"model", name}, {"for", name}, {"attempt", number}, {"via", name}, {"result", words}}}
	for _, call := range e.Calls {
		result := "ok"
		switch {
		case call.Error != "":
			result = "failed: " + call.Error
		case call.Discarded:
			result = "answered, and was rejected"
		case call.Reply != nil:
			result = "replied " + quoted(*call.Reply)
		case call.Probability != nil:
			result = fmt.Sprintf("rated the answer %g", *call.Probability)
		case call.Purpose == simulate.ForAnswer && e.Source == runfile.Optional(simulate.FromFallback):
			result = "answered, as the fallback"
		case call.ToCandidate():
			result = "answered"
		}
		purpose := string(call.Purpose)
		if call.Purpose == simulate.ForToolRound {
			purpose = fmt.Sprint("tool round ", call.Round)
		}
		if call.WaitMS > 0 {
			result = fmt.Sprintf("after %g s, %s", call.WaitMS/1000, result)
		}
		s.row(call.Model, purpose, fmt.Sprint(call.Attempt), cmp.Or(string(call.Via), "-"), result)
	}
	for _, hop := range e.Escalations {
		s.note("escalated from %s to %s by %s: %s", hop.From, hop.To, hop.Signal, hop.Reason)
	}
	return s
}
