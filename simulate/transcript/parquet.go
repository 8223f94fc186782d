package transcript

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"routerctl/simulate/transcript/internal/jsonscan"
	"routerctl/simulate/transcript/internal/parquetjson"
	"routerctl/simulate/transcript/internal/spool"
)

// isParquet looks past the mark, for a table whose first column's name starts the same.
func isParquet(start []byte) bool {
	return len(start) > 4 && string(start[:4]) == "PAR1" && start[4] < ' ' && start[4] != '\t' && start[4] != '\n'
}

// openParquet gives a file's rows as JSON Lines. Its index is at its end, so
// what is piped or compressed goes to a temporary file first.
func (d *disk) openParquet(in input, stream io.Reader, packed bool) (*source, error) {
	from := &parquetBytes{disk: d, file: d.current(), unread: in.size}
	size := in.size
	if packed || !in.regular {
		copied, err := spool.TemporaryFile()
		if err == nil {
			d.keepCopy(copied)
			size, err = io.Copy(copied, stream)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot copy the Parquet data to a temporary file: %w", err)
		}
		from.file, from.unread = copied, 0
	} else {
		from.unread -= min(in.size, arrivalBuffer)
	}
	if from.file == nil {
		return nil, io.ErrClosedPipe
	}
	end := make([]byte, 4)
	if _, err := from.file.ReadAt(end, size-4); err != nil || string(end) != "PAR1" {
		return nil, errUnfinishedParquet
	}
	rows, err := parquetjson.Open(from, size)
	if err != nil {
		return nil, err
	}
	from.rows = rows
	return &source{line: 1, reader: from, parquet: rows}, nil
}

// parquetBytes counts a Parquet file's progress: the bytes that its rows are
// read from, and after the last row those of the columns left out.
type parquetBytes struct {
	disk   *disk
	file   *os.File
	rows   io.Reader
	unread int64
}

func (p *parquetBytes) ReadAt(buffer []byte, offset int64) (int, error) {
	n, err := p.file.ReadAt(buffer, offset)
	p.count(int64(n))
	return n, err
}

func (p *parquetBytes) Read(buffer []byte) (int, error) {
	n, err := p.rows.Read(buffer)
	if err != nil {
		p.count(p.unread)
	}
	return n, err
}

func (p *parquetBytes) count(n int64) {
	n = min(n, p.unread)
	p.unread -= n
	p.disk.read.Add(n)
}

var errUnfinishedParquet = errors.New("this Parquet file has no footer: it is cut off, or still being written")

// chooseParquet reads rows as JSON records, and failing a known format, as a table's.
func (b *fileBatcher) chooseParquet() error {
	options := *b.file.options
	b.file.options, b.file.format = &options, "parquet"
	if slices.Contains([]string{"csv", "tsv", "text"}, options.Format) {
		return errors.New("this is a Parquet file; leave out --input-format")
	}
	// With a role for every value, a list of messages shows as one.
	shape, err := new(jsonscan.Parser).Parse(b.source.parquet.Shape(`"user"`))
	if err != nil {
		return err
	}
	known, header := fittingFormat(shape), keys(shape)
	if options.Format != "" {
		known = formatNamed(options.Format)
	}
	doubt := ""
	if options.TextField == "" && options.RecordsField == "" && known.name == "" && !hasAny(shape, "prompt") {
		if columns, _ := promptColumns(header, ""); len(columns) == 1 {
			options.TextField = header[columns[0]]
			doubt = passageDoubt(header, options.TextField)
			if shape.Get(contextName).Kind() == jsonscan.String && takesContext(options.TextField, &options) {
				options.TextField += "+" + contextName
			}
		}
	}
	// A log spreads a call over many columns, and a refusal looks through them all for a way out.
	dataset := known.read != nil || hasAny(shape, "prompt")
	if options.TextField != "" {
		dataset = textField(shape, options.TextField).Exists()
	}
	log := known.calls || known.name == "flink" || shape.Get("input").Kind() == jsonscan.Object
	if dataset && !log && options.RecordsField == "" {
		b.source.parquet.Keep(func(name string) bool {
			return isNeeded(name, &options) || options.OtherFields && shape.Get(name).Kind() != jsonscan.Array
		})
	}
	if options.Format == "flink" {
		b.chooseFlink(&jsonCutter{source: b.source}, nil)
		return nil
	}
	err = b.chooseJSON()
	b.file.addCaveat(doubt)
	return err
}

// datasetKeys are the plain names of what the readers of data sets take from a
// record, besides the usual names of names.go.
var datasetKeys = []string{
	"customid", "questionid", "url", "body", "params", "model", "system", "messages", "conversations", "turns",
	"instructions", "previousresponseid", "output", "response", "history", contextName, "tools", "functions",
	"toolconfig", "config", "toolcalls", "toolcallid", "functioncall", "contents", "systeminstruction",
	"request", "key", "mapping", "currentnode", "@timestamp", "systemprompt",
}

// isNeeded reports whether reading a data set may look at a column.
func isNeeded(column string, options *Options) bool {
	named := slices.Concat(options.Fields, strings.Split(options.TextField, "+"),
		[]string{options.TextField, options.speakerField(), options.ConversationField})
	if options.FieldsOnly {
		return namesColumn(named, column)
	}
	usual := slices.Concat(datasetKeys, askNames, chatNames, speakerNames, kindNames,
		conversationNames, messageIDNames, parentNames, positionNames, timeNames)
	return namesColumn(named, column) || namesColumn(usual, column) || flaggedRole(column) != ""
}

// namesColumn reports whether one of paths is the column, or leads into it.
func namesColumn(paths []string, column string) bool {
	column = plainName(column) + "."
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(plainName(path)+".", column) })
}
