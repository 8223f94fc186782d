package transcript_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/simulate/transcript"
)

type counts struct{ conversations, requests, skipped, unreadable int }

func tally(records []transcript.Record) (c counts) {
	for _, record := range records {
		c.requests += len(record.Requests)
		switch {
		case record.OpensConversation:
			c.conversations++
		case record.Skipped != "":
			c.skipped++
		case record.Err != nil:
			c.unreadable++
		}
	}
	return c
}

func TestPublicSamples(t *testing.T) {
	dir := testenv.Data(t, "transcripts")
	samples := map[string]counts{
		"alpaca_identity.json":              {91, 91, 0, 0},
		"alpaca_seed_tasks.json":            {30, 30, 0, 0},
		"anthropic_finetune.jsonl":          {40, 40, 0, 0},
		"anthropic_messages_requests.jsonl": {30, 46, 0, 0},
		"langfuse_langgraph.json":           {1, 1, 0, 0},
		"langfuse_openai_agents.json":       {1, 1, 0, 0},
		"langfuse_pydantic_ai.json":         {1, 3, 0, 0},
		"litellm_payload.json":              {1, 1, 0, 0},
		"litellm_payloads.jsonl":            {7, 11, 1, 0},
		"mt_bench_questions.jsonl":          {80, 160, 0, 0},
		"mt_bench_ru.jsonl":                 {50, 100, 0, 0},
		"mt_bench_zh.jsonl":                 {80, 160, 0, 0},
		"multilingual_mgsm.tsv":             {220, 220, 0, 0},
		"openai_batch_input.jsonl":          {10, 10, 0, 0},
		"openai_chat_requests.jsonl":        {20, 29, 0, 0},
		"openai_drone_tools.jsonl":          {103, 103, 0, 0},
		"openai_responses_requests.jsonl":   {16, 22, 0, 0},
		"openai_toy_chat.jsonl":             {4, 7, 1, 0},
		"otel_flat_spans_pydantic.json":     {1, 1, 2, 0},
		"otlp_genai_messages.jsonl":         {1, 11, 0, 0}, // five more conversations began in LiteLLM's log
		"otlp_openinference.json":           {1, 1, 2, 0},
		"otlp_tempo_indexed.json":           {1, 1, 0, 0},
		"prompts_insurance.csv":             {68, 68, 0, 0},
		"sharegpt_dummy.json":               {50, 100, 0, 0},
		"sharegpt_tools.json":               {30, 79, 0, 0},
	}
	byFile := map[string][]transcript.Record{}
	for _, record := range read(t, options{}, dir) {
		byFile[filepath.Base(record.File)] = append(byFile[filepath.Base(record.File)], record)
	}
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		name := entry.Name()
		want, isSample := samples[name]
		if !isSample {
			want = counts{unreadable: 1} // replies, licences and notes
		}
		if got := tally(byFile[name]); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
		logged := strings.HasPrefix(name, "l") || strings.HasPrefix(name, "ot")
		for _, record := range byFile[name] {
			for _, request := range record.Requests {
				text := describeRequest(request)
				if strings.Contains(text, "LiteLLM redacted") {
					continue
				}
				if strings.Contains(text, " cut: ") || request.Lost != nil || logged && (request.Recorded.Usage == nil || request.Recorded.Reply.Role == "" || request.Recorded.ProviderModel == "") {
					t.Errorf("%s:%d is read only in part: %.300s", name, record.Line, text)
				}
			}
		}
	}
}

func TestPublicTables(t *testing.T) {
	records := read(t, options{Fields: []string{"mistralai/Mixtral-8x7B-Instruct-v0.1", "gpt-4-1106-preview"}}, testenv.Data(t, "routellm/gsm8k_responses.csv"))
	right := []int{0, 0}
	for _, record := range records {
		for i, field := range record.Fields {
			right[i] += strings.Count(field, "True")
		}
	}
	if len(records) != 1319 || !slices.Equal(right, []int{842, 1130}) {
		t.Errorf("GSM8K has %d rows with %v right, want 1319 with 842 and 1130", len(records), right)
	}
	for name, rows := range map[string]int{"intents/banking77_train.csv": 10003, "intents/banking77_test.csv": 3080, "routellm/mt_bench_scores.jsonl": 320} {
		if got := tally(read(t, options{Fields: []string{"category"}}, testenv.Data(t, name))); got != (counts{rows, rows, 0, 0}) {
			t.Errorf("%s: got %+v, want %d requests", name, got, rows)
		}
	}
}

func TestUpstreamEventSnapshots(t *testing.T) {
	dir := testenv.Data(t, "flink-agents-events")
	for name, want := range map[string]string{
		"content-string/java/chat_request_event.json":        "user:hello world",
		"content-string/python/chat_request_event.json":      "user:hello world",
		"blocks/java/chat_request_event_with_context.json":   "user:hello world",
		"blocks/python/chat_request_event_with_context.json": "user:hello world",
		"blocks/java/raw_media_chat_request_event.json":      "user:<image image/png /wCA+w==><audio …><video …><document application/pdf /wCA+w==>",
	} {
		expect(t, read(t, options{}, filepath.Join(dir, name)), want)
	}
	// The snapshots of responses all answer the request that the routing event names.
	responses, err := filepath.Glob(filepath.Join(dir, "*", "*", "chat_response*"))
	if err != nil || len(responses) != 6 {
		t.Fatalf("found %d responses: %v", len(responses), err)
	}
	for _, path := range responses {
		want := ":bigHI THERE"
		if strings.Contains(filepath.Base(path), "failed") {
			want = ":big"
		}
		if got := decisions(read(t, options{}, filepath.Join(dir, "blocks/python/model_routing_event.json"), path)); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
