package render

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"routerctl/internal/inspect"
)

// How many rows a table of an inspection has; JSON has them all.
const (
	shownFiles  = 12
	shownModels = 15
	shownFields = 10
)

// Inspection writes what some transcripts hold, as text, JSON or Markdown.
func Inspection(t Terminal, r *inspect.Report, format string) error {
	switch format {
	case "json":
		return writeJSON(t, r)
	case "markdown":
		var page markdown
		page.section(trafficSection(r), 2)
		for _, s := range slices.Concat(inspectionSections(r), faultSections(r.Reading), []section{nextSection(r)}) {
			page.section(s, 3)
		}
		// Each command is one line that starts with a word, so none can close the block.
		page.WriteString("```sh\n")
		Lines(Terminal{Writer: &page}, r.Next...)
		page.WriteString("```\n")
		_, err := fmt.Fprint(t, page.String())
		return err
	}
	t.section(trafficSection(r))
	t.sections(append(inspectionSections(r), nextSection(r)))
	for _, command := range r.Next {
		t.line("  %s", t.paint(cyan, safe(command)))
	}
	return nil
}

func inspectionSections(r *inspect.Report) []section {
	sections := []section{fileSection(r), seenSection(r), textSection(r), lengthSection(r), spendSection(r)}
	if len(r.Words.Top) > 0 {
		sections = append(sections, dearWordSection(r))
	}
	sections = append(sections, fieldSection(r))
	if r.Skipped > 0 {
		sections = append(sections, causeSection("Skipped", "", r.Reading.SkipCauses()))
	}
	if len(r.Caveats) > 0 {
		sections = append(sections, section{title: "Notes", notes: r.Caveats})
	}
	return sections
}

func trafficSection(r *inspect.Report) section {
	s := section{title: "Traffic", lead: count(r.Requests, "request") + " in " + count(r.Conversations, "conversation")}
	if r.ToolRounds > 0 {
		s.lead += ", with " + count(r.ToolRounds, "tool round")
	}
	if r.Partial {
		s.lead, s.tone = "partial, interrupted after "+s.lead, warning
	}
	if r.Period != nil {
		s.note("%s", periodNote(r.Period, r.Requests))
	}
	if r.Merged > 0 {
		s.note("%s merged, so that each call counts once", count(r.Merged, "duplicate"))
	}
	if r.Unreadable > 0 {
		s.note("%s left out", count(r.Unreadable, "unreadable record"))
	}
	return s
}

func periodNote(period *inspect.Period, requests int) string {
	from, to := period.From.Format(time.DateTime), period.To.Format(time.DateTime)
	note := fmt.Sprintf("from %s to %s UTC (%s)", from, to, span(period.Seconds))
	if from == to {
		note = "at " + from + " UTC"
	}
	if untimed := requests - period.Requests; untimed > 0 {
		note += ", and " + grouped(untimed) + " without a time"
	}
	return note
}

