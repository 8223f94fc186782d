package parquetjson

import (
	"encoding/binary"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// The decoders make room for whatever count they read, and running out of memory
// is no panic that could be caught. So each count is checked before they see it.

// boundedThrift refuses a list or a text that is longer than the bytes that could hold it.
type boundedThrift struct {
	thriftReader
	most int
}

// thriftReader has another name because thrift.Reader has a method of its own.
type thriftReader = thrift.Reader

func decodeThrift(from io.Reader, most int, into any) error {
	return thrift.NewDecoder(boundedThrift{new(thrift.CompactProtocol).NewReader(from), most}).Decode(into)
}

func (r boundedThrift) ReadList() (thrift.List, error) {
	list, err := r.thriftReader.ReadList()
	if err == nil && (list.Size < 0 || int(list.Size) > r.most) {
		return thrift.List{}, io.ErrUnexpectedEOF
	}
	return list, err
}

func (r boundedThrift) ReadBytes() ([]byte, error) {
	length, err := r.ReadLength()
	if err != nil || length > r.most {
		return nil, io.ErrUnexpectedEOF
	}
	text := make([]byte, length)
	_, err = io.ReadFull(r.Reader(), text)
	return text, err
}

func (r boundedThrift) ReadString() (string, error) {
	text, err := r.ReadBytes()
	return string(text), err
}

// runsFit reports whether the repeats in run-length data, of values so many bits wide, are within a page's count.
func runsFit(data []byte, width, count int) bool {
	left := uint64(count)
	for len(data) > 0 {
		header, n := binary.Uvarint(data)
		if n <= 0 {
			return true // the decoder says what is wrong
		}
		length, size := header>>1, uint64(width+7)/8
		switch packed := header&1 == 1; {
		case packed && length > uint64(count+len(data)):
			return false
		case packed:
			size = length * uint64(width)
		case length > left:
			return false
		case length == 0:
			size = 0
		default:
			left -= length
		}
		data = data[min(uint64(n)+size, uint64(len(data))):]
	}
	return true
}

// valuesFit reports whether encoded values claim to be no more than their page's count.
func valuesFit(data []byte, encoding format.Encoding, count int) bool {
	switch encoding {
	//nolint:staticcheck // parquet-java still writes the deprecated name.
	case format.RLEDictionary, format.PlainDictionary:
		return len(data) == 0 || runsFit(data[1:], int(data[0]), count)
	case format.RLE:
		const lengthSize = 4
		return runsFit(data[min(lengthSize, len(data)):], 1, count)
	case format.DeltaBinaryPacked, format.DeltaLengthByteArray, format.DeltaByteArray:
		// The count follows the size of a block and its number of parts.
		var number uint64
		for range 3 {
			var n int
			number, n = binary.Uvarint(data)
			data = data[max(n, 0):]
		}
		return number <= uint64(count)
	}
	return true
}
