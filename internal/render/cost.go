package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// costSections shows tokens and dollars where there are prices, and tokens alone where real calls were made.
func costSections(s *summary.Summary) []section {
	cost := &s.Cost
	if len(cost.Lines) == 0 || !s.Run.HasPrices && s.Calls.Live+s.Calls.Journal == 0 {
		return nil
	}
	lines := section{title: "Cost", lead: money(cost.Total), columns: []column{
		{"model", name}, {"for", name}, {"calls", number}, {"tokens in", number}, {"tokens out", number}, {"counts", name}, {"cost", number},
	}}
	var unpriced []string
	for _, line := range cost.Lines {
		lines.row(line.Model, strings.ReplaceAll(line.Kind, "_", " "), grouped(line.Calls), grouped(line.InputTokens), grouped(line.OutputTokens), line.Tokens, money(line.Cost))
		if !line.Cost.Known && !slices.Contains(unpriced, line.Model) {
			unpriced = append(unpriced, line.Model)
		}
	}
	lines.notes = slices.Concat(totalNotes(s), cacheNotes(&cost.Cache))
	if len(unpriced) > 0 {
		lines.note("No price for %s: give --prices a LiteLLM price file, or add prices to routerctl.yaml.", strings.Join(unpriced, ", "))
	}
	if s.Unknown > 0 {
		lines.note("What %s would still cost is not included.", count(s.Unknown, "unknown request"))
	}
	if cost.NoAnswer > 0 {
		lines.note("No answer is recorded for %s, so output tokens are undercounted; a fake's tokens can stand in.", count(cost.NoAnswer, "call"))
	}
	if s.SentNoText > 0 {
		lines.note("No saving is shown: the model is sent no text for %s.", count(s.SentNoText, "request"))
	}
	if len(cost.Always) == 0 || s.SentNoText > 0 {
		return []section{lines}
	}
	always := section{title: "Without routing", columns: []column{{"", words}, {"cost", number}, {"routing is", words}}}
	routed := cost.Total
	if cost.Unanswered.Amount > 0 {
		routed = less(cost.Total, cost.Unanswered)
		always.note("Both sides leave out %s, paid for requests that got no answer in a later round.", money(cost.Unanswered))
	}
	for _, model := range s.Run.Candidates {
		always.row("always "+model, money(cost.Always[model]), verdictOn(routed, cost.Always[model]))
	}
	return []section{lines, always}
}

// totalNotes say how the total divides, what it rests on, and what it comes to in a month.
func totalNotes(s *summary.Summary) (notes []string) {
	cost := &s.Cost
	if cost.ToolRounds.Amount > 0 {
		notes = append(notes, fmt.Sprintf("First rounds cost %s, and tool rounds %s.",
			money(less(cost.Total, cost.ToolRounds)), money(cost.ToolRounds)))
	}
	if shares := cost.Shares; shares != nil {
		note := fmt.Sprintf("Of the total, %s is recorded and %s estimated",
			percent(shares[runfile.TokensRecorded]), percent(shares[runfile.TokensEstimated]))
		if scripted := shares[runfile.TokensScripted]; scripted > 0 {
			note += "; " + percent(scripted) + " is scripted by fakes"
		}
		notes = append(notes, note+".")
	}
	if cost.Period != nil && cost.Total.Known {
		notes = append(notes, monthNote(cost.Period, s.Requests))
	}
	return notes
}

func monthNote(period *summary.Period, requests int) string {
	if period.TooShort() {
		return "The traffic spans less than a minute, too little to give a cost for 30 days."
	}
	note := fmt.Sprintf("At the rate of these %s, 30 days cost %s", span(period.Seconds), money(period.Per30Days))
	if untimed := requests - period.Requests; untimed > 0 {
		note += ", leaving out " + count(untimed, "request") + " without a time"
	}
	if period.Seconds < (24 * time.Hour).Seconds() {
		note += "; less than a day of traffic may not be typical"
	}
	return note + "."
}

