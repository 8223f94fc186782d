package cmd

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/render"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/schema"
)

func TestDiffJSONFitsItsSchema(t *testing.T) {
	t.Chdir(filepath.Join(testenv.Root(), "fixtures"))
	const invalid = "{candidates: [a], default_model: b, strategy_type: rule_based}"
	for _, tc := range []struct{ args, stdin, want string }{
		{"helpdesk.yaml helpdesk.yaml", "", `"equivalent":true`},
		{"helpdesk.yaml helpdesk-edited.yaml", "", `{"text":"invoice","old":"lite","new":"pro"}`},
		{"helpdesk.yaml helpdesk-edited.yaml --transcripts conversations.jsonl --prices prices.json --max-changed 0", "", `"traffic":{"requests":10,"changed":2,"unknown":0,`},
		{"helpdesk.yaml helpdesk-judge.yaml --transcripts conversations.jsonl", "", `{"kind":"changed","path":"strategy_type","label":"strategy","old":"rule_based","new":"llm_judge"`},
		{"helpdesk.yaml -", "agents: [{name: helpdesk}]", `{"agent":"helpdesk","name":"triage","status":"removed"`},
		{"helpdesk.yaml -", invalid, `"changed":true,"routers":[]`},
		{"- helpdesk.yaml", invalid, `"old_errors":[{"file":"<stdin>","line":1`},
	} {
		var out bytes.Buffer
		a := &app{stdin: strings.NewReader(tc.stdin), stdout: render.Terminal{Writer: &out}, stderr: render.Terminal{Writer: io.Discard}}
		a.run(t.Context(), strings.Fields("diff --format json "+tc.args))
		document, err := plan.ParseNode("output", out.Bytes())
		if err != nil {
			t.Fatal(err)
		}
		for _, fault := range schema.Check("diff", document) {
			t.Errorf("%s: %v", tc.args, fault)
		}
		if compact, _ := document.MarshalJSON(); !strings.Contains(string(compact), tc.want) {
			t.Errorf("%s: no %s in %s", tc.args, tc.want, compact)
		}
	}
}
