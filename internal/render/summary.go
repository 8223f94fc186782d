package render

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// Summary writes a replay's summary for a terminal. With examples it begins
// with the decisions of a short run, or the first few of a long one.
func Summary(t Terminal, s *summary.Summary, examples bool) {
	if examples {
		t.section(exampleSection(s))
		t.line("")
	}
	t.section(headline(s))
	t.sections(summarySections(s))
}

// SummaryJSON writes a replay's summary as one JSON document.
func SummaryJSON(w io.Writer, s *summary.Summary) error { return writeJSON(w, s) }

// SummaryMarkdown writes a replay's summary for a CI job's page.
func SummaryMarkdown(w io.Writer, s *summary.Summary) error {
	var page markdown
	page.section(headline(s), 2)
	for _, s := range append(summarySections(s), faultSections(s)...) {
		page.section(s, 3)
	}
	_, err := io.WriteString(w, strings.TrimSuffix(page.String(), "\n"))
	return err
}

func headline(s *summary.Summary) section {
	head := section{
		title: s.Router,
		lead:  fmt.Sprintf("%s in %s (%s, JDK %d)", count(s.Requests, "request"), count(s.Conversations, "conversation"), flinkVersions(s.Flink), s.JDK),
	}
	if s.Run.Shards > 1 {
		head.lead += fmt.Sprintf(", shard %d/%d", s.Run.Shard, s.Run.Shards)
	}
	if s.Sticky != nil {
		head.lead += ", with a sticky cache that Flink does not have"
	}
	if s.Partial {
		head.lead, head.tone = "partial, interrupted after "+head.lead, warning
	}
	counts := []string{grouped(s.OK) + " ok"}
	for _, other := range []struct {
		n    int
		what string
	}{{s.Failed, "failed"}, {s.Dropped, "dropped"}, {s.Unknown, "unknown"}, {s.Changed, s.WordForChanged()}, {s.Skipped, "skipped"}, {s.Unreadable, "unreadable"}} {
		if other.n > 0 {
			counts = append(counts, grouped(other.n)+" "+other.what)
		}
	}
	head.note("%s%s", judgeFailures(s.Judge), strings.Join(counts, ", "))
	if c := s.Baseline; c != nil && c.Swapped > 0 {
		head.note("%s", reachAnotherModel(c))
	}
	if s.ToolRounds > 0 {
		head.note("with %s, made by the model that answered", count(s.ToolRounds, "tool round"))
	}
	if s.Merged > 0 {
		head.note("%s merged, so that each call counts once", count(s.Merged, "duplicate"))
	}
	if s.SentNoText > 0 {
		head.note("the model is sent no text for %s: see Warnings", count(s.SentNoText, "request"))
	}
	return head
}

// summarySections returns the topics that a run has something to say about.
func summarySections(s *summary.Summary) (sections []section) {
	for _, topic := range [][]section{
		routeSections(s), troubleSections(s), comparisonSections(s), costSections(s), labelSections(s), qualitySections(s), stickySections(s),
	} {
		sections = append(sections, topic...)
	}
	if len(s.Caveats) > 0 {
		sections = append(sections, section{title: "Notes", notes: s.Caveats})
	}
	return sections
}

func routeSections(s *summary.Summary) []section {
	if s.Requests == s.Unknown {
		return nil
	}
	models := section{title: "Models", columns: []column{{"model", name}, {"selected", number}, {"share", number}, {"", bar}, {"answered", number}}}
	for _, model := range s.Run.Candidates {
		selected := s.Selected[model]
		models.row(model, grouped(selected), shareOf(selected, s.Requests), barOf(selected, s.Requests), grouped(s.Answered[model]))
	}
	sources := section{title: "Sources", columns: []column{{"source", name}, {"requests", number}, {"share", number}}}
	for _, source := range []string{"strategy", "llm_judge", "decision_model", "default", "fallback", "escalation"} {
		if n := s.Sources[source]; n > 0 {
			sources.row(source, grouped(n), shareOf(n, s.Requests))
		}
	}
	sections := []section{models}
	if len(sources.rows) > 0 {
		sections = append(sections, sources)
	}
	if len(s.Rules) > 0 {
		rules := section{title: "Rules", columns: []column{{"model", name}, {"hits", number}, {"pattern", literal}}}
		for _, rule := range s.Rules {
			rules.row(rule.Model, grouped(rule.Hits), rule.Pattern)
		}
		sections = append(sections, rules)
		sections = append(sections, termSections(s)...)
	}
	if s.Judge != nil {
		sections = append(sections, judgeSection(s.Judge))
	}
	if len(s.Abstentions) > 0 {
		sections = append(sections, causeSection("Abstentions", "these go to the default, "+s.Run.Default, s.Abstentions))
	}
	if calls := s.Calls; calls.Live+calls.Journal > 0 {
		sections = append(sections, section{title: "Calls", lead: fmt.Sprintf("%s live, %s from the journal, %s fake", grouped(calls.Live), grouped(calls.Journal), grouped(calls.Fake))})
	}
	return sections
}

