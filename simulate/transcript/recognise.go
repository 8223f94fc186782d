package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// A file is judged by its start: at most this many records or bytes.
const (
	trialRecords = 1000
	trialBytes   = 8 << 20
)

func (r *Reader) fileOf(in input) *file {
	f := &file{input: in, options: &r.options, shards: 1, alone: len(r.inputs) == 1}
	if r.byRecord {
		f.shards = r.options.Shards
	}
	return f
}

func (r *Reader) open(in input) *fileBatcher { return recogniseFile(r.fileOf(in), r.disk.open(in)) }

func (r *Reader) start(in input) batcher {
	calls := r.calls.Load()
	if calls.has(in) {
		return &storedLog{reader: r, logs: calls, file: r.fileOf(in)}
	}
	b := calls.take(in.number)
	if b == nil {
		b = r.open(in)
	}
	if b.file.calls && calls == nil {
		return &storedLog{reader: r, logs: r.beginCalls(b), file: b.file}
	}
	if b.events != nil {
		if !r.indexed && len(r.inputs) > 1 {
			r.logs, r.indexed = r.indexLogs(), true
		}
		b.cutter = newJoiner(b.events, b.file, r.logs)
	}
	return b
}

// recogniseFile chooses how to cut and decode a file. One that is no transcript
// gives a single fault.
func recogniseFile(f *file, s *source) *fileBatcher {
	b := &fileBatcher{file: f, source: s}
	err := b.choose()
	if err == nil {
		s.recycle = true
		return b
	}
	fault, failed := s.failure()
	if !failed {
		fault = piece{line: 1, err: err}
		if len(b.ahead) > 0 {
			fault.line = b.ahead[0].line
		}
	}
	return &fileBatcher{file: f, ahead: []piece{fault}}
}

func (b *fileBatcher) choose() error {
	s, format := b.source, b.file.options.Format
	start := s.skipBlank(0)
	if start == len(s.text) {
		return b.chooseJSON()
	}
	for len(s.text) < binaryProbe && !strings.Contains(s.text, "\n") && s.more() {
	}
	if err := refuseBinary(s.text); err != nil {
		return err
	}
	first, second := s.text[start], s.firstAfter(start+1)
	list := first == '[' && strings.IndexByte(`{["]`, second) >= 0
	extension := b.file.extension()
	switch {
	case format == "csv", format == "tsv", format == "text", format == "langfuse" && first != '{' && !list:
		return b.chooseText()
	case format == "flink":
		b.chooseFlink(&jsonCutter{source: s, flatten: list}, nil)
		return nil
	case format != "", list, first == '{' && (second == '"' || extension != ".txt" && extension != ".csv" && extension != ".tsv"):
		return b.chooseJSON()
	}
	return b.chooseText()
}

// binaryProbe is how many bytes show whether a file is text.
const binaryProbe = 512

func refuseBinary(text string) error {
	switch top := text[:min(len(text), binaryProbe)]; {
	case strings.HasPrefix(top, "PK\x03\x04"):
		return errors.New("this is a zip archive or a workbook; unpack it, or save the sheet as CSV")
	case strings.HasPrefix(top, "PAR1"):
		return errors.New("this is a Parquet file; export it as JSON Lines or CSV")
	case strings.HasPrefix(top, "%PDF-"), controls(top) > 2:
		return errors.New("this is not text; a transcript is UTF-8, or UTF-16 with a byte-order mark, and may be in gzip or zstd")
	}
	return nil
}

// controls counts the bytes that text has only by accident.
func controls(text string) int {
	n := 0
	for _, c := range []byte(text) {
		if c < '\a' || c > '\r' && c < 0x1a {
			n++
		}
	}
	return n
}

func (b *fileBatcher) chooseFlink(c *jsonCutter, ahead []piece) {
	c.inLog, b.file.format = true, "flink"
	b.events, b.file.decode = &eventScanner{cutter: c, ahead: ahead}, decodeExchange
}

// chooseJSON works out the file's layout, then tries its first records.
func (b *fileBatcher) chooseJSON() error {
	c := &jsonCutter{source: b.source}
	b.cutter, b.file.decode = c, decodeJSON
	options := b.file.options
	c.learnLayout(options.TextField)
	trial := &fieldTrial{missing: slices.Clone(options.Fields)}
	if b.file.alone && options.TextField != "" && options.Format == "" {
		trial.missing = append(trial.missing, options.TextField)
	}
	d := decoder{Options: options, found: trial}
	var tried []piece
	var fault, unknown error
	known := false
	defer func() { b.ahead = tried }()
	for size := 0; len(tried) < trialRecords && (size < trialBytes || len(tried) < 2); {
		p, ok := b.pull(false)
		if !ok {
			break
		}
		tried, size = append(tried, p), size+len(p.text)
		d.at, d.drafts, d.records = p, d.drafts[:0], d.records[:0]
		record, err := d.parse(p)
		if err = cmp.Or(p.err, err); err != nil {
			fault = cmp.Or(fault, err)
			continue
		}
		format, err := d.recognise(record)
		if !known && errors.Is(err, errFlinkRecord) {
			b.chooseFlink(c, tried)
			tried = nil
			return nil
		}
		if err == nil {
			// A forced format claims every record, so only reading one shows that it fits.
			if err = format.read(&d, record); options.Format == "" {
				err = nil
			}
		}
		if err != nil {
			unknown = cmp.Or(unknown, err)
			continue
		}
		trial.sawText(record, options.TextField)
		if !known && format.calls {
			b.file.calls = true
		}
		if known = true; len(trial.missing) == 0 {
			break
		}
	}
	switch {
	case known:
		return trial.err()
	case unknown != nil:
		return unknown
	case fault != nil && len(tried) > 1:
		return fmt.Errorf("none of the first %d records is readable: %w", len(tried), fault)
	}
	return fault
}

// learnLayout looks at the first record.
func (c *jsonCutter) learnLayout(textField string) {
	start := c.skipBlank(0)
	inList := strings.HasPrefix(c.text[start:], "[")
	if inList {
		start = c.skipBlank(start + 1)
	}
	// A list may also follow a stray first line.
	c.flatten = !strings.HasPrefix(strings.TrimSpace(c.text[:min(start+1, len(c.text))]), "{")
	var parser jsonscan.Parser
	first, _, err := parser.ParseFirst(c.text[start:])
	for jsonscan.IsCutOff(err) && len(c.text) < trialBytes && !c.done {
		c.muchMore()
		first, _, err = parser.ParseFirst(c.text[start:])
	}
	if err != nil {
		return
	}
	indent := c.text[strings.LastIndexByte(c.text[:start], '\n')+1 : start]
	if inList && isMessage(first) && formatOf(first) == "" && !lookup(first, cmp.Or(textField, "prompt")).Exists() {
		// The list is not one of records, but one conversation.
		c.flatten, c.unindented = false, indent == "" || strings.HasPrefix(c.text[start+len(first.Raw()):], ",\n{")
		return
	}
	c.unindented = strings.Contains(first.Raw(), "\n"+indent+"{") || strings.Contains(first.Raw(), "\n"+indent+"[")
}
