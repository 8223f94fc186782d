package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// Drift writes the comparison of two runs as text, json, markdown or html.
func Drift(t Terminal, d *summary.Drift, format string) error {
	if format == "json" {
		return writeJSON(t, struct {
			*summary.Summary
			Drift *summary.Drift `json:"drift"`
		}{d.New.Summary, d})
	}
	head, sections := driftHeadline(d), driftSections(d)
	switch format {
	case "html":
		part := pagePart{Sections: allForHTML(sections)}
		return writePage(t, page{Kind: "drift", Head: forHTML(head), Parts: []pagePart{part}})
	case "markdown":
		var page markdown
		page.section(head, 2)
		for _, s := range sections {
			page.section(s, 3)
		}
		_, err := io.WriteString(t, strings.TrimSuffix(page.String(), "\n"))
		return err
	}
	t.section(head)
	t.sections(sections)
	return nil
}

func driftHeadline(d *summary.Drift) section {
	head := section{title: d.New.Summary.Router, lead: "no model's share moved by more than noise"}
	if d.Old.Unknown == d.Old.Requests || d.New.Unknown == d.New.Requests {
		head.lead, head.tone = "the drift is unknown, since a run has no known request", warning
	} else if news := shareNews(d); len(news) > 0 {
		head.lead, head.tone = news[0], warning
		head.notes = news[1:]
	}
	if cost := d.CostPerRequest; cost.BeyondNoise {
		head.note("the cost of a request %s", movement(cost, dollarsOf))
	}
	if d.Quality.BeyondNoise {
		head.note("%s %s", qualityName(d), movement(d.Quality, qualityFormat(d)))
	}
	head.note("new: %s", trafficInWords(&d.New))
	head.note("old: %s", trafficInWords(&d.Old))
	return head
}

// shareNews words the shares that moved by more than noise, the steepest rise first.
// Failing that, it words a large rise in runs that are too small to be sure of it.
func shareNews(d *summary.Drift) (news []string) {
	const largeRise, largeFactor = 0.05, 1.8
	factor := func(model string) float64 { return (*d.Selected[model].New + 1e-9) / (*d.Selected[model].Old + 1e-9) }
	models := slices.Clone(d.Models)
	slices.SortStableFunc(models, func(a, b string) int { return cmp.Compare(factor(b), factor(a)) })
	var unsure []string
	for _, model := range models {
		share := d.Selected[model]
		sentence := "the share of " + model + " " + movement(share, percent)
		if share.BeyondNoise {
			news = append(news, sentence)
		} else if *share.New-*share.Old >= largeRise || factor(model) >= largeFactor {
			unsure = append(unsure, sentence+", which may be noise")
		}
	}
	return append(news, unsure...)
}

func movement(s summary.Trend, format func(float64) string) string {
	return fmt.Sprintf("%s, from %s to %s", verbFor(*s.Old, *s.New), format(*s.Old), format(*s.New))
}

func verbFor(old, now float64) string {
	switch factor := now / old; {
	case old <= 0 && now > old:
		return "rose"
	case old <= 0:
		return "fell"
	case factor >= 3.1:
		return fmt.Sprintf("grew %.1f-fold", factor)
	case factor >= 2.9:
		return "tripled"
	case factor >= 2.1:
		return "more than doubled"
	case factor >= 1.95:
		return "doubled"
	case factor >= 1.8:
		return "nearly doubled"
	case factor > 1:
		return "rose"
	case math.Abs(factor-0.5) <= 0.025:
		return "halved"
	}
	return "fell"
}

func trafficInWords(t *summary.Traffic) string {
	text := count(t.Requests, "request")
	if t.First != nil {
		text += fmt.Sprintf(", %s to %s", t.First.Format(time.DateOnly), t.Last.Format(time.DateOnly))
	}
	if t.Unknown+t.Unreadable > 0 {
		text += fmt.Sprintf(", %s unknown, %s unreadable", grouped(t.Unknown), grouped(t.Unreadable))
	}
	return text + " (" + flinkVersions(t.Summary.Flink) + ")"
}

