// Package parquetjson reads a Parquet file as JSON Lines, a row a line, holding
// only one page of each chosen column at a time.
//
// It takes the metadata, encodings and codecs from parquet-go, but not that
// module's root package, which links protobuf and so slows every command's start.
package parquetjson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/parquet-go/parquet-go/format"
)

// File is an io.Reader of a Parquet file's rows.
type File struct {
	from   io.ReaderAt
	size   int64
	groups []format.RowGroup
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
	var end [8]byte
	if _, err := from.ReadAt(end[:], size-int64(len(end))); err != nil {
		return nil, errBadFooter
	}
	length := int64(binary.LittleEndian.Uint32(end[:]))
	if length > size {
		return nil, errBadFooter
	}
	footer := make([]byte, length)
	if _, err := from.ReadAt(footer, size-int64(len(end))-length); err != nil {
		return nil, errBadFooter
	}
	var metadata format.FileMetaData
	if err := decodeThrift(bytes.NewReader(footer), len(footer), &metadata); err != nil || len(metadata.Schema) == 0 {
		return nil, errBadFooter
	}
	schema := schemaReader{elements: metadata.Schema[1:]}
	root := &node{}
	schema.addChildren(root, &metadata.Schema[0])
	return &File{from: from, size: size, groups: metadata.RowGroups, columns: root.children}, nil
}

var errBadFooter = errors.New("the Parquet footer is damaged")

// blameFile turns a panic into an error. Lengths and indexes that a damaged file gets wrong cause one.
func blameFile(err *error) {
	cause := recover()
	if _, internal := cause.(runtime.Error); internal {
		cause = "a length or an index is out of range"
	}
	if cause != nil {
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
	for f.left == 0 {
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
	if len(f.groups) == 0 || len(f.columns) == 0 {
		return io.EOF
	}
	group := &f.groups[0]
	f.left, f.groups = group.NumRows, f.groups[1:]
	if f.left < 0 {
		return errBadFooter
	}
	for _, column := range f.columns {
		for _, leaf := range column.leaves {
			leaf.open(f.from, f.size, &group.Columns[leaf.index].MetaData)
		}
	}
	return nil
}
