package transcript_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"routerctl/simulate/transcript"
)

func messageRows() []row {
	both := want("user:a => assistant:b", "user:a | assistant:b | user:c", "user:x")
	var rows []row
	for _, form := range [][2]string{
		{"interleaved rows", "session_id,role,content\n1,user,a\n2,user,x\n1,assistant,b\n1,user,c\n"},
		{"a help desk's words", "Ticket ID;Sender;Body\n1;Customer;a\n2;Customer;x\n1;Agent;b\n1;Customer;c\n"},
		{"a bot among people", "chatId,author,text\n1,Ann,a\n1,bot,b\n1,Ann,c\n2,Bo,x\n"},
		{"the conversation's id as id", "id,role,text\n1,user,a\n1,assistant,b\n1,user,c\n2,user,x\n"},
		{"a speaker under any name", "chat,k,text\n1,user,a\n2,user,x\n1,assistant,b\n1,user,c\n"},
		{"true or false", "chat,is_bot,text\n1,False,a\n2,False,x\n1,True,b\n1,False,c\n"},
		{"newest first", "thread,role,text,time\n1,user,c,2026-01-01 10:01:00\n1,assistant,b,2026-01-01 10:00:00\n" +
			"1,user,a,2026-01-01 10:00:00\n2,user,x,2026-01-01 09:00:00\n"},
		{"numbered", "thread,seq,role,text\n1,2,ai,b\n1,10,human,c\n1,1,human,a\n2,1,human,x\n"},
		{"JSON", lines(`{"conversation_id":1,"author":{"role":"user"},"content":{"parts":["a"]}}`,
			`{"conversation_id":2,"author":{"role":"user"},"content":{"parts":["x"]}}`,
			`{"conversation_id":1,"author":{"role":"assistant"},"content":{"parts":["b"]}}`,
			`{"conversation_id":1,"author":{"role":"user"},"content":{"parts":["c"]}}`)},
		{"a JSON list", `[{"chat_id":1,"role":"user","content":"a"},{"chat_id":2,"role":"user","content":"x"},` +
			`{"chat_id":1,"role":"assistant","content":"b"},{"chat_id":1,"role":"user","content":"c"}]`},
		{"a message in a cell", "session_id\tmessage\n1\t{\"type\":\"human\",\"content\":\"a\"}\n1\t{\"type\":\"ai\",\"content\":\"b\"}\n" +
			"1\t{\"type\":\"human\",\"content\":\"c\"}\n2\t{\"type\":\"human\",\"content\":\"x\"}\n"},
		{"behind prefixes", lines(`k	{"thread":1,"role":"user","text":"a"}`, `k	{"thread":1,"role":"ai","text":"b"}`,
			`k	{"thread":1,"role":"user","text":"c"}`, `k	{"thread":2,"role":"user","text":"x"}`)},
	} {
		rows = append(rows, row{form[0], form[1], options{}, both})
	}
	rated := "session,role,text,stars\n1,user,a,\n1,assistant,b,5\n1,user,c,2\n"
	tree := "message_tree_id,message_id,parent_id,role,text\nt,1,,prompter,a\nt,2,1,assistant,b\nt,3,2,prompter,c\n" +
		"t,4,1,assistant,d\nt,5,4,prompter,e\n"
	forks := want("user:a => assistant:b", "user:a | assistant:b | user:c", "user:a | assistant:d | user:e")
	nested := `{"prompt":{"role":"prompter","text":"a","replies":[` +
		`{"role":"assistant","text":"b","replies":[{"role":"prompter","text":"c","replies":[]}]},` +
		`{"role":"assistant","text":"d","replies":[{"role":"prompter","text":"e","replies":[]}]}]}}`
	return append(rows,
		row{"named fields", "k,who,text\n1,in,a\n2,in,x\n1,out,b\n1,in,c\n", options{RoleField: "who=in", ConversationField: "k"}, both},
		row{"only a conversation", "k,prompt\n1,a\n2,x\n1,c\n", options{ConversationField: "k"}, want("user:a", "user:a | user:c", "user:x")},
		row{"a misspelt speaker", "who,text\nuser,a\n", options{RoleField: "woh"}, want(`line 1: there is no field "woh": found "who", "text"…`)},
		row{"no conversations", "role,text\nsystem,s\nuser,a\nassistant,b\nuser,c\n", options{}, want("system:s | user:a => assistant:b", "user:c")},
		row{"each turn's own label", rated, options{Fields: []string{"stars"}}, want(`user:a => assistant:b ["5"]`, `user:a | assistant:b | user:c ["2"]`)},
		row{"the last turn's label", rated, options{Fields: []string{"stars"}, LastTurn: true}, want(`user:a | assistant:b | user:c ["2"]`)},
		row{"a third speaker", "session,role,text\n1,user,a\n1,moderator,m\n1,assistant,b\n", options{},
			want(`line 3: unknown role "moderator"; …--role role=user`, "user:a => assistant:b")},
		row{"a job title is no speaker", "role,prompt\nchef,a\nassistant,b\ndeveloper,c\n", options{}, want("user:a", "user:b", "user:c")},
		row{"an author is no speaker", "author,text\nAnn,a\nBo,b\n", options{}, want("user:a", "user:b")},
		row{"no speakers, when told", "author,text\nhuman,a\nai,b\n", options{RoleField: "none"}, want("user:a", "user:b")},
		row{"an agent's session", lines(`{"type":"summary","summary":"s"}`,
			`{"type":"user","sessionId":"s","message":{"role":"user","content":"a"}}`,
			`{"type":"assistant","sessionId":"s","message":{"role":"assistant","content":[{"type":"tool_use","id":"1","name":"f","input":{}}]}}`,
			`{"type":"user","sessionId":"s","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"1","content":"r"}]}}`),
			options{}, want("skipped: a record that is no message", "user:a => assistant:<call 1 f {}>")},
		row{"a list under --text", `{"log":[{"sender":"customer","message":"a"},{"sender":"agent","message":"b"}]}`,
			options{TextField: "log"}, want("user:a => assistant:b")},
		row{"a list with named speakers", `{"log":[{"by":"B","text":"s"},{"by":"A","text":"a"}]}`,
			options{TextField: "log", RoleField: "by=A"}, want("assistant:s | user:a")},
		row{"turns with speakers", `{"turns":[{"speaker":"USER","utterance":"a"},{"speaker":"ASSISTANT","utterance":"b"}]}`,
			options{}, want("user:a => assistant:b")},
		row{"a list of each field", `{"messages":{"role":["user","assistant"],"content":["a","b"]}}`, options{}, want("user:a => assistant:b")},
		row{"Python's print in JSON", `{"messages":"[{'role': 'user', 'content': 'a'}]"}`, options{}, want("user:a")},
		row{"texts in turn", `{"data":["a","b","c"]}`, options{TextField: "data", RoleField: "alternating"}, both[:2]},
		row{"who asks is no speaker", "role,prompt\ncustomer,a\nsupport,b\n", options{}, want("user:a", "user:b")},
		row{"a label is no speaker", "role,text\nuser,a\nagent,b\n", options{Fields: []string{"role"}}, want(`user:a ["user"]`, `user:b ["agent"]`)},
		row{"ids that start again", "id,role,text\n1,user,a\n2,ai,b\n1,user,c\n2,ai,d\n", options{}, want("user:a => assistant:b", "user:c => assistant:d")},
		row{"who wrote a text is no speaker", "text,origin\na,human\nb,gpt\n", options{}, want("user:a", "user:b")},
		row{"a whole message under --text", `{"chat":1,"m":{"role":"user","content":"a"}}`, options{TextField: "m"}, want("user:a")},
		row{"the same in a message field", `{"chat":1,"message":{"role":"user","content":"a"}}`, options{TextField: "message"}, want("user:a")},
		row{"marked turns in a cell", "text\n### Human: a### Assistant: b### Human: c\n", options{}, both[:2]},
		row{"rows of a tree", tree, options{}, forks},
		row{"the leaves of those", tree, options{LastTurn: true}, forks[1:]},
		row{"a nested tree", nested, options{}, forks},
		row{"the leaves of that", nested, options{LastTurn: true}, forks[1:]},
		row{"ChatGPT's current branch", `{"current_node":"4","mapping":{"0":{"message":null},` +
			`"1":{"parent":"0","message":{"author":{"role":"user"},"content":{"parts":["old"]}}},` +
			`"3":{"parent":"0","message":{"author":{"role":"user"},"content":{"parts":["a"]}}},` +
			`"4":{"parent":"3","message":{"author":{"role":"assistant"},"content":{"parts":["b"]}}}}}`,
			options{}, want("user:a => assistant:b")},
		row{"a conversation as one text", `{"chosen":"\n\nHuman: a\n\nAssistant: b\n\nHuman: c\n\nAssistant:"}`,
			options{TextField: "chosen"}, both[:2]},
	)
}

