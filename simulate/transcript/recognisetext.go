package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// logLine matches the time and level that start a line of an ordinary log, or a frame of a stack trace.
var logLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\W?\d[\d/.,:TZ+ -]{7,}.{0,60}\b(TRACE|DEBUG|INFO|WARN|ERROR)\b|^\s+at [\w.$/<>]+\(`)
})

var documentExtensions = []string{".md", ".yaml", ".yml", ".toml", ".xml", ".html", ".py", ".java", ".go", ".sh"}

// chooseText takes a file that does not start as JSON: a Flink log behind
// prefixes, JSON Lines under a stray line, a table, or plain text.
func (b *fileBatcher) chooseText() error {
	s, options, extension := b.source, b.file.options, b.file.extension()
	forced := options.Format != ""
	tabular := forced && options.Format != "text" || !forced && (extension == ".csv" || extension == ".tsv")
	for len(s.text) < chunkSize && !b.seenEnough() && s.more() {
	}
	if !forced && !tabular {
		switch {
		case slices.Contains(documentExtensions, extension):
			return fmt.Errorf("a %s file is no transcript; if it holds a prompt a line, use --input-format text",
				extension)
		case holdsFlinkRecord(s.text):
			b.chooseFlink(&jsonCutter{source: s}, nil)
			return nil
		case !holdsJSONLines(s.text) && b.seesPrefixes():
			return b.tryRecords(newPrefixCutter(s), nil)
		case holdsJSONLines(s.text), slices.Contains([]string{".json", ".jsonl", ".ndjson"}, extension):
			return b.chooseJSON()
		case b.seesLog():
			b.chooseFlink(&jsonCutter{source: s}, nil)
			return nil
		}
	}
	if !forced && tabular && b.seesPrefixes() {
		return b.tryRecords(newPrefixCutter(s), nil)
	}
	newline := newlineOf(s.text)
	if !forced && !tabular && options.TextField == "" && len(options.Fields) == 0 && b.chooseBlocks(newline) {
		return nil
	}
	if options.Format != "text" {
		if found, err := b.chooseTable(newline, tabular); found || err != nil {
			return err
		}
	}
	switch {
	case !forced && b.file.inFolder && extension != ".txt":
		return errors.New("this is no known format; in a folder, only a .txt file is read as a prompt a line")
	case options.namesMessages() && b.file.alone:
		return errors.New("the file is plain text, with no header to name a speaker or a conversation")
	case len(options.Fields) > 0:
		return fmt.Errorf("there is no column %q: the file is plain text, with no header", options.Fields[0])
	}
	if !forced {
		if err := b.refuseTabbed(newline); err != nil {
			return err
		}
	}
	lines := &table{dialect: dialect{newline: newline, width: 1}, system: -1, id: -1, time: -1}
	b.file.format = "text"
	b.cutter, b.file.decode = &rowCutter{source: s, dialect: lines.dialect}, lines.decode
	return nil
}

func newlineOf(head string) byte {
	// Spreadsheets that end rows with CR still break lines within a cell with LF.
	first, _, more := strings.Cut(head, "\n")
	if strings.Contains(strings.TrimRight(first, "\r"), "\r") && (!more || strings.Count(first, `"`)%2 == 1) {
		return '\r'
	}
	return '\n'
}

func (b *fileBatcher) seesLog() bool {
	top := b.source.text[:min(len(b.source.text), 4096)]
	return b.file.extension() == ".log" || 2*len(logLine().FindAllStringIndex(top, -1)) > strings.Count(top, "\n")
}

// seesPrefixes reports whether the file is JSON behind prefixes, and not a table with JSON in its last column.
func (b *fileBatcher) seesPrefixes() bool {
	s, options := b.source, b.file.options
	if !strings.Contains(s.text, "{") || !holdsPrefixedJSON(s.text, options, b.seesLog()) {
		return false
	}
	first, _, _ := strings.Cut(strings.TrimSpace(s.text), "\n")
	if strings.Contains(first, "{") {
		return true
	}
	header, regular := guessHeader(s.text, s.done, b.dialects('\n'))
	return findTable(s.text, s.done, b.dialects('\n'), options.TextField, false) == nil &&
		(!regular || !areNames(header.header))
}

// seenEnough spares a pipe the wait for more, once more could not change the choice.
func (b *fileBatcher) seenEnough() bool {
	text := b.source.text
	if b.file.options.Format == "text" {
		return strings.Contains(text, "\n")
	}
	return strings.Count(text, "\n") > 50*headerRows || holdsFlinkRecord(text)
}

