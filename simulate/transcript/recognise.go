package transcript

import (
	"cmp"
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
		b.cutter = newJoiner(b.events, b.file, r.logs, r.routed)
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
	if s.parquet != nil {
		return b.chooseParquet()
	}
	start := s.skipBlank(0)
	if start == len(s.text) {
		return b.chooseJSON()
	}
	for len(s.text) < binaryProbe && !strings.Contains(s.text, "\n") && s.more() {
	}
	if err := refuseForeign(s.text); err != nil {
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
	case b.file.options.RecordsField != "" && (list || first == '{'):
		return b.chooseJSON()
	case first == '{' && hasJSONKey(s.text[start:]), format != "" && first != '{' && !list && b.seesPrefixes():
		return b.tryRecords(newPrefixCutter(s), nil)
	case format != "", list,
		first == '{' && (second == '"' || extension != ".txt" && extension != ".csv" && extension != ".tsv"):
		return b.chooseJSON()
	}
	return b.chooseText()
}

// hasJSONKey reports whether text starts with a Kafka message whose key is JSON, like its value.
func hasJSONKey(text string) bool {
	line, _, _ := strings.Cut(text, "\n")
	if !strings.Contains(line, "}\t{") {
		return false
	}
	key, _, err := new(jsonscan.Parser).ParseFirst(line)
	return err == nil && formatOf(key) == "" && !hasAny(key, "prompt")
}

func (b *fileBatcher) chooseFlink(c *jsonCutter, ahead []piece) {
	c.inLog, b.file.format = true, "flink"
	b.events, b.file.decode = &eventScanner{cutter: c, ahead: ahead}, decodeExchange
}

// chooseJSON works out the file's layout, then tries its first records.
func (b *fileBatcher) chooseJSON() error {
	options := b.file.options
	if options.RecordsField != "" {
		for len(b.source.text) < chunkSize && b.source.more() {
		}
		return b.tryRecords(newListCutter(b.source, options.RecordsField), nil)
	}
	c := &jsonCutter{source: b.source}
	c.learnLayout(options)
	return b.tryRecords(c, c)
}

// learnLayout looks at the first record.
func (c *jsonCutter) learnLayout(options *Options) {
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
	if inList && opensConversation(first, options) {
		// The list is not one of records, but one conversation.
		c.flatten, c.unindented = false, indent == "" || strings.HasPrefix(c.text[start+len(first.Raw()):], ",\n{")
		return
	}
	c.unindented = strings.Contains(first.Raw(), "\n"+indent+"{") || strings.Contains(first.Raw(), "\n"+indent+"[")
}

// opensConversation reports whether a top-level list that starts so is the messages of one conversation.
func opensConversation(first value, options *Options) bool {
	if !isMessage(first) || formatOf(first) != "" || options.namesMessages() || options.RoleField == noRoles {
		return false
	}
	return !textField(first, cmp.Or(options.TextField, "prompt")).Exists() &&
		fieldNamesOf(first).first(conversationNames) == ""
}
