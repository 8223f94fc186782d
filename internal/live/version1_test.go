package live

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"routerctl/internal/config"
	"routerctl/internal/journal"
	"routerctl/simulate"
)

// version1Run makes a call of every kind and protocol, and describes the results.
func version1Run(t *testing.T, s *server, options Options) []string {
	options.Endpoints = map[string]config.Endpoint{"e": {Protocol: ollama, Model: "mini"}}
	r := newRig(t, s, options)
	var results []string
	note := func(provenance simulate.Provenance, content any, err error) {
		results = append(results, fmt.Sprint(provenance.Latency, " ", provenance.Usage, " ", content, " ", err))
	}
	call := asking("Héllo <you> & 語")
	call.Messages = append([]simulate.Message{simulate.NewMessage(simulate.System, "Be brief.")}, call.Messages...)
	for _, class := range []string{javaOpenAI, "openai_responses, type: java", "anthropic", "ollama", "ollama, type: java", "vllm"} {
		reply, err := r.models(t, routerWith(t, s, class, "", "model: x, max_tokens: 50")).Chat(t.Context(), call)
		content := reply.FinishReason
		for _, block := range reply.Blocks {
			if content += " " + string(block.Type) + ":" + block.Text; block.Tool != nil {
				content += fmt.Sprintf("%s %s%s", block.Tool.CallID, block.Tool.Name, block.Tool.Input)
			}
		}
		note(reply.Provenance, content, err)
	}
	for _, protocol := range decisionKind.protocols() {
		answer, err := r.models(t, decisionRouter(t, protocol)).Decide(t.Context(), deciding(whichModel))
		note(answer.Provenance, fmt.Sprint(answer.Choice, answer.Probabilities), err)
	}
	embedder, err := r.Embedder(nil, "e")
	if err != nil {
		t.Fatal(err)
	}
	vectors, err := embedder.Embed(t.Context(), []string{"a"})
	note(simulate.Provenance{}, vectors, err)
	return results
}

// The file is never made again: every release must read it, and find these calls under the same hashes.
func TestAVersion1JournalIsStillRead(t *testing.T) {
	stored, err := journal.Read("testdata/journal-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer stored.Close()
	want := []string{
		"607µs &{10 5 0 0 0 0} stop text:Hi. <nil>",
		"195µs <nil> tool_calls tool_call:c1 add{\"a\":1} <nil>",
		"356µs &{111 50 10 100 0 0} length reasoning:hm <nil>",
		"283µs &{12 8 0 0 0 0} stop text:Hi. <nil>",
		"108µs &{12 0 0 0 0 0} stop <nil>",
		"6.532ms <nil>  HTTP 400: too long",
		"1.302ms &{31 2 0 0 0 0} promap[mid:0.2 pro:0.8] <nil>",
		"1.738ms &{31 2 0 0 0 0} promap[mid:0.2 pro:0.8] <nil>",
		"0s <nil> [[0.5 -0.1]] <nil>",
	}
	if got := version1Run(t, nil, Options{Journal: stored}); !reflect.DeepEqual(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// The journal is never made again either.
func TestTheReleasesJournalHitsWhereItsRequestWasRight(t *testing.T) {
	stored, err := journal.Read("testdata/released-journal.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer stored.Close()
	setups, err := os.ReadFile("testdata/released-setups.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(setups)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		cells := strings.Split(line, "|")
		endpoints := map[string]config.Endpoint{"m": {Protocol: strings.TrimSpace(cells[4])}}
		r := newRig(t, nil, Options{Journal: stored, Endpoints: endpoints})
		got := outcome(t, r.models(t, routerWith(t, nil, cells[1], cells[2], cells[3])), asking("hi"))
		if strings.HasPrefix(got, "journal") != strings.HasPrefix(line, "yes") {
			t.Errorf("%sgives %s", line, got)
		}
	}
}
