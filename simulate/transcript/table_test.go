package transcript_test

import (
	"strings"
	"testing"
)

func tableRows() []row {
	label := options{Fields: []string{"label"}}
	var rows []row
	for _, form := range [][2]string{
		{"CSV", "text,label\n\"a, b\",x\nc,y\n"},
		{"CRLF, a mark and empty rows", "\ufefftext,label\r\n\r\n\"a, b\",x\r\n,\r\nc,y"},
		{"CR", "text,label\r\"a, b\",x\rc,y\r"},
		{"semicolons", "sep=;\nText;Label\na, b;x\nc;y\n"},
		{"tabs", "label\tPROMPT\nx\ta, b\ny\tc\n"},
		{"pipes", "prompt|label\na, b|x\nc|y\n"},
		{"Markdown", "|prompt|label|\n|:---|---|\n|a, b|x|\n|c|y|\n"},
		{"title", "Support tickets,\nExported 2026-01-01,\n,\ntext,label\n\"a, b\",x\nc,y\n"},
		{"title that names a column", "Prompts\n\nquestion,label\n\"a, b\",x\nc,y\n"},
		{"spaces after commas", "label, text\nx, \"a, b\"\ny, c\n"},
		{"all quoted, with spare columns", "\"text\",\"label\",,\n\"a, b\",\"x\",,\n\"c\",\"y\",,\n"},
		{"in a Markdown fence", "```csv\ntext,label\n\"a, b\",x\nc,y\n```\n"},
		{"repeated header", "text,label\n\"a, b\",x\ntext,label\nc,y\n"},
	} {
		rows = append(rows, row{form[0], form[1], label, want(`user:a, b ["x"]`, `user:c ["y"]`)})
	}
	langfuse := lines("startTime,traceId,type,input,output", "1,t,SPAN,x,", `2,t,GENERATION,"`+strings.ReplaceAll(twoTurns, `"`, `""`)+`",d`, `3,t,GENERATION,"""e""",`, "4,t,GENERATION,null,")
	calls := want("skipped: no model call", "system:s | user:a | assistant:b | user:c => assistant:d", "user:e", "lost newest: …Langfuse…")
	csv := options{Format: "csv"}
	return append(rows,
		row{"a cell of several lines", "text,n\r\n\"a\r\n\"\"b\"\"\",1\r\n,2\r\nc,3,4\r\n", csv, want("user:a\n\"b\"", "skipped: an empty prompt", "line 5: the row has more cells than the header's 2…")},
		row{"quotes as people type them", "text,n\nsay \"a\",1\n\"b\" he said,2\n", options{}, want(`user:say "a"`, `user:"b" he said`)},
		row{"unclosed quote", "text,n\n\"a,1\nb,2\n\"c\",3\n", options{}, want("line 2: a cell opens with a quote that is never closed…", "user:b", "user:c")},
		row{"TSV quotes nothing", "text\tn\n\"a\t1\nb 5\"\t2\n", options{}, want(`user:"a`, `user:b 5"`)},
		row{"TSV from a spreadsheet", "text\tn\n\"a\nb\"\t1\n", options{Format: "tsv"}, want("user:a\nb")},
		row{"one column", "prompt\na, b\n\"c\"\n", options{}, want("user:a, b", "user:c")},
		row{"messages in a cell", "id,messages\n7,\"[{\"\"role\"\":\"\"user\"\",\"\"content\"\":\"\"a\"\"}]\"\n", options{}, want("user:a")},
		row{"messages as Python prints them", "id,prompt\n1,\"[{'role': 'user', 'content': 'a'}]\"\n2,[{'a': 1}]\n", options{}, want("user:a", "user:[{'a': 1}]")},
		row{"messages of an unknown shape", "id,messages\n1,[{\"who\":1}]\n2,a\n", options{}, want(`line 2: …keys "who"`, "user:a")},
		row{"CR after rows and LF within cells", "text,n\r\"a\nb\",1\rc,2\r", options{}, want("user:a\nb", "user:c")},
		row{"not UTF-8", "text,n\ncaf\xe9,1\nb,2\n", options{}, want("line 2: the text is not UTF-8; save the file as UTF-8", "user:b")},
		row{"Langfuse", langfuse, options{}, calls},
		row{"Langfuse, forced", langfuse, options{Format: "langfuse"}, calls},
		row{"named column", "body,text,org/m-v0.1\na,b,True\n", options{TextField: "Body", Fields: []string{"org/m-v0.1"}}, want(`user:a ["True"]`)},
		row{"two prompt columns", "prompt,text\na,b\n", options{}, want(`line 1: the prompt could be in column "prompt" or "text"; choose one, as with --text prompt`)},
		row{"no prompt column", "body,kind\na,question\nb,question\n", options{}, want(`line 1: no column is named prompt or text: found "body", "kind"; …`)},
		row{"no prompt column under a title", "Tickets;\nbody;kind\na;b\n", csv, want(`line 1: no column is named prompt or text: found "body", "kind"; …`)},
		row{"misspelt column", "body,kind\na,b\n", options{TextField: "bodie"}, want(`line 1: there is no column "bodie": found "body", "kind"…`)},
		row{"a column that the file lacks", "text,category\na,b\n", label, want(`line 1: there is no column "label": found "text", "category"`)},
		row{"plain text", "Hello, world \r\n\r\n\"Quoted\" text, too\n[x] done, thanks\n", options{}, want("user:Hello, world", `user:"Quoted" text, too`, "user:[x] done, thanks")},
		row{"plain text with a column's name in it", "a\ntext\nb\n", options{}, want("user:a", "user:text", "user:b")},
		row{"forced text", "{\"a\":1}\nprompt\n", options{Format: "text"}, want(`user:{"a":1}`, "user:prompt")},
		row{"plain text has no fields", "a\nb\n", label, want(`line 1: there is no column "label": the file is plain text…`)},
	)
}

func TestTables(t *testing.T) { runRows(t, tableRows()) }