func judgeSection(judge *summary.JudgeHealth) section {
	choseNone := "abstained"
	if judge.Undecided > judge.Abstained || judge.Failed > 0 {
		choseNone = "chose no model for"
	}
	return section{title: "Judge", lead: strings.Join([]string{
		"asked " + count(judge.Asked, "time"),
		fmt.Sprintf("%s %s (%s)", choseNone, grouped(judge.Undecided), shareOf(judge.Undecided, judge.Asked)),
		count(judge.Truncated, "context") + " truncated",
		fmt.Sprintf("latency p50 %s ms, p95 %s ms", grouped(judge.P50MS), grouped(judge.P95MS)),
	}, ", ")}
}

// judgeFailures says how often a judge gave no reply, or is empty. Where the
// default answers then, such requests are ok although nothing routed them.
func judgeFailures(judge *summary.JudgeHealth) string {
	switch {
	case judge == nil || judge.Failed == 0:
		return ""
	case judge.Failed == judge.Asked:
		return "every judge call failed: "
	}
	return fmt.Sprintf("the judge failed for %s (%s): ", count(judge.Failed, "request"), shareOf(judge.Failed, judge.Asked))
}

// shownCauses is how many causes of one kind a report lists; JSON has them all.
const shownCauses = 8

// causeSection gives each cause as a note, which wraps and is never cut.
func causeSection(title, lead string, causes []summary.Cause) section {
	s := section{title: title, lead: lead}
	for _, cause := range causes[:min(len(causes), shownCauses)] {
		text := grouped(cause.Requests) + " × " + cause.Cause
		if cause.Remedy != "" {
			text += ": " + cause.Remedy
		}
		separator := ", such as "
		for _, sample := range cause.Samples {
			text, separator = text+separator+quoted(sample), ", "
		}
		s.note("%s", text)
	}
	if len(causes) > shownCauses {
		s.note("and %s", count(len(causes)-shownCauses, "more cause"))
	}
	return s
}

func quoted(sample string) string {
	const longest = 70
	if letters := []rune(sample); len(letters) > longest {
		sample = string(letters[:longest]) + "…"
	}
	return "“" + sample + "”"
}

func troubleSections(s *summary.Summary) (sections []section) {
	fallbacks := section{title: "Fallbacks", columns: []column{{"selected", name}, {"answered", name}, {"requests", number}}}
	fellBack := map[[2]runfile.Optional]int{}
	for _, flow := range s.Flows {
		if flow.Source == "fallback" {
			fellBack[[2]runfile.Optional{flow.SelectedModel, flow.FinalModel}] += flow.Requests
		}
	}
	for _, pair := range slices.SortedFunc(maps.Keys(fellBack), func(a, b [2]runfile.Optional) int { return slices.Compare(a[:], b[:]) }) {
		fallbacks.row(string(pair[0]), string(pair[1]), grouped(fellBack[pair]))
	}
	if len(fallbacks.rows) > 0 {
		sections = append(sections, fallbacks)
	}
	if s.Retries > 0 {
		sections = append(sections, section{title: "Retries", lead: fmt.Sprintf("%s, with %.6g s of waiting in all", grouped(s.Retries), s.RetryWaitMS/1000)})
	}
	if len(s.Escalations) > 0 {
		sections = append(sections, causeSection("Escalations", "", s.Escalations))
	}
	if len(s.Failures) > 0 {
		failures := causeSection("Failures", "Flink sends a failed response", s.Failures)
		if s.JobFailures > 0 {
			failures.lead = "each of these fails the Flink job"
		} else if s.Dropped > 0 {
			failures.lead = "Flink drops these requests"
		}
		failures.tone = bad
		sections = append(sections, failures)
	}
	if len(s.Warnings) > 0 {
		warnings := causeSection("Warnings", "Flink does this too, without a word", s.Warnings)
		warnings.tone = warning
		sections = append(sections, warnings)
	}
	if len(s.Unknowns) > 0 {
		unknowns := causeSection("Unknown", "", s.Unknowns)
		unknowns.tone = warning
		sections = append(sections, unknowns)
	}
	if s.Skipped > 0 {
		sections = append(sections, causeSection("Skipped", "", s.SkipCauses()))
	}
	return sections
}

// faultSections lists unreadable records, for the formats that are read away from standard error.
func faultSections(s *summary.Summary) []section {
	if s.Unreadable == 0 {
		return nil
	}
	faults := section{title: "Unreadable", lead: count(s.Unreadable, "record"), tone: warning, columns: []column{{"place", literal}, {"cause", words}}}
	folded, _ := s.FoldedFaults()
	for _, fault := range folded {
		faults.row(fmt.Sprintf("%s:%d", fault.File, fault.Line), fault.Message)
	}
	return []section{faults}
}

func stickySections(s *summary.Summary) []section {
	use := s.Sticky
	if use == nil {
		return nil
	}
	sticky := section{title: "Sticky routing", lead: "a cache of " + count(use.Size, "conversation") + ", which Flink does not have"}
	sticky.note("%s, %s, %s saved", count(use.Hits, "hit"), grouped(use.Misses)+" missed", count(use.CallsSaved, "judge call"))
	sticky.note("model switches within a conversation: %s with the cache, %s without", grouped(use.Switches), grouped(use.SwitchesWithout))
	if use.UnknownWithout > 0 {
		sticky.note("the model without the cache is unknown for %s", count(use.UnknownWithout, "request"))
	}
	return []section{sticky}
}
