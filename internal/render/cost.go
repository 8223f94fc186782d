package render

import (
	"slices"
	"strings"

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
		lines.row(line.Model, line.Kind, grouped(line.Calls), grouped(line.InputTokens), grouped(line.OutputTokens), line.Tokens, money(line.Cost))
		if !line.Cost.Known && !slices.Contains(unpriced, line.Model) {
			unpriced = append(unpriced, line.Model)
		}
	}
	if len(unpriced) > 0 {
		lines.note("No price for %s: give --prices a LiteLLM price file, or add prices to routerctl.yaml.", strings.Join(unpriced, ", "))
	}
	if s.Unknown > 0 {
		lines.note("What %s would still cost is not included.", count(s.Unknown, "unknown request"))
	}
	if cost.NoAnswer > 0 {
		lines.note("No answer is recorded for %s, so output tokens are undercounted; a fake's tokens can stand in.", count(cost.NoAnswer, "call"))
	}
	if len(cost.Always) == 0 {
		return []section{lines}
	}
	always := section{title: "Without routing", columns: []column{{"", words}, {"cost", number}, {"routing is", words}}}
	for _, model := range s.Run.Candidates {
		always.row("always "+model, money(cost.Always[model]), verdictOn(cost.Total, cost.Always[model]))
	}
	return []section{lines, always}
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
