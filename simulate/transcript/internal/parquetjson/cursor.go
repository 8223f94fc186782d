package parquetjson

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
)

// maxPage is far above the 1 MiB that writers aim for, since they overshoot with long values.
const maxPage = 1 << 30

var (
	errShortColumn = errors.New("it has fewer values than the file has rows")
	errBadPage     = errors.New("a page is damaged")
)

// cursor reads the values of one leaf column in one row group, a page at a time.
type cursor struct {
	index   int
	element *format.SchemaElement
	// maxDefinition is the definition level of a value that is not null.
	maxDefinition, maxRepetition int

	chunk      *bufio.Reader
	chunkSize  int64
	codec      format.CompressionCodec
	dictionary vector
	// unread counts the values, null or not, in the pages to come.
	unread int64

	// The page has count values, of which at have been taken, and filled of those were not null.
	count, at, filled        int
	definitions, repetitions []byte
	values                   vector
	// indexed is true if indexes, into the dictionary, stand for the values.
	indexed          bool
	indexes          []int32
	packed, unpacked []byte
	err              error
}

func (c *cursor) open(file io.ReaderAt, size int64, chunk *format.ColumnMetaData) {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 && (chunk.DictionaryPageOffset < start || start == 0) {
		start = chunk.DictionaryPageOffset
	}
	if c.chunk == nil {
		c.chunk = bufio.NewReader(nil)
	}
	// Some writers understate a chunk's length, so its count of values ends it.
	c.chunk.Reset(io.NewSectionReader(file, start, size-start))
	c.chunkSize, c.codec, c.unread = size-start, chunk.Codec, chunk.NumValues
	c.dictionary, c.count, c.at = vector{}, 0, 0
}

// ready reports whether there is a next value.
func (c *cursor) ready() bool {
	for c.at == c.count {
		if c.err != nil || c.unread <= 0 {
			return false
		}
		c.count, c.at, c.filled = 0, 0, 0
		c.err = c.readPage()
	}
	return true
}

// levels returns those of the next value, or -1 if there is none.
func (c *cursor) levels() (definition, repetition int) {
	if !c.ready() {
		return -1, -1
	}
	if c.maxDefinition > 0 {
		definition = int(c.definitions[c.at])
	}
	if c.maxRepetition > 0 {
		repetition = int(c.repetitions[c.at])
	}
	return definition, repetition
}

// take returns the next value, which is valid until the cursor is used again.
func (c *cursor) take() cell {
	definition, _ := c.levels()
	if definition < 0 {
		if c.err == nil {
			c.err = errShortColumn
		}
		return cell{}
	}
	c.at++
	if definition < c.maxDefinition {
		return cell{}
	}
	c.filled++
	if c.indexed {
		return c.dictionary.at(int(c.indexes[c.filled-1]))
	}
	return c.values.at(c.filled - 1)
}

func (c *cursor) readPage() error {
	var header format.PageHeader
	if err := decodeThrift(c.chunk, int(min(c.chunkSize, maxPage)), &header); err != nil {
		return errBadPage
	}
	size, whole := int(header.CompressedPageSize), int(header.UncompressedPageSize)
	switch {
	case size < 0 || whole < 0 || int64(size) > c.chunkSize:
		return errBadPage
	case max(size, whole) > maxPage:
		return errors.New("a page is larger than 1 GiB, the limit")
	}
	c.packed = slices.Grow(c.packed[:0], size)[:size]
	_, err := io.ReadFull(c.chunk, c.packed)
	if err != nil || header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(c.packed) {
		return errBadPage
	}
	switch header.Type {
	case format.DictionaryPage:
		data, err := c.unpack(c.packed, whole)
		if err != nil {
			return err
		}
		return c.dictionary.decode(c.element, format.Plain, data)
	case format.DataPage:
		return c.readVersion1(&header.DataPageHeader.V, whole)
	case format.DataPageV2:
		return c.readVersion2(&header.DataPageHeaderV2.V, whole)
	}
	return nil
}

// readVersion1 reads a page that is compressed whole, with a length before each kind of level.
func (c *cursor) readVersion1(header *format.DataPageHeader, whole int) error {
	data, err := c.unpack(c.packed, whole)
	if err != nil {
		return err
	}
	cut := func(maxLevel int) []byte {
		if maxLevel == 0 {
			return nil
		}
		end := 4 + int(binary.LittleEndian.Uint32(data))
		levels := data[4:end]
		data = data[end:]
		return levels
	}
	if c.maxDefinition > 0 && header.DefinitionLevelEncoding == format.BitPacked {
		return errors.New("its levels are in the outdated BIT_PACKED encoding; write the file again")
	}
	repetitions := cut(c.maxRepetition)
	definitions := cut(c.maxDefinition)
	return c.decodePage(int(header.NumValues), repetitions, definitions, header.Encoding, data)
}

// readVersion2 reads a page of which only the values are compressed.
func (c *cursor) readVersion2(header *format.DataPageHeaderV2, whole int) (err error) {
	middle := int(header.RepetitionLevelsByteLength)
	end := middle + int(header.DefinitionLevelsByteLength)
	data := c.packed[end:]
	if len(data) > 0 && (!header.IsCompressed.Valid || header.IsCompressed.V) {
		if data, err = c.unpack(data, whole-end); err != nil {
			return err
		}
	}
	return c.decodePage(int(header.NumValues), c.packed[:middle], c.packed[middle:end], header.Encoding, data)
}

func (c *cursor) decodePage(count int, repetitions, definitions []byte, encoding format.Encoding, data []byte) error {
	if count < 0 || int64(count) > c.unread || !valuesFit(data, encoding, count) {
		return errBadPage
	}
	var errs [3]error
	c.repetitions, errs[0] = decodeLevels(c.repetitions, repetitions, c.maxRepetition, count)
	c.definitions, errs[1] = decodeLevels(c.definitions, definitions, c.maxDefinition, count)
	//nolint:staticcheck // parquet-java still writes the deprecated name.
	c.indexed = encoding == format.RLEDictionary || encoding == format.PlainDictionary
	if c.indexed {
		c.indexes, errs[2] = new(rle.DictionaryEncoding).DecodeInt32(c.indexes, data)
	} else {
		errs[2] = c.values.decode(c.element, encoding, data)
	}
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	c.count, c.unread = count, c.unread-int64(count)
	return nil
}

func decodeLevels(levels, data []byte, maxLevel, count int) (_ []byte, err error) {
	if maxLevel == 0 {
		return levels, nil
	}
	width := bits.Len(uint(maxLevel))
	if !runsFit(data, width, count) {
		return nil, errBadPage
	}
	levels, err = (&rle.Encoding{BitWidth: width}).DecodeLevels(levels, data)
	if err != nil || len(levels) < count {
		return nil, errBadPage
	}
	return levels, nil
}

// unpack returns the size bytes that data holds, which last until the next page.
func (c *cursor) unpack(data []byte, size int) (_ []byte, err error) {
	if c.codec == format.Uncompressed {
		return data, nil
	}
	decode := decompressor(c.codec)
	if decode == nil {
		return nil, fmt.Errorf("it is compressed with %v; write the file with Snappy, gzip or zstd", c.codec)
	}
	// Snappy starts with the size, and makes room for it.
	if claimed, _ := binary.Uvarint(data); c.codec == format.Snappy && claimed != uint64(size) {
		return nil, errBadPage
	}
	c.unpacked, err = decode(slices.Grow(c.unpacked[:0], size), data)
	if err != nil || len(c.unpacked) != size {
		return nil, errBadPage
	}
	return c.unpacked, nil
}
