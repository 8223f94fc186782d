package transcript_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"routerctl/simulate/transcript"
)

// The files in testdata/parquet were written by pyarrow 27, each with another
// codec. part-0-0 has the name and the INT96 times of Flink's file sink.
func TestParquet(t *testing.T) {
	for _, tc := range []row{
		{"hugging-face.parquet", "", options{Fields: []string{"scores.big", "scores.small"}}, want(
			"system:s | user:a \"é\"\n => assistant:b [\"1\" \"0.25\"]", `… | assistant:b | user:c ["1" "0.25"]`,
			"skipped: no user message", `user:d => assistant:<call 1 f {}> ["" "0"]`, `user:e ["" "1"]`)},
		{"part-0-0", "", options{Fields: []string{"rating", "tags.tier"}}, want(
			`user:a => assistant:b ["-0.50" "gold"]`, `user:a | assistant:b | user:c ["1.25" "free"]`, `user:x ["" ""]`)},
		{"flat.parquet", "", options{}, want("user:a\nb", "user:c")},
		{"flat.parquet", "", options{TextField: "question"}, want("user:a", "skipped: an empty prompt")},
		{"unnamed.parquet", "", options{}, want("line 1: …try --text ticket_body")},
		{"unnamed.parquet", "", options{TextField: "ticket_body"}, want("user:Where is my invoice?")},
	} {
		t.Run(tc.name, func(t *testing.T) {
			path := "testdata/parquet/" + tc.name
			expect(t, read(t, tc.options, path), tc.want...)
			piped, err := os.ReadFile(path)
			must(t, err)
			expect(t, readText(t, tc.options, string(piped)), tc.want...)
			checkInvariants(t, tc.options, string(piped))
		})
	}
	record := read(t, options{}, "testdata/parquet/part-0-0")[0]
	if got := record.Requests[1].Time; !got.Equal(time.Date(2026, 1, 2, 3, 4, 8, 0, time.UTC)) || record.Format != "parquet" {
		t.Errorf("got the time %v and the format %q", got, record.Format)
	}
}

// twoLevelList is a list as parquet-avro writes it: a repeated group named
// "array" that is the item itself.
type twoLevelList struct{ parquet.Group }

func (twoLevelList) Type() parquet.Type { return parquet.List(parquet.String()).Type() }

func TestParquetListsOfTwoLevels(t *testing.T) {
	item := parquet.Group{"content": parquet.String(), "role": parquet.String()}
	for name, list := range map[string]parquet.Node{
		"Avro":     twoLevelList{parquet.Group{"array": parquet.Repeated(item)}},
		"protobuf": parquet.Repeated(item),
	} {
		cell := func(text string, repetition, column int) parquet.Value {
			return parquet.ValueOf(text).Level(repetition, 1, column)
		}
		var file bytes.Buffer
		writer := parquet.NewWriter(&file, parquet.NewSchema(name, parquet.Group{"messages": list}))
		_, err := writer.WriteRows([]parquet.Row{
			{cell("a", 0, 0), cell("b", 1, 0), cell("user", 0, 1), cell("assistant", 1, 1)},
			{cell("c", 0, 0), cell("user", 0, 1)},
		})
		must(t, err)
		must(t, writer.Close())
		expect(t, readText(t, options{}, file.String()), "user:a => assistant:b", "user:c")
	}
}

func TestParquetReadsOnlyTheNeededColumns(t *testing.T) {
	type line struct {
		Prompt string `parquet:"prompt"`
		Notes  string `parquet:"notes,plain"`
	}
	var file bytes.Buffer
	writer := parquet.NewGenericWriter[line](&file, parquet.MaxRowsPerRowGroup(700), parquet.PageBufferSize(512))
	var prompts []string
	for i := range 2000 {
		_, err := writer.Write([]line{{fmt.Sprint(i), "remark"}})
		must(t, err)
		prompts = append(prompts, fmt.Sprint("user:", i))
	}
	must(t, writer.Close())
	// The checksums of that column's pages no longer hold.
	folder(t, "a.parquet", strings.ReplaceAll(file.String(), "remark", "REMARK"))
	expect(t, read(t, options{}, "a.parquet"), prompts...)
	expect(t, read(t, options{Fields: []string{"notes"}}, "a.parquet"), `line 1: …column "notes": …`)

	reader, err := transcript.Open([]string{"a.parquet"}, options{})
	must(t, err)
	for _, err := range reader.All() {
		must(t, err)
	}
	if done, total := reader.Progress(); done != total {
		t.Errorf("the progress ends at %d of %d", done, total)
	}
}

func TestDamagedParquetIsAnError(t *testing.T) {
	whole, err := os.ReadFile("testdata/parquet/hugging-face.parquet")
	must(t, err)
	expect(t, readText(t, options{}, string(whole[:len(whole)/2])), "line 1: this Parquet file has no footer…")
	for i := 5; i < len(whole); i += 13 {
		damaged := bytes.Clone(whole)
		damaged[i] ^= 0x15
		checkInvariants(t, options{}, string(damaged))
	}
}
