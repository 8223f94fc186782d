package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"routerctl/simulate/transcript/internal/spool"
)

// input is one file, or standard input.
type input struct {
	path   string
	number int
	stdin  io.Reader
	size   int64
	// regular is false for a pipe, which has no size and can be read only once.
	regular bool
	// inFolder is true for a file that the user did not name.
	inFolder bool
}

// extension returns the file's extension in lower case, without that of its
// compression, or the number or date that rotation adds.
func (in input) extension() string {
	for name := strings.ToLower(in.path); ; {
		ext := filepath.Ext(name)
		if ext == "" || ext != ".gz" && ext != ".zst" && ext != ".zstd" && strings.Trim(ext, ".-_0123456789") != "" {
			return ext
		}
		name = strings.TrimSuffix(name, ext)
	}
}

func listInputs(paths []string, stdin io.Reader) ([]input, error) {
	var inputs []input
	for i, path := range paths {
		if path == "-" {
			if slices.Contains(paths[:i], path) {
				return nil, errors.New(`standard input ("-") can be read only once`)
			}
			if stdin == nil {
				stdin = os.Stdin
			}
			inputs = append(inputs, input{path: path, stdin: stdin})
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, &fs.PathError{Op: "open", Path: path, Err: withoutPath(err)}
		}
		if !info.IsDir() {
			inputs = append(inputs, input{path: path, size: info.Size(), regular: info.Mode().IsRegular()})
		} else if inputs, err = appendFolder(inputs, path); err != nil {
			return nil, err
		}
	}
	for i := range inputs {
		inputs[i].number = i + 1
	}
	return inputs, nil
}

// bookkeeping is what file sinks and table formats keep beside their data.
var bookkeeping = []string{"_SUCCESS", "_metadata", "_common_metadata", "_temporary", "_spark_metadata", "_delta_log"}

// appendFolder follows links to files, but not to folders, which could form a loop.
func appendFolder(inputs []input, folder string) ([]input, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") || slices.Contains(bookkeeping, entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			if inputs, err = appendFolder(inputs, path); err != nil {
				return nil, err
			}
		} else if info, err := os.Stat(path); err != nil {
			// Opening it will fail too, and be reported in its place.
			inputs = append(inputs, input{path: path, regular: true, inFolder: true})
		} else if info.Mode().IsRegular() {
			inputs = append(inputs, input{path: path, size: info.Size(), regular: true, inFolder: true})
		}
	}
	return inputs, nil
}

func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// disk holds the one file that is open, and counts the bytes read.
type disk struct {
	read   atomic.Int64
	closed atomic.Bool
	mutex  sync.Mutex
	file   *os.File
	// copied is the temporary copy of the input, if it needed one.
	copied *os.File
}

const arrivalBuffer = 64 << 10

// open returns the input's text. A failure shows as the source's error.
func (d *disk) open(in input) *source {
	s, err := d.openSource(in)
	if err != nil {
		return &source{line: 1, done: true, err: withoutPath(err)}
	}
	return s
}

func (d *disk) openSource(in input) (*source, error) {
	stream, err := d.stream(in)
	if err != nil {
		return nil, err
	}
	arrived := bufio.NewReaderSize(stream, arrivalBuffer)
	unpacked, err := decompress(arrived)
	if err != nil {
		return nil, err
	}
	// A pipe is not waited on for more than is needed.
	start, err := unpacked.Peek(4)
	if string(start) == "PAR1" {
		start, err = unpacked.Peek(5)
	}
	if isParquet(start) {
		return d.openParquet(in, unpacked, unpacked != arrived)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	text := transform.NewReader(unpacked, unicode.BOMOverride(transform.Nop))
	// A small first buffer spares a folder of small files a chunk for each.
	return &source{line: 1, reader: text, pipe: !in.regular, arrived: arrived, buffer: make([]byte, 0, 16<<10)}, nil
}

func (d *disk) current() *os.File {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.file
}

func (d *disk) keepCopy(copied *os.File) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.copied = copied
}

func (d *disk) stream(in input) (io.Reader, error) {
	if in.stdin != nil {
		return countingReader{in.stdin, d}, nil
	}
	file, err := os.Open(in.path)
	if err != nil {
		return nil, err
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.file = file
	return countingReader{file, d}, nil
}

func (d *disk) release() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	spool.Discard(d.copied)
	d.copied = nil
	file := d.file
	if d.file = nil; file == nil {
		return nil
	}
	return file.Close()
}

type countingReader struct {
	reader io.Reader
	disk   *disk
}

func (c countingReader) Read(p []byte) (int, error) {
	if c.disk.closed.Load() {
		return 0, fs.ErrClosed
	}
	n, err := c.reader.Read(p)
	c.disk.read.Add(int64(n))
	return n, err
}

const zstdMagic = "\x28\xb5\x2f\xfd"

// decompress returns buffered itself if it is not compressed.
func decompress(buffered *bufio.Reader) (*bufio.Reader, error) {
	magic, err := buffered.Peek(4)
	if len(magic) == 4 && magic[0] < '\t' {
		// No text starts so, but a length does.
		magic, err = buffered.Peek(8)
	}
	var unpacked io.Reader
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		unpacked, err = gzip.NewReader(buffered)
	// The second is a skippable frame, which pzstd starts with.
	case string(magic) == zstdMagic, string(magic) == "\x50\x2a\x4d\x18":
		unpacked, err = newZstdReader(buffered)
	case len(magic) == 8 && string(magic[4:]) == zstdMagic:
		unpacked, err = newZstdReader(&unframer{from: buffered})
	default:
		return buffered, nil
	}
	return bufio.NewReader(unpacked), err
}

func newZstdReader(from io.Reader) (io.Reader, error) {
	// This window is the largest that the zstd command reads unasked.
	return zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
}
