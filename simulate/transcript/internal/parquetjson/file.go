// Package parquetjson reads a Parquet file as JSON Lines, a row a line, holding
// only one page of each chosen column at a time.
package parquetjson

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
)

// File is an io.Reader of a Parquet file's rows.
type File struct {
	groups []parquet.RowGroup
	// columns are the top-level ones that are read.
	columns []*node
	// left counts the rows of the open row group that are still to read.
	left int64
	// row holds the JSON of the latest row, of which sent bytes have been read.
	row  []byte
	sent int
	err  error
}

// Open reads the footer.
func Open(from io.ReaderAt, size int64) (f *File, err error) {
	defer blameFile(&err)
	file, err := parquet.OpenFile(from, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true),
		parquet.ReadBufferSize(32<<10))
	if err != nil {
		return nil, err
	}
	f = &File{groups: file.RowGroups()}
	for _, column := range file.Root().Columns() {
		f.columns = append(f.columns, newNode(column))
	}
	return f, nil
}

// blameFile turns the library's panic at a damaged file into an error.
func blameFile(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet data is damaged: %v", cause)
	}
}

// Shape returns a row that has every column, with the JSON filler for each value.
func (f *File) Shape(filler string) string {
	return string((&node{children: f.columns}).appendShape(nil, filler))
}

// Keep leaves out the top-level columns that are not wanted. It must come before Read.
func (f *File) Keep(wanted func(name string) bool) {
	var kept []*node
	for _, column := range f.columns {
		if wanted(column.name) {
			kept = append(kept, column)
		}
	}
	f.columns = kept
}

func (f *File) Read(p []byte) (int, error) {
	for f.sent == len(f.row) {
		if f.err != nil {
			return 0, f.err
		}
		f.row, f.sent = f.row[:0], 0
		if f.err = f.nextRow(); f.err != nil {
			f.row = nil
		}
	}
	n := copy(p, f.row[f.sent:])
	f.sent += n
	return n, nil
}

func (f *File) nextRow() (err error) {
	defer blameFile(&err)
	for f.left <= 0 {
		if err := f.nextGroup(); err != nil {
			return err
		}
	}
	f.left--
	row := append(f.row, '{')
	for _, column := range f.columns {
		if len(row) > 1 {
			row = append(row, ',')
		}
		row = column.appendField(append(row, column.key...))
	}
	f.row = append(row, '}', '\n')
	for _, column := range f.columns {
		for _, leaf := range column.leaves {
			if leaf.err != nil {
				return fmt.Errorf("column %.60q: %w", column.name, leaf.err)
			}
		}
	}
	return nil
}

func (f *File) nextGroup() error {
	for _, column := range f.columns {
		for _, leaf := range column.leaves {
			if err := leaf.close(); err != nil {
				return err
			}
		}
	}
	if len(f.groups) == 0 || len(f.columns) == 0 {
		return io.EOF
	}
	chunks := f.groups[0].ColumnChunks()
	f.left, f.groups = f.groups[0].NumRows(), f.groups[1:]
	for _, column := range f.columns {
		for _, leaf := range column.leaves {
			leaf.pages = chunks[leaf.index].Pages()
		}
	}
	return nil
}

// cursor reads the values of one leaf column in one row group.
type cursor struct {
	index  int
	pages  parquet.Pages
	page   parquet.Page
	reader parquet.ValueReader
	// values are those of buffer that have not been taken. They last as long as page.
	values []parquet.Value
	buffer []parquet.Value
	err    error
}

var errShortColumn = errors.New("it has fewer values than the file has rows")

// peek returns the next value, or nil after the last or at an error.
func (c *cursor) peek() *parquet.Value {
	for len(c.values) == 0 {
		if c.err != nil || c.reader == nil && !c.nextPage() {
			return nil
		}
		n, err := c.reader.ReadValues(c.buffer)
		c.values = c.buffer[:n]
		if errors.Is(err, io.EOF) || n == 0 && err == nil {
			c.reader = nil
		} else if err != nil {
			c.err = err
		}
	}
	return &c.values[0]
}

// take returns the next value, which is valid until the next peek or take.
func (c *cursor) take() parquet.Value {
	next := c.peek()
	if next == nil {
		if c.err == nil {
			c.err = errShortColumn
		}
		return parquet.Value{}
	}
	c.values = c.values[1:]
	return *next
}

func (c *cursor) nextPage() bool {
	c.releasePage()
	page, err := c.pages.ReadPage()
	if err != nil {
		if !errors.Is(err, io.EOF) {
			c.err = err
		}
		return false
	}
	if c.buffer == nil {
		c.buffer = make([]parquet.Value, 128)
	}
	c.page, c.reader = page, page.Values()
	return true
}

func (c *cursor) releasePage() {
	if c.page != nil {
		parquet.Release(c.page)
	}
	c.page, c.reader, c.values = nil, nil, nil
}

func (c *cursor) close() error {
	c.releasePage()
	if c.pages == nil {
		return nil
	}
	pages := c.pages
	c.pages = nil
	return pages.Close()
}
