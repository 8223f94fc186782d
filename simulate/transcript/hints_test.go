package transcript_test

import (
	"regexp"
	"strings"
	"testing"
)

// follow returns options with the flags that a refusal names.
func follow(t *testing.T, advice error) options {
	t.Helper()
	if advice == nil {
		t.Fatal("the file was not refused")
	}
	var o options
	flags := map[string]*string{"text": &o.TextField, "records": &o.RecordsField, "role": &o.RoleField}
	for _, match := range regexp.MustCompile(`--(\w+) ('[^']*'|\S+)`).FindAllStringSubmatch(advice.Error(), -1) {
		if flags[match[1]] == nil {
			t.Fatalf("an unexpected flag in: %v", advice)
		}
		*flags[match[1]] = strings.Trim(match[2], "'")
	}
	return o
}

func TestFollowingAHintReadsTheFile(t *testing.T) {
	const ask, answer = "Where is my order?", "It left our warehouse on Monday, and should be with you soon."
	large := `{"version":1,"data":[` + strings.Repeat(`{"prompt":"ASK","n":[`+strings.Repeat("1,", 500)+`1]},`, 9000) + `{"prompt":"b"}]}`
	for name, text := range map[string]string{
		"a field":                     `{"id":"t 1","response":"ANSWER","customer_query":"ASK"}`,
		"a field with no name":        `{"a":"x-1","b":"ASK","c":3}`,
		"a nested field":              lines(`{"event":{"payload":{"question":"ASK"}},"user":"ann"}`, `{"event":{}}`),
		"a body as a string":          `{"level":"info","body":"{\"messages\":[{\"role\":\"user\",\"content\":\"ASK\"}]}"}`,
		"a list of messages":          `{"uuid":"1","name":"A chat about an order","chat_messages":[{"sender":"human","text":"ASK"}]}`,
		"unknown speakers":            lines(`{"dialog":[{"speaker":"seeker","content":"ASK"},{"speaker":"helper","content":"ANSWER"}]}`, `{"dialog":[]}`),
		"a question and choices":      lines(`{"question":"ASK","choices":[{"text":"ANSWER"}]}`, `{"question":"b"}`),
		"records":                     `{"total":1,"data":[` + chat("ASK") + `]}`,
		"records with a field":        `{"features":[{"name":"q"}],"rows":[{"row_idx":0,"row":{"q":"ASK"}}]}`,
		"records in records":          `{"data":[{"title":"Orders","paragraphs":[{"context":"ANSWER","qas":[{"question":"ASK"}]}]}]}`,
		"records of one message":      `{"rows":[{"session_id":1,"role":"user","content":"ASK"}]}`,
		"records under a known key":   `{"conversations":[` + chat("ASK") + `]}`,
		"records by their ids":        `{"k1":{"q":"ASK"},"k2":{"q":"b"}}`,
		"kinds of speaker":            "chat,author_type,text\n1,lead,ASK\n1,admin,b\n1,bot,c\n",
		"a list of prompts":           `{"prompts":["ASK","b"]}`,
		"a known format's own input":  lines(`{"input":{"question":"ASK"}}`, `{"input":{"question":"b"}}`),
		"a browser's archive":         `{"log":{"entries":[{"request":{"postData":{"text":"{\"messages\":[{\"role\":\"user\",\"content\":\"ASK\"}]}"}}}]}}`,
		"pairs":                       `[["ASK","x"],["b","y"]]`,
		"a message after a history":   `{"message":"ASK","chat_history":[{"role":"user","content":"b"}]}`,
		"rows under a key":            `{"columns":["id","said"],"data":[[1,"ASK"],[2,"b"]]}`,
		"the largest split":           `{"val":[["Where is my bill?","x"]],"train":[["ASK","x"],["b","x"],["c","x"],["d","x"],["e","x"]]}`,
		"a column by row number":      `{"prompt":{"0":"ASK","1":"b"},"label":{"0":"x","1":"y"}}`,
		"messages in a list of lists": lines(`{"question":[[{"role":"user","content":"ASK"}]]}`, `{"question":[]}`),
		"a question beside an input":  `{"question":"ASK","input":"b"}`,
		"a customer's name":           "Customer Name,Ticket Description\nAnn Lee,ASK\n",
		"keys before the texts":       "user-1\tASK\nnull\tb\nProcessed a total of 2 messages\n",
		"a large document":            large,
		"behind a prefix":             "CreateTime:1\t{\"q\":\"ASK\"}\n",
		"a column":                    "No,Agent reply,What they wrote\n1,\"ANSWER\",ASK\n",
		"two columns":                 "prompt,text\nASK,b\n",
		"rows with unknown speakers":  "chat_id,speaker,text\n1,A,ASK\n1,B,b\n",
		"rows with an unknown text":   "chat_id,role,said\n1,user,ASK\n1,assistant,b\n",
	} {
		t.Run(name, func(t *testing.T) {
			text = strings.NewReplacer("ASK", ask, "ANSWER", answer).Replace(text)
			refusal := readText(t, options{}, text)[0].Err
			if got := outline(readText(t, follow(t, refusal), text)[:1]); !matches(got[0], "user:"+ask+"…") {
				t.Errorf("following %q gives %q", refusal, got)
			}
		})
	}
}

func TestAHintKeepsTheContext(t *testing.T) {
	text := `{"question":"a","context":"b c d e f g"}`
	expect(t, readText(t, follow(t, readText(t, options{}, text)[0].Err), text), "user:a\nb c d e f g")
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for start, name := range map[string]string{
		"Obj\x01\x04\x16avro.schema": "an Avro file", "ARROW1\x00\x00": "an Arrow", "SQLite format 3\x00": "an SQLite",
		"\n<!DOCTYPE html>\n<html>": "a web page", "PK\x03\x04": "a zip", "\xfd7zXZ\x00": "compressed with xz",
	} {
		expect(t, readText(t, options{}, start), "line 1: this is "+name+"…")
	}
}

func TestAHintKeepsAnswersFromBeingRouted(t *testing.T) {
	for _, key := range []string{"data", "conversations"} {
		text := strings.Repeat(`{"id":1,"`+key+`":["a","b"]}`+"\n", 2)
		advised := follow(t, readText(t, options{}, text)[0].Err)
		expect(t, readText(t, advised, text), "user:a => assistant:b", "user:a => assistant:b")
	}
}

func TestAHintKeepsTheFirstRowOfATableWithNoHeader(t *testing.T) {
	const text = "Where is it?\torders\nAnd my bill?\tbilling\n"
	expect(t, readText(t, options{}, text), "line 1: …with no header, try --text column1")
	expect(t, readText(t, options{TextField: "column1"}, text), "user:Where is it?", "user:And my bill?")
}