// listedFiles returns the first files, those with requests ahead, and the folder that all share.
func listedFiles(files []*inspect.File) (listed []*inspect.File, folder string) {
	folder = files[0].File
	for _, file := range files {
		for !strings.HasPrefix(file.File, folder) {
			folder = folder[:len(folder)-1]
		}
	}
	folder = folder[:strings.LastIndexAny(folder, `/\`)+1]
	listed = slices.Clone(files)
	slices.SortStableFunc(listed, func(a, b *inspect.File) int { return min(b.Requests, 1) - min(a.Requests, 1) })
	return listed[:min(len(listed), shownFiles)], folder
}

// withoutMiddle shortens a long name. Those of a job's logs differ only at their end.
func withoutMiddle(name string) string {
	const start, end = 14, 25
	if letters := []rune(name); len(letters) > start+end+1 {
		return string(letters[:start]) + "…" + string(letters[len(letters)-end:])
	}
	return name
}

func fileSection(r *inspect.Report) section {
	s := section{title: "Files", columns: []column{
		{"file", literal}, {"read as", words}, {"requests", number}, {"skipped", number}, {"unreadable", number},
	}}
	files, folder := listedFiles(r.Files)
	if folder != "" {
		s.lead = "in " + folder
	}
	for _, file := range files {
		short := withoutMiddle(file.File[len(folder):])
		formats := strings.Join(append([]string{cmp.Or(string(file.Format), "-")}, file.OtherFormats...), ", ")
		s.row(short, formats, grouped(file.Requests), grouped(file.Skipped), grouped(file.Unreadable))
	}
	s.noteMore(len(r.Files), "file")
	return s
}

// noteMore says how many things a table leaves out.
func (s *section) noteMore(all int, noun string) {
	if more := all - len(s.rows); more > 0 {
		s.note("and %s, which --format json lists", count(more, "more "+noun))
	}
}

func seenSection(r *inspect.Report) section {
	s := section{title: "What a rule sees", lead: "each request's last user message"}
	s.columns = []column{{"place", name}, {"text", literal}}
	files, folder := listedFiles(r.Files)
	perFile := max(1, shownFiles/2/len(files))
	for _, file := range files {
		for _, example := range file.Examples[:min(len(file.Examples), perFile)] {
			place := fmt.Sprintf("%s:%d", withoutMiddle(file.File[len(folder):]), example.Line)
			if len(files) == 1 {
				place = fmt.Sprintf("line %d", example.Line)
			}
			s.row(place, seenText(example))
		}
	}
	return s
}

func seenText(example inspect.Example) string {
	switch example.TextIn {
	case inspect.InUserMessage:
		return example.Text
	case inspect.InCut:
		return strings.TrimSpace("(not recorded whole) " + example.Text)
	case inspect.InNone:
		return "(nothing)"
	}
	return "(nothing: the text is in " + example.TextIn + ")"
}

func textSection(r *inspect.Report) section {
	s := section{title: "Where the text is"}
	if r.TextIn[inspect.InUserMessage] == r.Requests {
		s.lead = "always in the user message, where rules read it"
		return s
	}
	s.tone = warning
	s.columns = []column{{"place", words}, {"requests", number}, {"share", number}, {"", bar}}
	phrases := map[string]string{
		inspect.InUserMessage: "the user message", inspect.InCut: "cut or not recorded", inspect.InNone: "no text",
	}
	places := slices.Sorted(maps.Keys(r.TextIn))
	slices.SortStableFunc(places, func(a, b string) int { return r.TextIn[b] - r.TextIn[a] })
	for _, place := range places[:min(len(places), shownCauses)] {
		n := r.TextIn[place]
		s.row(cmp.Or(phrases[place], place), grouped(n), shareOf(n, r.Requests), barOf(n, r.Requests))
	}
	s.noteMore(len(places), "place")
	if slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(place, inspect.InPromptArg) }) {
		s.note("No rule can see a prompt argument. Send the text as the last user message, " +
			"or route with llm_judge or a custom executor.")
	}
	s.notes = append(s.notes, causeSection("", "", r.Cuts).notes...)
	return s
}

func lengthSection(r *inspect.Report) section {
	s := section{title: "Lengths", columns: []column{
		{"of one request", words}, {"least", number}, {"median", number}, {"p90", number}, {"p99", number}, {"most", number},
	}}
	row := func(what string, of inspect.Spread) {
		s.row(what, grouped(of.Min), grouped(of.Median), grouped(of.P90), grouped(of.P99), grouped(of.Max))
	}
	row("characters of text", r.Lengths.Characters)
	row("tokens in", r.Lengths.InputTokens)
	row("tokens out", r.Lengths.OutputTokens)
	return s
}

func spendSection(r *inspect.Report) section {
	spend := &r.Spend
	s := section{title: "Spend", lead: money(spend.Total), columns: []column{
		{"model", literal}, {"calls", number}, {"tokens in", number}, {"tokens out", number},
		{"counts", name}, {"cost", number},
	}}
	switch {
	case !spend.HasPrices:
		s.lead, s.columns = "in tokens", s.columns[:len(s.columns)-1]
	case !spend.Total.Known && spend.Priced.Known:
		s.lead = "unknown; the calls that have a price cost " + money(spend.Priced)
	}
	ids := dearestFirst(r.Models)
	for _, id := range ids[:min(len(ids), shownModels)] {
		m := r.Models[id]
		if id == inspect.UnknownModel {
			id = "(not recorded)"
		}
		s.row(id, grouped(m.Calls), grouped(m.InputTokens), grouped(m.OutputTokens), m.Tokens, money(m.Cost))
	}
	s.noteMore(len(ids), "model")
	s.notes = slices.Concat(s.notes, spendNotes(r), priceNotes(r, ids))
	return s
}

func dearestFirst(models map[string]*inspect.Model) []string {
	ids := slices.Sorted(maps.Keys(models))
	slices.SortStableFunc(ids, func(first, second string) int {
		a, b := models[first], models[second]
		return cmp.Or(cmp.Compare(b.Cost.Amount, a.Cost.Amount),
			cmp.Compare(b.InputTokens+b.OutputTokens, a.InputTokens+a.OutputTokens))
	})
	return ids
}

func spendNotes(r *inspect.Report) []string {
	var s section
	spend := &r.Spend
	if r.Requests > 1 {
		s.note("The dearest tenth of the requests (%s of %s) takes %s of the %s.",
			grouped(spend.DearestRequests), grouped(r.Requests), percent(spend.DearestTenth), spend.Measure)
	}
	if spend.ToolRounds > 0 {
		s.note("Tool rounds take %s of the %s.", percent(spend.ToolRounds), spend.Measure)
	}
	switch spend.Recorded {
	case 0:
		s.note("No token counts are recorded, so all are estimated from the text's length.")
	case 1:
	default:
		s.note("Recorded counts make up %s of the %s; the rest is estimated from the text's length.",
			percent(spend.Recorded), spend.Measure)
	}
	if spend.NoAnswer > 0 {
		s.note("No answer is recorded for %s, so output tokens are undercounted.", count(spend.NoAnswer, "call"))
	}
	if r.Period != nil && r.Period.Per30Days.Known {
		s.note("%s", monthNote(&r.Period.Period, r.Requests))
	}
	return s.notes
}

// priceNotes say which prices were taken, and how to get the missing ones.
func priceNotes(r *inspect.Report, ids []string) []string {
	var s section
	var unpriced, pricedAs []string
	for _, id := range ids {
		switch m := r.Models[id]; {
		case !m.Cost.Known && id != inspect.UnknownModel:
			unpriced = append(unpriced, id)
		case m.PricedAs != "":
			pricedAs = append(pricedAs, id+" as "+m.PricedAs)
		}
	}
	if len(pricedAs) > 0 {
		s.note("Priced: %s.", firstFew(pricedAs))
	}
	if !r.Spend.HasPrices {
		s.note("For dollars, add --prices FILE, with LiteLLM's model_prices_and_context_window.json.")
	} else if len(unpriced) > 0 {
		s.note("No price for %s: add one under prices.models in routerctl.yaml.", firstFew(unpriced))
	}
	if unnamed := r.Models[inspect.UnknownModel]; unnamed != nil && !unnamed.Cost.Known {
		s.note("To price calls whose model is not recorded, name it with --model ID.")
	}
	return s.notes
}

func firstFew(items []string) string {
	if len(items) <= shownCauses {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:shownCauses], ", "), len(items)-shownCauses)
}

func dearWordSection(r *inspect.Report) section {
	s := section{title: "Words", lead: "by the " + r.Spend.Measure + " of the requests that hold them"}
	s.columns = []column{{"word", literal}, {"requests", number}, {r.Spend.Measure, number}, {"", bar}}
	for _, word := range r.Words.Top {
		const named, steps = 4, 1000
		together := append([]string{word.Word}, word.With...)
		if len(together) > named {
			together = append(together[:named], "…")
		}
		filled := int(math.Round(steps * word.Share))
		s.row(strings.Join(together, " "), grouped(word.Requests), percent(word.Share), barOf(filled, steps))
	}
	if r.Words.Sampled > 0 {
		s.note("Estimated from a sample of %s: a share may be off by %.1f points.",
			count(r.Words.Sampled, "request"), 100*r.Words.Margin)
	}
	return s
}

func fieldSection(r *inspect.Report) section {
	s := section{title: "Labels and scores", lead: "no field looks like one"}
	if len(r.FieldDetails) == 0 {
		return s
	}
	s.lead = "fields that --label FIELD or --score MODEL=FIELD could read"
	s.columns = []column{{"field", literal}, {"could be", name}, {"requests", number}, {"values", literal}}
	for _, field := range r.FieldDetails[:min(len(r.FieldDetails), shownFields)] {
		s.row(field.Name, "a "+field.Kind, grouped(field.Requests), fieldValues(field))
	}
	s.noteMore(len(r.FieldDetails), "field")
	return s
}

func fieldValues(field inspect.Field) string {
	if span := field.Range; span != nil {
		return fmt.Sprintf("%.6g to %.6g, mean %.6g", span.Min, span.Max, math.Round(1000*span.Mean)/1000)
	}
	var values []string
	for _, value := range field.Values {
		values = append(values, fmt.Sprintf("%s (%s)", value.Value, grouped(value.Requests)))
	}
	if field.Distinct > len(values) {
		return fmt.Sprintf("%d values: %s, …", field.Distinct, strings.Join(values, ", "))
	}
	return strings.Join(values, ", ")
}

func nextSection(r *inspect.Report) section {
	s := section{title: "Next", lead: "see where your router sends this traffic"}
	if len(r.Next) > 1 {
		s.lead = "start a router, and see where it sends this traffic"
	}
	if r.Piped {
		s.lead += "; pipe the same input into simulate"
	}
	return s
}
