package transcript_test

import (
	"encoding/binary"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

func TestFilesThatAreEasilyMisread(t *testing.T) {
	opening := "user:When do you open? => assistant:At nine.…"
	for _, tc := range []row{
		{"row-per-message.csv", "", options{}, want(opening, "user:When do you open? | assistant:… | user:Thanks")},
		{"row-per-message.jsonl", "", options{TextField: "text"}, want(opening, "user:Thanks")},
		{"kafka-dump.txt", "", options{}, want("system:… | user:When do you open?", "system:… | user:hello")},
		{"hf-dolly.jsonl", "", options{}, want("user:sum up\nI want a refund => assistant:a", "user:x\ny => assistant:b")},
		{"lfs-pointer.txt", "", options{}, want("line 1: this is a Git LFS pointer…git lfs pull")},
		{"title.csv", "", options{}, want("user:refund", "user:sql")},
		{"total.csv", "", options{}, want("user:I want a refund", "user:When do you open?", "skipped: a row of totals")},
		{"cp1252.jsonl", "", options{}, want("line 1: the text is not UTF-8; save the file as UTF-8")},
		{"na.csv", "", options{Fields: []string{"a", "b"}}, want(`user:refund ["" "0.5"]`, `user:hi ["1" "0"]`)},
		{"chatgpt-export.json", "", options{}, want("user:I want a refund")},
		{"oasst-tree.jsonl", "", options{}, want("user:I want a refund")},
		{"hf-messages.csv", "", options{}, want("system:sys | user:I'd like a refund => assistant:ok", "user:fix my sql => …")},
	} {
		t.Run(tc.name, func(t *testing.T) { expect(t, read(t, tc.options, "testdata/reading/"+tc.name), tc.want...) })
	}
}

func TestTheCollectorsFrames(t *testing.T) {
	framed, err := os.ReadFile("testdata/reading/collector.json.zst")
	must(t, err)
	var plain []byte
	for rest := string(framed); rest != ""; {
		end := 4 + int(binary.BigEndian.Uint32([]byte(rest[:4])))
		frame, err := zstd.NewReader(strings.NewReader(rest[4:end]))
		must(t, err)
		export, err := io.ReadAll(frame)
		must(t, err)
		plain, rest = append(plain, export...), rest[end:]
	}
	got := outline(readText(t, options{}, string(framed)))
	if !slices.Equal(got, outline(readText(t, options{}, string(plain)))) || !strings.Contains(strings.Join(got, ""), "user:") {
		t.Errorf("the frames give %.200q, which is not what their text gives", got)
	}
	expect(t, readText(t, options{}, string(framed[:40])), "line 1: …its compressed data is cut off")
}

func misreadRows() []row {
	a, b := chat("a"), chat("b")
	const trailer = "Processed a total of 2 messages"
	var rows []row
	for _, form := range [][2]string{
		{"a trailer", lines(a, b, trailer)},
		{"a trailer after text", lines("a", "b", trailer)},
		{"keys", lines("k1\t"+a, "null\t"+b, trailer)},
		{"keys that are JSON", lines(`{"id":1}`+"\t"+a, `{"id":2}`+"\t"+b)},
		{"keys, and CR", "k1\t" + a + "\rk2\t" + b + "\r"},
		{"kcat", lines("k1:"+a, "k2:"+b, "% Reached end of topic t [0] at offset 2")},
		{"Flink's print sink", lines("1> "+a, "2> "+b)},
		{"a logger", lines("[2026-01-02 03:04:05] INFO sent "+a+" in 3 ms", "[2026-01-02 03:04:06] INFO sent "+b)},
		{"a title as wide as the header", "Question,Support\n\nid,prompt\n1,a\n2,b\n"},
		{"notes above the header", "Query,all of May 2026\nOwner,Ann\nid,text\n1,a\n2,b\n"},
		{"a value that is a column's name", "question,kind\n\na,text\nb,text\n"},
	} {
		rows = append(rows, row{form[0], form[1], options{}, want("user:a", "user:b")})
	}
	records := func(path string) options { return options{RecordsField: path} }
	return append(rows,
		row{"lines with no record, or half of one", lines("k\t"+a, "k\tnull", "k\t"+b[:20], "k\t"+b), options{},
			want("user:a", "skipped: a line with no JSON record", "line 3: the JSON is cut off", "user:b")},
		row{"prompts that quote JSON", lines(`Fix this: {"a":1}`, `Why is this wrong? `+a), options{}, want(`user:Fix this: {"a":1}`, "user:Why is…")},
		row{"JSON in a table's last column", lines("id\tprompt", "1\t"+a, "2\t"+b), options{Fields: []string{"id"}}, want(`user:a ["1"]`, `user:b ["2"]`)},
		row{"a path into a cell", lines("id\tbody", "1\t{\"q\":\"a\"}"), options{TextField: "body.q"}, want("user:a")},
		row{"a prompt about a total", "prompt,label\nTotal,billing\nsum of 2,1\n", options{}, want("user:Total", "user:sum of 2")},
		row{"context in a table", "question,context\na,b\nc,\n", options{}, want("user:a\nb", "user:c")},
		row{"Alpaca as a table", "instruction,input,output\na,b,c\n", options{}, want("user:a\nb")},
		row{"context beside a prompt or an input", lines(`{"prompt":"a","context":"b"}`, `{"input":"c","context":"d"}`, `{"prompt":"e","context":{"tier":1}}`),
			options{}, want("user:a\nb", "user:c\nd", "user:e")},
		row{"context as a label", "question,context\na,b\n", options{Fields: []string{"context"}}, want(`user:a ["b"]`)},
		row{"a true replacement character", chat("a\ufffd"), options{}, want("user:a\ufffd")},
		row{"Python's escapes", "messages\n\"[{'role': 'user', 'content': 'it\\'s\\n\\xe9', 'name': None}]\"\n", options{}, want("user:it's\né")},
		row{"shortened by NumPy", "messages\n\"[{'role': 'user', 'content': 'a'} ... {'role': 'user', 'content': 'b'}]\"\n", options{}, want("line 2: …shortened…")},

		row{"records under a key", pretty(`{"note":"data","meta":{"data":[1]},"data":[`+a+","+b+`],"next":[2]}`, " "), records("data"), want("user:a", "user:b")},
		row{"pages of records", lines(`{"r":{"d":[`+a+`]}}`, `{"r":{"d":[]}}`, `{"r":{"d":[`+b+`]}}`), records("r.d"), want("user:a", "user:b")},
		row{"records under lists", `{"p":[{"q":["a"]},{"q":["b"]}]}`, records("p.q"), want("user:a", "user:b")},
		row{"records by id", `{"d":{"x":` + a + `,"y":` + b + `}}`, records("d"), want("user:a", "user:b")},
		row{"a document of records by id", `{"x":` + a + `,"y":` + b + `}`, records("."), want("user:a", "user:b")},
		row{"records cut off", `{"d":[` + a + ",", records("d"), want("user:a", "line 1: the JSON is cut off…")},
		row{"a field of records that were not named", `{"d":[{"q":"a"}]}`, options{TextField: "q"}, want("line 1: …try --records d --text q")},
		row{"no such records", `{"data":[` + a + `]}`, records("dta"), want(`line 1: there is no list "dta": found "data"…; did you mean "data"?`)},
	)
}

func TestNothingIsMisread(t *testing.T) { runRows(t, misreadRows()) }

func TestNamedTextKeepsALogsUsage(t *testing.T) {
	call := `{"type":"GENERATION","model":"m","input":{"question":"a"},"output":"b","usage":{"input":3,"output":4,"total":7}}`
	records := readText(t, options{TextField: "input.question"}, call)
	expect(t, records, "user:a => assistant:b")
	if recorded := records[0].Requests[0].Recorded; recorded == nil || recorded.ProviderModel != "m" || recorded.Usage.Output != 4 {
		t.Errorf("the call's model and tokens are lost: %+v", recorded)
	}
}

func TestTimesAndOtherFields(t *testing.T) {
	day := time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)
	for text, want := range map[string]time.Time{
		"prompt,Date\na,2026-01-02\n":                  day,
		"prompt,Created At\na,2026-01-02 00:00:00\n":   day,
		`{"prompt":"a","time":3.5,"ts":1767312000000}`: day,
		"prompt,time\na,3.5\n":                         {},
	} {
		if got := readText(t, options{}, text)[0].Requests[0].Time; !got.Equal(want) {
			t.Errorf("%q has the time %v, want %v", text, got, want)
		}
	}
	for text, want := range map[string]string{
		"prompt,kind,n\na,x,N/A\n":                         "csv kind=x",
		`{"turns":["a"],"by":{"big":0.5},"ok":true}`:       "mt-bench by.big=0.5 ok=true",
		`{"role":"user","content":"a","chat":7,"l":["x"]}`: "json role=user content=a chat=7",
	} {
		record := readText(t, options{OtherFields: true}, text)[0]
		got := record.Format
		for _, field := range record.OtherFields {
			got += " " + field.Name + "=" + field.Value
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFieldsOnly(t *testing.T) {
	only := options{FieldsOnly: true, Fields: []string{"id", "grade"}}
	for _, text := range []string{"Grades\n\nID;role;grade\n7;user;x\n", `[{"id":7,"role":"user","grade":"x"}]`, `{"id":7,"input":{},"grade":"x"}`} {
		if got := readText(t, only, text); len(got) != 1 || !slices.Equal(got[0].Fields, want("7", "x")) {
			t.Errorf("%q gives %+v", text, got)
		}
	}
	expect(t, readText(t, only, "key,grade\n7,x\n"), `line 1: there is no column "id": found "key", "grade"`)
	expect(t, readText(t, only, `{"key":7,"grade":"x"}`), `line 1: there is no field "id": found "key", "grade"`)
}
