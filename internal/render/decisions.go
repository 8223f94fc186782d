package render

import (
	"bufio"
	"cmp"
	"fmt"
	"strconv"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"routerctl/internal/replay"
	"routerctl/internal/runfile"
	"routerctl/internal/summary"
	"routerctl/simulate"
)

// A run of up to shortRun requests is listed whole; a longer one shows its first fewRows.
const (
	shortRun = 20
	fewRows  = 6
)

var decisionColumns = []column{{"id", name}, {"turn", number}, {"model", name}, {"source", name}, {"text", literal}}

func exampleSection(s *summary.Summary) section {
	table := section{columns: decisionColumns}
	examples := s.Samples.InOrder
	if len(examples) > shortRun {
		examples = examples[:fewRows]
		table.note("… and %s more; --all-rows lists every one", grouped(s.Requests-fewRows))
	}
	for _, example := range examples {
		table.row(decisionCells(example)...)
	}
	return table
}

func decisionCells(example summary.Example) []string {
	turn, model, source := "", string(example.SelectedModel), string(example.Source)
	if example.Turn > 0 {
		turn = strconv.Itoa(int(example.Turn))
	}
	if example.Changed && example.Label != "" && example.Label == string(example.Baseline) {
		model += " (label " + example.Label + ")"
	} else if example.Changed {
		model += " (was " + modelName(example.Baseline) + ")"
	}
	if example.FinalModel != "" && example.FinalModel != example.SelectedModel {
		model += " → " + string(example.FinalModel)
	}
	if example.Status != simulate.StatusOK {
		source = string(example.Status)
	}
	return []string{shortID(example.ID), turn, cmp.Or(model, "-"), source, oneLine(example.Text)}
}

// shortID keeps the end of a long id, which for path#ordinal is the part that differs.
func shortID(id string) string {
	const longest = 24
	if letters := []rune(id); len(letters) > longest {
		return "…" + string(letters[len(letters)-longest+1:])
	}
	return id
}

// Stream writes decisions as they come, through a buffer that Flush empties.
type Stream struct {
	terminal Terminal
	buffer   *bufio.Writer
	encoder  *jsontext.Encoder
	widths   []int
}

// NewStream returns a Stream on a terminal or file.
func NewStream(t Terminal) *Stream {
	buffer := bufio.NewWriterSize(t.Writer, 64<<10)
	t.Writer = buffer
	return &Stream{terminal: t, buffer: buffer, encoder: jsontext.NewEncoder(buffer, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))}
}

// Flush writes what is buffered, and returns the first error of any write.
func (s *Stream) Flush() error { return s.buffer.Flush() }

// Line writes a value as one line of JSON.
func (s *Stream) Line(value any) error {
	return json.MarshalEncode(s.encoder, value, json.Deterministic(true))
}

// Events writes a decision as Flink's events, one a line.
func (s *Stream) Events(d *runfile.Decision) error {
	for _, event := range d.Events {
		if err := s.Line(event); err != nil {
			return err
		}
	}
	return nil
}

// Row writes a decision as a row of a table. Later rows are not known yet, so the columns have set widths.
func (s *Stream) Row(d *runfile.Decision) error {
	if s.widths == nil {
		s.widths = []int{24, 4, 20, 14, max(narrowest, s.terminal.Width-72)}
		s.terminal.header(decisionColumns, s.widths)
	}
	s.terminal.tableRow(decisionColumns, s.widths, decisionCells(summary.ExampleOf(d)))
	_, err := s.buffer.Write(nil)
	return err
}

// ReplyDiff writes how a live answer differs from the recorded one.
func (s *Stream) ReplyDiff(d *runfile.Decision) {
	if t := s.terminal; d.Replies != nil {
		t.line("%s  %s", t.paint(bold, safe(shortID(d.ID))), t.paint(faint, safe(fmt.Sprintf("recorded reply against %s's", d.FinalModel))))
		t.line("  %s", t.wordDiff(d.Replies.Recorded, d.Replies.Live))
		t.line("")
	}
}

// ProgressBar shows a replay's progress on the line that the cursor is on.
type ProgressBar struct {
	Terminal Terminal
	drawn    atomic.Bool
}

// Draw replaces the bar. It stays short of the last column, from which the cursor would wrap.
func (b *ProgressBar) Draw(progress replay.Progress) {
	text := count(progress.Requests, "request")
	if progress.Total > 0 {
		const steps = 1000
		done := int(steps * min(progress.Read, progress.Total) / progress.Total)
		text = fmt.Sprintf("%-24s %6s  %s", barOf(done, steps), shareOf(done, steps), text)
	}
	b.drawn.Store(true)
	fmt.Fprint(b.Terminal, eraseLine+ansi.Truncate(text, b.Terminal.Width-1, ""))
}

// Erase removes the bar, if there is one.
func (b *ProgressBar) Erase() {
	if b.drawn.Swap(false) {
		fmt.Fprint(b.Terminal, eraseLine)
	}
}

const eraseLine = "\r\x1b[K"
