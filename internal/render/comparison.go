package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// How much of a comparison a report shows; JSON has every move.
const (
	shownMoves = 12
	// widestMatrix is the number of models past which a matrix is harder to read than the list of moves.
	widestMatrix = 12
)

const examplesTitle = "Examples"

// comparisonSections shows what moved against the old plan or the recording. Labels have sections of their own.
func comparisonSections(s *summary.Summary) []section {
	c := s.Baseline
	if c == nil || c.Kind == runfile.LabelBaseline {
		return nil
	}
	overview := section{title: "Against the old plan", lead: fmt.Sprintf("%s of %s changed (%s)", grouped(c.Changed), count(c.Requests, "request"), shareOf(c.Changed, c.Requests))}
	if c.Kind == runfile.RecordedBaseline {
		overview.title = "Against the recording"
	}
	if c.Unknown > 0 {
		overview.lead += ", " + grouped(c.Unknown) + " unknown"
	}
	overview.tone = warning
	if c.Changed+c.Unknown+c.NewlyUnanswered+c.OtherAnswerer+c.Swapped == 0 {
		overview.tone = good
	}
	if c.Swapped > 0 {
		overview.note("Answered by another model under the same name: %s.", count(c.Swapped, "request"))
	}
	if c.NewlyUnanswered > 0 {
		overview.note("No longer answered: %s, failed or dropped.", count(c.NewlyUnanswered, "request"))
	}
	if c.OtherAnswerer > 0 {
		overview.note("Answered by another model after the same selection: %s.", count(c.OtherAnswerer, "request"))
	}
	if c.Requests < s.Requests {
		overview.note("The recording shows no candidate for the other %s.", count(s.Requests-c.Requests, "request"))
	}
	if s.Run.HasPrices {
		overview.notes = append(overview.notes, costChangeNotes(s)...)
	}
	if c.Changed == 0 {
		return append([]section{overview}, qualityChangeSections(c.Quality)...)
	}
	cells := map[string]map[string]int{}
	for model, kept := range c.Kept {
		cells[model] = map[string]int{model: kept}
	}
	moves := section{title: "Moves", columns: []column{{"from", name}, {"to", name}, {"requests", number}, {"before", literal}, {"now", literal}}}
	if c.Quality != nil {
		better, worse := qualityWords(c.Quality.Measure)
		moves.columns = slices.Insert(moves.columns, 3, column{better, number}, column{worse, number})
	}
	examples := section{title: examplesTitle, columns: []column{{"from", name}, {"to", name}, {"id", literal}, {"text", literal}}}
	for i, move := range c.Moves {
		from, to := modelName(move.From), modelName(move.To)
		if cells[from] == nil {
			cells[from] = map[string]int{}
		}
		cells[from][to] += move.Requests
		if i >= shownMoves {
			continue
		}
		row := []string{from, to, grouped(move.Requests)}
		if c.Quality != nil {
			row = append(row, grouped(move.Better), grouped(move.Worse))
		}
		moves.row(append(row, causeOf(move.FromWhy, move.FromWords), causeOf(move.ToWhy, move.ToWords))...)
		for _, example := range move.Examples[:min(len(move.Examples), max(1, shownMoves/len(c.Moves)))] {
			examples.row(from, to, shortID(example.ID), example.Text)
		}
	}
	if len(c.Moves) > shownMoves {
		moves.note("and %s", count(len(c.Moves)-shownMoves, "rarer move"))
	}
	overview.columns, overview.rows = matrix("old ↓  new →", cells, s.Run.Candidates)
	return slices.Concat([]section{overview}, qualityChangeSections(c.Quality), []section{moves, examples})
}

// causeOf says why one side of a move chose its model: by the words that a rule matched most often, where it has any.
func causeOf(why string, matched []summary.Words) string {
	const shown = 3
	if len(matched) == 0 {
		return strings.TrimPrefix(why, "matched rule: ")
	}
	var texts []string
	for _, words := range matched[:min(len(matched), shown)] {
		text := `"` + oneLine(words.Text) + `"`
		if len(matched) > 1 {
			text += " ×" + grouped(words.Requests)
		}
		texts = append(texts, text)
	}
	if len(matched) > shown {
		texts = append(texts, "…")
	}
	return strings.Join(texts, ", ")
}

// reachAnotherModel is for a comparison with an old plan in which a name has another model behind it.
func reachAnotherModel(c *summary.Comparison) string {
	others := c.Swapped
	if c.OtherModel != nil {
		others = *c.OtherModel
	}
	verb := "reach"
	if others == 1 {
		verb = "reaches"
	}
	text := fmt.Sprintf("%s of %s %s another model", grouped(others), count(c.Requests, "request"), verb)
	if c.Swapped == others {
		return text + " under the same name"
	}
	return fmt.Sprintf("%s (%s under the same name)", text, grouped(c.Swapped))
}

func modelName(model runfile.Optional) string { return cmp.Or(string(model), "(none)") }

// matrix lays out counts by row and column, in the candidates' order and then by name. A very large one has no rows.
func matrix(corner string, cells map[string]map[string]int, candidates []string) (columns []column, rows [][]string) {
	inOrder := func(names map[string]bool) []string {
		rank := func(model string) uint { return uint(slices.Index(candidates, model)) }
		return slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	}
	froms, tos := map[string]bool{}, map[string]bool{}
	for from, row := range cells {
		froms[from] = true
		for to := range row {
			tos[to] = true
		}
	}
	if len(tos) > widestMatrix || len(froms) > 8*widestMatrix {
		return nil, nil
	}
	columns, order := []column{{corner, name}}, inOrder(tos)
	for _, to := range order {
		columns = append(columns, column{modelName(runfile.Optional(to)), number})
	}
	for _, from := range inOrder(froms) {
		row := []string{from}
		for _, to := range order {
			if n := cells[from][to]; n > 0 {
				row = append(row, grouped(n))
			} else {
				row = append(row, "·")
			}
		}
		rows = append(rows, row)
	}
	return columns, rows
}
