package transcript_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// checkInvariants holds the promises that are true of any input at all.
func checkInvariants(t *testing.T, options transcript.Options, text string) {
	t.Helper()
	whole := readText(t, options, text)
	for i, record := range whole {
		states := 0
		for _, set := range []bool{len(record.Requests) > 0, record.Skipped != "", record.Err != nil} {
			if set {
				states++
			}
		}
		if states != 1 || record.Ordinal != i+1 || record.Line < 1 {
			t.Fatalf("record %d is malformed: %+v", i+1, record)
		}
		if len(record.Requests) > 0 && len(record.Fields) != len(options.Fields) {
			t.Fatalf("record %d has the fields %q", i+1, record.Fields)
		}
	}
	for _, line := range outline(whole) {
		if !utf8.ValidString(line) {
			t.Fatalf("not UTF-8: %q", line)
		}
	}

	lazy := options
	lazy.UserTextOnly = true
	if got, want := userTexts(readText(t, lazy, text)), userTexts(whole); !slices.Equal(got, want) {
		t.Fatalf("UserTextOnly gives\n%q\nnot\n%q", got, want)
	}

	var merged []transcript.Record
	for options.Shard, options.Shards = 1, 2; options.Shard <= 2; options.Shard++ {
		merged = append(merged, readText(t, options, text)...)
	}
	sameRecords(t, merged, whole)
}

func userTexts(records []transcript.Record) []string {
	var out []string
	for _, record := range records {
		out = append(out, fmt.Sprint(record.Skipped, record.Err))
		for _, request := range record.Requests {
			var last simulate.Message
			for _, message := range request.Messages {
				if message.Role == simulate.User {
					last = message
				}
			}
			out = append(out, fmt.Sprint(request.ID, request.Turn, request.Lost, describeMessage(last)))
		}
	}
	return out
}

// sameRecords compares the records of all shards, in any order, with those of one run.
func sameRecords(t *testing.T, shards, whole []transcript.Record) {
	t.Helper()
	slices.SortStableFunc(shards, func(a, b transcript.Record) int {
		return slices.Compare([]int{a.Input, a.Ordinal}, []int{b.Input, b.Ordinal})
	})
	if !reflect.DeepEqual(shards, whole) {
		t.Fatalf("the parts give\n%q\nand the whole\n%q", outline(shards), outline(whole))
	}
}

func allRows() []row {
	return slices.Concat(datasetRows(), layoutRows(), callRows(), flinkRows(), tableRows(), messageRows(), misreadRows())
}

// FuzzRead covers every reader: format picks one, or none to have it recognised.
func FuzzRead(f *testing.F) {
	formats := append([]string{""}, transcript.Formats()...)
	for _, tc := range allRows() {
		f.Add(tc.text, uint8(slices.Index(formats, tc.options.Format)), tc.options.TextField, strings.Join(tc.options.Fields, ""), false)
	}
	f.Fuzz(func(t *testing.T, text string, format uint8, textField, field string, last bool) {
		if strings.HasPrefix(text, "\x1f\x8b") || strings.HasPrefix(text, "\x28\xb5") {
			t.Skip("decompression is the library's")
		}
		options := transcript.Options{Format: formats[int(format)%len(formats)], TextField: textField, LastTurn: last}
		if field != "" {
			options.Fields = []string{field}
		}
		checkInvariants(t, options, text)
	})
}

// TestSplicedInputs makes broken files of the rows: cut, joined, and with a byte changed.
func TestSplicedInputs(t *testing.T) {
	rows, random := allRows(), rand.New(rand.NewPCG(1, 2))
	for range 500 {
		first, second := rows[random.IntN(len(rows))], rows[random.IntN(len(rows))].text
		if random.IntN(2) == 0 {
			second = first.text
		}
		const marks = "{}[]\",:\\\n\r\t 0\xff"
		text := []byte(first.text[:random.IntN(len(first.text)+1)] + second[random.IntN(len(second)+1):] + "\n" + second)
		text[random.IntN(len(text))] = marks[random.IntN(len(marks))]
		if !t.Run("", func(t *testing.T) { checkInvariants(t, first.options, string(text)) }) {
			t.Fatalf("in %q", text)
		}
	}
}

func TestReadsOfAnySizeGiveTheSameRecords(t *testing.T) {
	for _, tc := range allRows() {
		t.Run(tc.name, func(t *testing.T) {
			options := tc.options
			options.Stdin = iotest.OneByteReader(strings.NewReader(tc.text))
			sameRecords(t, read(t, options, "-"), readText(t, tc.options, tc.text))
		})
	}
}

func TestReleasedMemoryDoesNotShowInLaterBatches(t *testing.T) {
	var chat, calls, log, table strings.Builder
	table.WriteString("prompt,label\n")
	for i := range 3000 {
		text := fmt.Sprint(i, strings.Repeat(` \"word\"`, i%70))
		fmt.Fprintln(&chat, `{"messages":[{"role":"user","content":"`+text+`"}`+strings.Repeat(`,{"role":"assistant","content":"`+text+`"}`, i%2)+`]}`)
		fmt.Fprintln(&calls, liteLLM(`"messages":"`+text+`"`))
		fmt.Fprintln(&log, request(fmt.Sprint("r", i), text)+"\n"+response(fmt.Sprint("r", i-5), text))
		fmt.Fprintln(&table, text+",x")
	}
	folder(t, "1.jsonl", chat.String(), "2.jsonl", calls.String(), "3.log", log.String(), "4.csv", table.String())
	want := outline(read(t, transcript.Options{}, "."))

	reader, err := transcript.Open([]string{"."}, transcript.Options{})
	must(t, err)
	var results []chan []string
	for {
		batch, err := reader.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		must(t, err)
		result := make(chan []string, 1)
		results = append(results, result)
		work := func() {
			result <- outline(batch.Records())
			batch.Release()
		}
		if len(results)%2 == 0 {
			work()
		} else {
			go work()
		}
	}
	var got []string
	for _, result := range results {
		got = append(got, <-result...)
	}
	if len(want) != 12000 || !slices.Equal(got, want) {
		t.Errorf("got %d requests with Release and %d without, or they differ", len(got), len(want))
	}
}
