package parquetjson

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// scalarWriter appends a value that is not null as JSON.
type scalarWriter func(out []byte, v cell) []byte

const secondsADay = 24 * 60 * 60

func writerFor(element *format.SchemaElement) scalarWriter {
	switch kind := logicalType(element).(type) {
	case *format.StringType, *format.JsonType, *format.EnumType:
		return appendText
	case *format.UUIDType:
		return appendUUID
	case *format.DateType:
		return func(out []byte, v cell) []byte { return appendTime(out, v.integer*secondsADay, 0) }
	case *format.TimestampType:
		unit := kind.Unit.Value.Duration()
		perSecond := int64(time.Second / unit)
		return func(out []byte, v cell) []byte {
			return appendTime(out, v.integer/perSecond, v.integer%perSecond*int64(unit))
		}
	case *format.TimeType:
		unit := kind.Unit.Value.Duration()
		return func(out []byte, v cell) []byte {
			clock := time.Time{}.Add(time.Duration(v.integer) * unit)
			return clock.AppendFormat(out, `"15:04:05.999999999"`)
		}
	case *format.DecimalType:
		return func(out []byte, v cell) []byte { return appendDecimal(out, v, int(kind.Scale)) }
	case *format.IntType:
		if !kind.IsSigned {
			mask := uint64(math.MaxUint64) >> (64 - uint(kind.BitWidth))
			return func(out []byte, v cell) []byte { return strconv.AppendUint(out, uint64(v.integer)&mask, 10) }
		}
	}
	switch element.Type.V {
	case format.Boolean:
		return func(out []byte, v cell) []byte { return strconv.AppendBool(out, v.integer != 0) }
	case format.Int32, format.Int64:
		return func(out []byte, v cell) []byte { return strconv.AppendInt(out, v.integer, 10) }
	case format.Float:
		return func(out []byte, v cell) []byte { return appendFloat(out, v.float, 32) }
	case format.Double:
		return func(out []byte, v cell) []byte { return appendFloat(out, v.float, 64) }
	case format.Int96:
		return appendInt96
	}
	return appendBytes
}

// logicalType also knows the marks that older writers use.
func logicalType(element *format.SchemaElement) any {
	switch {
	case element.LogicalType.Value != nil:
		return element.LogicalType.Value
	case isMarked(element, deprecated.UTF8):
		return &format.StringType{}
	case isMarked(element, deprecated.Date):
		return &format.DateType{}
	case isMarked(element, deprecated.Decimal):
		return &format.DecimalType{Scale: element.Scale.V}
	case isMarked(element, deprecated.TimeMillis):
		return &format.TimeType{Unit: format.TimeUnit{Value: &format.MilliSeconds{}}}
	case isMarked(element, deprecated.TimeMicros):
		return &format.TimeType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	case isMarked(element, deprecated.TimestampMillis):
		return &format.TimestampType{Unit: format.TimeUnit{Value: &format.MilliSeconds{}}}
	case isMarked(element, deprecated.TimestampMicros):
		return &format.TimestampType{Unit: format.TimeUnit{Value: &format.MicroSeconds{}}}
	}
	return nil
}

// appendInt96 reads a time as Flink, Spark and Hive write it: its nanoseconds in the day, and the Julian day.
func appendInt96(out []byte, v cell) []byte {
	const julianEpoch = 2440588
	day := int64(binary.LittleEndian.Uint32(v.bytes[8:])) - julianEpoch
	return appendTime(out, day*secondsADay, int64(binary.LittleEndian.Uint64(v.bytes)))
}

// appendBytes takes UTF-8 for text, since older writers do not mark their strings.
func appendBytes(out []byte, v cell) []byte {
	if utf8.Valid(v.bytes) {
		return appendText(out, v)
	}
	return append(base64.StdEncoding.AppendEncode(append(out, '"'), v.bytes), '"')
}

func appendText(out []byte, v cell) []byte {
	text := v.bytes
	return jsonscan.AppendQuoted(out, unsafe.String(unsafe.SliceData(text), len(text)))
}

func appendUUID(out []byte, v cell) []byte {
	id, err := uuid.FromBytes(v.bytes)
	if err != nil {
		return appendBytes(out, v)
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

func appendDecimal(out []byte, v cell, scale int) []byte {
	const widest = 76 // digits, of a 256-bit decimal
	if scale < 0 || scale > widest {
		return append(out, "null"...)
	}
	digits := new(big.Int)
	if v.bytes == nil {
		digits.SetInt64(v.integer)
	} else if bytes := v.bytes; len(bytes) > 0 {
		digits.SetBytes(bytes)
		if bytes[0] >= 0x80 { // two's complement
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return append(out, new(big.Rat).SetFrac(digits, unit).FloatString(scale)...)
}
