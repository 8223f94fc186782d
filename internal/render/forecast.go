package render

import (
	"fmt"
	"strings"

	"routerctl/internal/live"
	"routerctl/internal/runfile"
)

// Forecast says what a live run is about to spend. Uncounted is the number of requests that could not be rehearsed.
func Forecast(t Terminal, forecast live.Forecast, uncounted int) {
	total := live.Expected{Priced: true}
	var lines []string
	for _, model := range forecast.Models {
		total.Calls += model.Calls
		total.Usage.Input += model.Usage.Input
		total.Usage.Output += model.Usage.Output
		total.Dollars, total.Priced = total.Dollars+model.Dollars, total.Priced && model.Priced
		lines = append(lines, fmt.Sprintf("%s at %s: %s", safe(model.Model), model.Host, spending(model)))
	}
	headline := "forecast: no live calls"
	if total.Calls > 0 {
		headline = "forecast: about " + spending(total)
	}
	if forecast.Stored > 0 {
		lines = append(lines, "the journal answers "+count(forecast.Stored, "call"))
	}
	if forecast.Guessed && forecast.Answers {
		lines = append(lines, "which candidates answer is a guess until the strategy has decided")
	}
	if uncounted > 0 {
		lines = append(lines, "left out as unknown: "+count(uncounted, "request"))
	}
	t.Message(strings.Join(append([]string{headline}, lines...), "\n  "))
}

func spending(expected live.Expected) string {
	cost := "no price"
	if expected.Priced {
		cost = money(runfile.Dollars{Amount: expected.Dollars, Known: true})
	}
	return fmt.Sprintf("%s, %s in and %s out, %s", count(expected.Calls, "call"), count(expected.Usage.Input, "token"), grouped(expected.Usage.Output), cost)
}

// Embedded says what a run did with an embedding model.
func Embedded(t Terminal, sum live.Embedded) {
	calls := "no live calls"
	if sum.Calls > 0 {
		cost := money(runfile.Dollars{Amount: sum.Dollars, Known: sum.Priced})
		calls = fmt.Sprintf("%s for %s, cost %s", count(sum.Calls, "live call"), count(sum.Sent, "text"), cost)
	}
	t.Message(fmt.Sprintf("embeddings of %s: %s; %s from the journal", safe(sum.Model), calls, count(sum.Stored, "text")))
}
