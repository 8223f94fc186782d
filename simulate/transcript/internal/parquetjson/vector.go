package parquetjson

import (
	"fmt"

	"github.com/parquet-go/parquet-go/compress/brotli"
	"github.com/parquet-go/parquet-go/compress/gzip"
	"github.com/parquet-go/parquet-go/compress/snappy"
	"github.com/parquet-go/parquet-go/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/encoding/delta"
	"github.com/parquet-go/parquet-go/encoding/plain"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// These keep their decoders for the next page.
var (
	brotliCodec brotli.Codec
	gzipCodec   gzip.Codec
	zstdCodec   zstd.Codec
)

// decompressor returns nil for a codec that is not read.
func decompressor(codec format.CompressionCodec) func(room, data []byte) ([]byte, error) {
	switch codec {
	case format.Snappy:
		return new(snappy.Codec).Decode
	case format.Gzip:
		return gzipCodec.Decode
	case format.Brotli:
		return brotliCodec.Decode
	case format.Zstd:
		return zstdCodec.Decode
	case format.Lz4Raw:
		// parquet-go's own takes damaged data for lack of room, and doubles that without end.
		return func(room, data []byte) ([]byte, error) {
			n, err := lz4.UncompressBlock(data, room[:cap(room)])
			return room[:n], err
		}
	}
	return nil
}

func valueEncoding(name format.Encoding) encoding.Encoding {
	switch name {
	case format.Plain:
		return new(plain.Encoding)
	case format.RLE:
		return new(rle.Encoding)
	case format.DeltaBinaryPacked:
		return new(delta.BinaryPackedEncoding)
	case format.DeltaLengthByteArray:
		return new(delta.LengthByteArrayEncoding)
	case format.DeltaByteArray:
		return new(delta.ByteArrayEncoding)
	case format.ByteStreamSplit:
		return new(bytestreamsplit.Encoding)
	}
	return nil
}

// cell is one value. Its physical type says which field holds it.
type cell struct {
	integer int64
	float   float64
	bytes   []byte
}

// vector holds the values of a page that are not null, in the fields that suit its kind.
type vector struct {
	kind    format.Type
	int32s  []int32
	int64s  []int64
	floats  []float32
	doubles []float64
	// bytes holds bits, values of one width, or values that start at offsets.
	bytes   []byte
	width   int
	offsets []uint32
}

func (v *vector) decode(element *format.SchemaElement, name format.Encoding, data []byte) (err error) {
	e := valueEncoding(name)
	if e == nil {
		return fmt.Errorf("its encoding %v is not read; write the file with the default one", name)
	}
	v.kind, v.width = element.Type.V, int(element.TypeLength.V)
	if len(data) == 0 {
		*v = vector{}
		return nil
	}
	switch v.kind {
	case format.Boolean:
		v.bytes, err = e.DecodeBoolean(v.bytes, data)
	case format.Int32:
		v.int32s, err = e.DecodeInt32(v.int32s, data)
	case format.Int64:
		v.int64s, err = e.DecodeInt64(v.int64s, data)
	case format.Float:
		v.floats, err = e.DecodeFloat(v.floats, data)
	case format.Double:
		v.doubles, err = e.DecodeDouble(v.doubles, data)
	case format.ByteArray:
		v.bytes, v.offsets, err = e.DecodeByteArray(v.bytes, data, v.offsets)
	case format.Int96:
		v.width = 12
		fallthrough
	default:
		v.bytes, err = e.DecodeFixedLenByteArray(v.bytes, data, v.width)
	}
	return err
}

func (v *vector) at(i int) cell {
	switch v.kind {
	case format.Boolean:
		return cell{integer: int64(v.bytes[i/8] >> (i % 8) & 1)}
	case format.Int32:
		return cell{integer: int64(v.int32s[i])}
	case format.Int64:
		return cell{integer: v.int64s[i]}
	case format.Float:
		return cell{float: float64(v.floats[i])}
	case format.Double:
		return cell{float: v.doubles[i]}
	case format.ByteArray:
		return cell{bytes: v.bytes[v.offsets[i]:v.offsets[i+1]]}
	}
	return cell{bytes: v.bytes[:len(v.bytes):len(v.bytes)][i*v.width : (i+1)*v.width]}
}