func TestRecordsOfOneMessage(t *testing.T) { runRows(t, messageRows()) }

func TestPairsOfRoleAndText(t *testing.T) {
	const pairs = `[["human","a"],["ai","b"],["user","c"]]`
	both := want("user:a => assistant:b", "user:a | assistant:b | user:c")
	runRows(t, []row{
		{"as messages", `{"messages":` + pairs + `}`, transcript.Options{}, both},
		{"in a named field", `{"said":` + pairs + `}`, transcript.Options{TextField: "said"}, both},
	})
	// Any other hint would route the assistant's words.
	if got := fmt.Sprint(readText(t, transcript.Options{}, `{"said":`+pairs+`}`)); !strings.Contains(got, "try --text said") {
		t.Errorf("got %s, want the hint --text said", got)
	}
}

func TestARequestHasItsMessagesIDAndTime(t *testing.T) {
	text := "id,Session ID,role,text,Created At,n\nm1,s,user,a,2026-01-02T03:04:05Z,1\nm2,s,ai,b,,\nm3,s,user,c,1767323100,2\n"
	for _, fields := range [][]string{nil, {"n"}} {
		var got []string
		opened := 0
		for _, record := range readText(t, options{Fields: fields}, text) {
			for _, r := range record.Requests {
				got = append(got, fmt.Sprint(r.ID, " ", r.Conversation, " ", r.Turn, " ", r.Time.UTC().Format(time.TimeOnly)))
			}
			if record.OpensConversation {
				opened++
			}
		}
		if want := want("m1 s 1 03:04:05", "m3 s 2 03:05:00"); !slices.Equal(got, want) || opened != 1 {
			t.Errorf("with the fields %q: got %q in %d conversations, want %q in 1", fields, got, opened, want)
		}
	}
}

func TestConversationsInterleavedBeyondMemory(t *testing.T) {
	const conversations = 3000
	padding := strings.Repeat(" word", 400)
	var text strings.Builder
	text.WriteString("session,role,text\n")
	for turn, role := range []string{"user", "assistant", "user"} {
		for i := range conversations {
			fmt.Fprintf(&text, "%d,%s,%d.%d%s\n", i, role, i, turn, padding)
		}
	}
	folder(t, "rows.csv", text.String())
	whole := read(t, options{LastTurn: true}, "rows.csv")
	if len(whole) != conversations {
		t.Fatalf("got %d conversations, want %d", len(whole), conversations)
	}
	for i, line := range outline(whole) {
		if line != fmt.Sprintf("user:%d.0%s | assistant:%[1]d.1%[2]s | user:%[1]d.2%[2]s", i, padding) {
			t.Fatalf("conversation %d is %.80s", i, line)
		}
	}
	sameRecords(t, readShards(t, 2, "rows.csv"), read(t, options{}, "rows.csv"))

	t.Setenv("TMPDIR", "absent")
	expect(t, read(t, options{}, "rows.csv"), "line 1: cannot group the messages in a temporary file: …")
}