func dollarsOf(amount float64) string { return money(runfile.USD(amount)) }

func qualityName(d *summary.Drift) string {
	if cmp.Or(d.New.Measure, d.Old.Measure) == runfile.ByLabel {
		return "accuracy"
	}
	return "quality"
}

func qualityFormat(d *summary.Drift) func(float64) string {
	if qualityName(d) == "accuracy" && d.Old.Measure != runfile.ByScore {
		return percent
	}
	return func(score float64) string { return fmt.Sprintf("%.3f", score) }
}

const beyondNoise = "more than noise"

func trendTable(title, lead, first string) section {
	return section{title: title, lead: lead, columns: []column{
		{first, name}, {"old", number}, {"new", number}, {"change", number}, {"95% interval", number}, {"", name},
	}}
}

func (s *section) trendRow(label string, trend summary.Trend, format func(float64) string) {
	level := func(value *float64) string {
		if value == nil {
			return "unknown"
		}
		return format(*value)
	}
	// A difference of percentages is in points.
	signed := func(difference float64) string {
		size := strings.TrimSuffix(format(math.Abs(difference)), "%")
		if difference < 0 {
			return "-" + size
		}
		return "+" + size
	}
	var difference, interval, mark string
	if bounds := trend.Interval; bounds != nil {
		difference = signed(*trend.New - *trend.Old)
		interval = signed(bounds[0]) + " to " + signed(bounds[1])
	}
	if trend.BeyondNoise {
		mark = beyondNoise
	}
	s.row(label, level(trend.Old), level(trend.New), difference, interval, mark)
}

func driftSections(d *summary.Drift) []section {
	shares := trendTable("Shares", "of the requests, with changes in points", "selected")
	for _, model := range d.Models {
		shares.trendRow(model, d.Selected[model], percent)
	}
	sections := []section{shares, outcomeTrends(d)}
	if d.New.ToDefault > 0 {
		sections = append(sections, wordSection(d))
	}
	for _, keywords := range termSections(d.New.Summary) {
		keywords.lead += ", in the new run"
		sections = append(sections, keywords)
	}
	if len(d.Caveats) > 0 {
		sections = append(sections, section{title: "Notes", notes: d.Caveats})
	}
	return sections
}

func outcomeTrends(d *summary.Drift) section {
	s := trendTable("Outcomes", "", "")
	isSeen := func(value *float64) bool { return value != nil && *value != 0 }
	s.trendRow("abstentions", d.Abstentions, percent)
	s.trendRow("fallbacks", d.Fallbacks, percent)
	if isSeen(d.Escalations.Old) || isSeen(d.Escalations.New) {
		s.trendRow("escalations", d.Escalations, percent)
	}
	if isSeen(d.Failures.Old) || isSeen(d.Failures.New) {
		s.trendRow("failures", d.Failures, percent)
	}
	if d.Old.Summary.Run.HasPrices || d.New.Summary.Run.HasPrices {
		s.trendRow("cost a request", d.CostPerRequest, dollarsOf)
	} else {
		s.note("for cost, replay both with --prices")
	}
	if d.Old.Measure != "" || d.New.Measure != "" {
		s.trendRow(qualityName(d), d.Quality, qualityFormat(d))
	} else {
		s.note("for quality, replay both with --label, --score or --scores")
	}
	return s
}

func wordSection(d *summary.Drift) section {
	toDefault := fmt.Sprintf("the %s that went to the default, %s", count(d.New.ToDefault, "request"), d.New.Summary.Run.Default)
	if len(d.Words) == 0 {
		return section{title: "Words", lead: "none stands out as new or growing in " + toDefault}
	}
	s := section{title: "Words", lead: "new or growing in " + toDefault}
	s.columns = []column{{"word", literal}, {"old", number}, {"new", number}, {"", name}}
	for _, word := range d.Words {
		mark := ""
		if word.BeyondNoise {
			mark = beyondNoise
		}
		s.row(word.Word, grouped(word.Old), grouped(word.New), mark)
	}
	s.note("counted in conversations, in the first 240 bytes of each message")
	return s
}
