package transcript_test

import (
	"strconv"
	"testing"
	"time"
)

func TestAConversationAsOneText(t *testing.T) {
	plain := want("user:a => assistant:b", "user:a | assistant:b | user:c")
	system := want("system:s… | user:a => assistant:b", "system:s… | user:a | assistant:b | user:c")
	var rows []row
	add := func(name, text string, want []string) {
		rows = append(rows, row{name, `{"prompt":` + strconv.Quote(text) + `}`, options{}, want})
	}
	add("labels", "Human: a\n\nAssistant: b\n\nHuman: c\n\nAssistant:", plain)
	add("capitals", "SYSTEM: s\nUSER: a\nASSISTANT: b <|endoftext|>\nUSER: c", system)
	add("ChatML", "<|im_start|>system\ns<|im_end|>\n<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\nb<|im_end|>\n"+
		"<|im_start|>user\nc<|im_end|>\n<|im_start|>assistant\n", system)
	add("Llama 2", "<s>[INST] <<SYS>>\ns\n<</SYS>>\n\na [/INST] b </s><s>[INST] c [/INST]", system)
	add("Llama 3", "<|begin_of_text|><|start_header_id|>user<|end_header_id|>\n\na<|eot_id|>"+
		"<|start_header_id|>assistant<|end_header_id|>\n\nb<|eot_id|>", plain[:1])
	add("Gemma", "<bos><start_of_turn>user\na<end_of_turn>\n<start_of_turn>model\nb<end_of_turn>", plain[:1])
	add("Zephyr", "<|system|>\ns</s>\n<|user|>\na</s>\n<|assistant|>\nb</s>\n<|user|>\nc</s>", system)
	add("HelpSteer", "a\n<extra_id_1>Assistant\nb\n<extra_id_1>User\nc", plain)
	add("Alpaca", "Below is an instruction.\n\n### Instruction:\na\n\n### Response:\nb",
		want("system:Below is an instruction. | user:a => assistant:b"))
	add("Vicuna", "A chat between a curious user and a bot. USER: a ASSISTANT: b</s>USER: c ASSISTANT:",
		want("system:… | user:a => assistant:b", "system:… | user:a | assistant:b | user:c"))
	add("a form within a turn", "User: a\nSystem: Linux\nModel: X1\nAssistant: b",
		want("user:a\nSystem: Linux\nModel: X1 => assistant:b"))
	for _, whole := range []string{
		"Summarise this:\nUser: a\nAssistant: b", "User: ann cannot log in", "[urgent] a", "<b>a</b>", "### Steps: a",
		"System: Linux\nUser: ann", "Customer: Acme\nAgent: Bob",
	} {
		add("whole: "+whole, whole, want("user:"+whole))
	}
	runRows(t, append(rows,
		row{"kept whole", `{"prompt":"User: a\nAI: b"}`, options{RoleField: "none"}, want("user:User: a\nAI: b")},
		row{"a list in a cell", "id,prompt\n1,\"[\"\"a\"\",\"\"b\"\"]\"\n", options{}, want("user:a", "user:a | user:b")},
		row{"as NumPy prints it", "id,text\n1,['a' 'b']\n", options{RoleField: "alternating"}, plain[:1]},
	))
}

func TestPlainTextThatIsNotAPromptALine(t *testing.T) {
	const kafka = "CreateTime:1790000000000\tPartition:0\tNO_HEADERS\tk\ta\nmore\n" +
		"CreateTime:1800000000000\tPartition:0\th:1\tnull\tb\nProcessed a total of 2 messages\n"
	runRows(t, []row{
		{"a dialogue", "User: a\n\nmore\r\nAssistant: b\nand so\n\nUser: c\n", options{},
			want("user:a\n\nmore => assistant:b\nand so", "user:c")},
		{"a help desk's", "Chat 7\n[10:01 AM] Agent: hello\n[10:02 AM] Customer: a\n[10:03 AM] Agent: b\n", options{},
			want("skipped: no user message", "user:a => assistant:b")},
		{"questions", "Q: a\nA: b\n", options{}, want("user:a => assistant:b")},
		{"a copied page", "You said:\na\nChatGPT said:\nb\n", options{}, want("user:a => assistant:b")},
		{"a template", "<|im_start|>user\na<|im_end|>\n<|im_start|>assistant\nb<|im_end|>\n", options{},
			want("user:a => assistant:b")},
		{"one side only", "User: a\nb\n", options{}, want("user:User: a", "user:b")},
		{"as lines all the same", "User: a\nAI: b\n", options{Format: "text"}, want("user:User: a", "user:AI: b")},
		{"Kafka's values", kafka, options{}, want("user:a\nmore", "user:b")},
		{"and their times", kafka, options{Since: time.Unix(1795000000, 0)}, want("skipped: outside…", "user:b")},
		{"no header", "a,x\nb,y\n", options{TextField: "column1", Fields: []string{"column2"}},
			want(`user:a ["x"]`, `user:b ["y"]`)},
	})
}

func TestWhatStandsBesideAPrompt(t *testing.T) {
	answered := want("user:a => assistant:b")
	runRows(t, []row{
		{"a flag", "chat_id,is_from_agent,text\n1,false,a\n1,true,b\n", options{}, answered},
		{"a bot by its name", "sender,message\nAnn,a\nSupport Bot,b\n", options{}, answered},
		{"what is sent", "session_id,type,text\n1,question,a\n1,answer,b\n", options{}, answered},
		{"kinds of prompt", "type,text\nquestion,a\nrequest,b\ncomplaint,c\n", options{},
			want("user:a", "user:b", "user:c")},
		{"a help desk's sides", "ticket_id,user_type,text\n1,end-user,a\n1,agent,b\n", options{}, answered},
		{"other events", lines(`{"event":"user","text":"a"}`, `{"event":"action"}`, `{"event":"bot","text":"b"}`),
			options{}, append(want("skipped: a record that is no message"), answered...)},
		{"a flag that is a label", "text,is_ai\na,0\nb,1\n", options{}, want("user:a", "user:b")},
		{"Discord", `{"messages":[{"content":"a","author":{"name":"x","isBot":false}},` +
			`{"content":"b","author":{"name":"y","isBot":true}}]}`, options{}, answered},
		{"Slack", `[{"user":"U1","ts":"1.1","text":"a"},{"user":"U2","bot_id":"B1","ts":"1.2","text":"b"}]`,
			options{}, answered},
		{"a system prompt", "system_prompt,question\ns,a\n", options{}, want("system:s | user:a")},
		{"a system prompt in JSON", `{"system":"s t","prompt":"a"}`, options{}, want("system:s t | user:a")},
		{"a system's name", `{"system":"crm","prompt":"a"}`, options{}, want("user:a")},
		{"a counted total", "n,prompt\n1,a\n,Total (1 rows)\n", options{}, want("user:a", "skipped: a row of totals")},
	})
}

func TestADoubtfulTableSaysSo(t *testing.T) {
	for text, caveat := range map[string]string{
		"text,question\na,b\n":                "…--text question+text.",
		"conversation_id,message\n1,a\n1,b\n": "Rows share a…",
		"conversation_id,prompt\n1,a\n1,b\n":  "",
	} {
		if got := readText(t, options{}, text)[0].Caveat; !matches(got, caveat) {
			t.Errorf("%q has the caveat %q", text, got)
		}
	}
	expect(t, readText(t, options{TextField: "question+text"}, "text,question\na,b\n"), "user:b\na")
}
