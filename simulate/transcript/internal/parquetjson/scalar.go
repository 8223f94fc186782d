package parquetjson

import (
	"encoding/base64"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// scalarWriter appends a value that is not null as JSON.
type scalarWriter func(out []byte, v parquet.Value) []byte

const secondsADay = 24 * 60 * 60

func writerFor(t parquet.Type) scalarWriter {
	logical := t.LogicalType()
	if logical == nil {
		return appendPlain
	}
	switch kind := logical.Value.(type) {
	case *format.StringType, *format.JsonType, *format.EnumType:
		return appendText
	case *format.UUIDType:
		return appendUUID
	case *format.DateType:
		return func(out []byte, v parquet.Value) []byte { return appendTime(out, integer(v)*secondsADay, 0) }
	case *format.TimestampType:
		unit := kind.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return func(out []byte, v parquet.Value) []byte {
			return appendTime(out, v.Int64()/perSecond, v.Int64()%perSecond*int64(unit))
		}
	case *format.DecimalType:
		return func(out []byte, v parquet.Value) []byte { return appendDecimal(out, v, int(kind.Scale)) }
	case *format.IntType:
		if !kind.IsSigned && kind.BitWidth == 64 {
			return func(out []byte, v parquet.Value) []byte { return strconv.AppendUint(out, v.Uint64(), 10) }
		}
		if !kind.IsSigned {
			return func(out []byte, v parquet.Value) []byte { return strconv.AppendUint(out, uint64(v.Uint32()), 10) }
		}
	}
	return appendPlain
}

func appendPlain(out []byte, v parquet.Value) []byte {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.AppendBool(out, v.Boolean())
	case parquet.Int32, parquet.Int64:
		return strconv.AppendInt(out, integer(v), 10)
	case parquet.Float:
		return appendFloat(out, float64(v.Float()), 32)
	case parquet.Double:
		return appendFloat(out, v.Double(), 64)
	case parquet.Int96:
		// Flink, Spark and Hive write a time as its nanoseconds in the day, and the Julian day.
		const julianEpoch = 2440588
		parts := v.Int96()
		return appendTime(out, (int64(parts[2])-julianEpoch)*secondsADay, int64(parts[1])<<32|int64(parts[0]))
	case parquet.ByteArray, parquet.FixedLenByteArray:
		// Older writers do not mark their strings.
		if utf8.Valid(v.ByteArray()) {
			return appendText(out, v)
		}
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), v.ByteArray()), '"')
	}
	return append(out, "null"...)
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func appendText(out []byte, v parquet.Value) []byte {
	text := v.ByteArray()
	return jsonscan.AppendQuoted(out, unsafe.String(unsafe.SliceData(text), len(text)))
}

func appendUUID(out []byte, v parquet.Value) []byte {
	id, err := uuid.FromBytes(v.ByteArray())
	if err != nil {
		return appendPlain(out, v)
	}
	return jsonscan.AppendQuoted(out, id.String())
}

func appendFloat(out []byte, number float64, bits int) []byte {
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return append(out, "null"...)
	}
	return strconv.AppendFloat(out, number, 'f', -1, bits)
}

func appendTime(out []byte, seconds, nanoseconds int64) []byte {
	out = time.Unix(seconds, nanoseconds).UTC().AppendFormat(append(out, '"'), time.RFC3339Nano)
	return append(out, '"')
}

func appendDecimal(out []byte, v parquet.Value, scale int) []byte {
	const widest = 76 // digits, of a 256-bit decimal
	if scale < 0 || scale > widest {
		return append(out, "null"...)
	}
	digits := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		digits.SetInt64(integer(v))
	} else if bytes := v.ByteArray(); len(bytes) > 0 {
		digits.SetBytes(bytes)
		if bytes[0] >= 0x80 { // two's complement
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return append(out, new(big.Rat).SetFrac(digits, unit).FloatString(scale)...)
}