func (b *fileBatcher) dialects(newline byte) []dialect {
	separators := []string{",", "\t", ";", "|"}
	if b.file.options.Format == "tsv" {
		separators = []string{"\t"}
	} else if b.file.extension() == ".tsv" {
		separators[0], separators[1] = "\t", ","
	}
	var dialects []dialect
	for _, separator := range separators {
		dialects = append(dialects, dialect{separator: separator, newline: newline})
	}
	return dialects
}

func (b *fileBatcher) chooseTable(newline byte, known bool) (bool, error) {
	s, options := b.source, b.file.options
	known = known || options.TextField != ""
	t := findTable(s.text, s.done, b.dialects(newline), options.TextField, known)
	if t == nil && namesNumberedColumn(options.TextField) {
		t = headerless(s.text, s.done, b.dialects(newline))
	}
	if t == nil {
		var regular bool
		t, regular = guessHeader(s.text, s.done, b.dialects(newline))
		if !known && (!regular || b.file.extension() == ".txt" && !t.holdsMessages(s, options)) {
			return false, nil
		}
	}
	head := s.text
	sample := t.sample(head, s.done)
	if top := s.take(t.end); newline != '\n' {
		s.line += strings.Count(top, string(newline))
	}
	b.file.format = "csv"
	if t.separator == "\t" {
		b.file.format = "tsv"
	}
	err := b.readTable(t, sample)
	if _, unread := errors.AsType[*unreadShape](err); !unread {
		return true, err
	}
	if areNames(t.header) && !asksLikeItsRows(t.header, sample) {
		return true, withWayOut(err, b.wayOut(head, sample, 0))
	}
	if flags := b.headerlessFlags(head, newline); flags != "" {
		err = fmt.Errorf("%w; if these are columns with no header, try %s", err, flags)
	}
	return true, err
}

// readTable sets the batcher up for a table whose header has been taken.
func (b *fileBatcher) readTable(t *table, sample []value) error {
	s, options := b.source, b.file.options
	langfuse := options.Format == "langfuse" || options.TextField == "" && t.isLangfuse()
	if len(sample) > 0 && !langfuse {
		if mayBeMessage(sample[0], options) || options.namesMessages() {
			layout, err := learnMessages(sample, options, false)
			if err != nil {
				return err
			}
			if layout != nil {
				b.cutter = t.asJSON(s)
				return b.groupMessages(layout, sample)
			}
		}
		// A log's columns, and a path into a cell, are read as they are in JSON.
		inCell := column(t.header, options.TextField) < 0 && textField(sample[0], options.TextField).Exists()
		if known := fittingFormat(sample[0]); known.calls || options.TextField != "" && inCell {
			asJSON := *options
			asJSON.Format = ""
			b.file.options, b.file.format = &asJSON, cmp.Or(known.name, b.file.format)
			return b.tryRecords(t.asJSON(s), nil)
		}
	}
	if err := t.bind(options); err != nil {
		return err
	}
	b.cutter, b.file.decode = &rowCutter{s, t.dialect, t.header}, t.decode
	if langfuse {
		b.file.format = "langfuse"
		b.file.decode, b.file.calls = t.decodeLangfuse, true
		return nil
	}
	if len(sample) > 0 && options.RoleField == "" {
		b.file.addCaveat(speakerDoubt(sample, t.header[t.prompt]))
	}
	if options.TextField == "" {
		b.file.addCaveat(passageDoubt(t.header, t.header[t.prompt]))
	}
	return nil
}

// holdsMessages reports whether a table with no prompt column is one of messages all the same.
func (t *table) holdsMessages(s *source, options *Options) bool {
	layout, _ := learnMessages(t.sample(s.text, s.done), options, false)
	return layout != nil
}

// holdsFlinkRecord reports whether a line of head starts a whole record of a Flink log.
func holdsFlinkRecord(head string) bool {
	if !mentionsEvent(head) {
		return false
	}
	events := eventScanner{cutter: &jsonCutter{source: &source{text: head, done: true}, inLog: true}}
	for more := true; more && !events.recognised; {
		_, _, more = events.next()
	}
	return events.recognised
}

// holdsJSONLines reports whether most of the first lines are JSON objects.
func holdsJSONLines(head string) bool {
	var parser jsonscan.Parser
	lines, objects := 0, 0
	for line := range strings.Lines(head) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if v, err := parser.Parse(line); err == nil && v.Kind() == jsonscan.Object {
			objects++
		}
		if lines++; lines == headerRows {
			break
		}
	}
	return objects > 0 && 2*objects >= lines
}