func cacheNotes(cache *summary.Cache) (notes []string) {
	if cold := cache.Switched; cold.Calls > 0 {
		notes = append(notes, fmt.Sprintf("Switching models loses the prompt cache in %s, which adds %s.",
			count(cold.Calls, "call"), money(runfile.USD(cold.Cost))))
	}
	if cold := cache.Expired; cold.Calls > 0 {
		notes = append(notes, fmt.Sprintf("The prompt cache counts as expired in %s, which adds %s.",
			count(cold.Calls, "call"), money(runfile.USD(cold.Cost))))
	}
	if kept := cache.Opening; kept.Calls > 0 {
		notes = append(notes, fmt.Sprintf("A discount of %s stands in %s with no earlier one of the same session or trace. "+
			"If the log gives each turn its own trace, that much may be lost too.",
			money(runfile.USD(kept.Cost)), count(kept.Calls, "moved call")))
	}
	if cache.Unchecked > 0 {
		notes = append(notes, fmt.Sprintf("No conversation is named for %s with a cache discount, "+
			"which stands whichever model answers.", count(cache.Unchecked, "call")))
	}
	if cache.Forgotten > 0 {
		notes = append(notes, fmt.Sprintf("The prompt cache is followed for the latest %s conversations. "+
			"An older one that returns keeps its discount.", grouped(summary.RememberedConversations)))
	}
	return notes
}

// costChangeNotes compare the cost with that of the baseline.
func costChangeNotes(s *summary.Summary) []string {
	c := s.Baseline
	line := func(what string, before, now runfile.Dollars) string {
		return strings.TrimSpace(fmt.Sprintf("%s: %s → %s  %s", what, money(before), money(now), change(before, now)))
	}
	notes := []string{line("Cost", c.Cost, c.NewCost)}
	if c.Unlike != "" {
		return append(notes, "The costs cannot be compared: "+c.Unlike+".")
	}
	if !c.Cost.Known || !c.NewCost.Known {
		return notes
	}
	if cold := s.Cost.Cache.Recording; cold.Calls > 0 {
		notes = append(notes, fmt.Sprintf("The recording's prompt cache is held to the plan's rule, "+
			"which adds %s to what it paid.", money(runfile.USD(cold.Cost))))
	}
	if s.ToolRounds > 0 {
		notes = append(notes,
			line("In first rounds", less(c.Cost, c.ToolRoundCost), less(c.NewCost, c.NewToolRoundCost)),
			line("In tool rounds", c.ToolRoundCost, c.NewToolRoundCost))
	}
	period := s.Cost.Period
	coversAll := period != nil && period.Requests == s.Requests && c.Requests-c.Unknown == s.Requests
	if coversAll && period.Per30Days.Known {
		what := "In 30 days, at the rate of these " + span(period.Seconds)
		notes = append(notes, line(what, period.Over30Days(c.Cost), period.Over30Days(c.NewCost)))
	}
	return notes
}

func less(whole, part runfile.Dollars) runfile.Dollars {
	return runfile.USD(max(0, whole.Amount-part.Amount))
}

// span writes a time in the largest unit of which it has at least two.
func span(seconds float64) string {
	units := []struct {
		name string
		size time.Duration
	}{{"days", 24 * time.Hour}, {"hours", time.Hour}, {"minutes", time.Minute}}
	for _, unit := range units {
		if amount := seconds / unit.size.Seconds(); amount >= 2 {
			return fmt.Sprintf("%.1f %s", amount, unit.name)
		}
	}
	return fmt.Sprintf("%.3g seconds", seconds)
}

func verdictOn(routed, always runfile.Dollars) string {
	difference := runfile.Dollars{Amount: always.Amount - routed.Amount, Known: true}
	// Sums of the same calls in another order differ in their last bits.
	const noise = 1e-10
	switch {
	case !routed.Known || !always.Known:
		return ""
	case difference.Amount > noise:
		return "a saving of " + money(difference) + " (" + percent(difference.Amount/always.Amount) + ")"
	case difference.Amount < -noise:
		difference.Amount = -difference.Amount
		return "a loss of " + money(difference)
	}
	return "the same"
}
