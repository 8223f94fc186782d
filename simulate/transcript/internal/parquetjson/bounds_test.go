package parquetjson

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"runtime"
	"testing"

	"github.com/parquet-go/parquet-go/format"
)

func TestAHugeCountTakesNoMemory(t *testing.T) {
	whole, err := os.ReadFile("../../testdata/parquet/hugging-face.parquet")
	if err != nil {
		t.Fatal(err)
	}
	count := binary.AppendUvarint(nil, 1<<31-2)
	list := append([]byte{0xfc}, count...)
	for _, damage := range [][]byte{count, list} {
		for at := 0; at < len(whole); at += 5 {
			damaged := bytes.Clone(whole)
			copy(damaged[at:], damage)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			if rows, err := Open(bytes.NewReader(damaged), int64(len(damaged))); err == nil {
				_, _ = io.CopyN(io.Discard, rows, 1<<20) // the damage may or may not be noticed
			}
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; used > 64<<20 {
				t.Fatalf("% x at byte %d took %d MiB", damage, at, used>>20)
			}
		}
	}
}

func TestATimeOfDayIsNoNumber(t *testing.T) {
	var element format.SchemaElement
	element.LogicalType.Value = &format.TimeType{Unit: format.TimeUnit{Value: &format.MilliSeconds{}}}
	if got := string(writerFor(&element)(nil, cell{integer: 52757164})); got != `"14:39:17.164"` {
		t.Errorf("got %s", got)
	}
}
