package price

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/simulate"
)

func writePrices(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "prices.json")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func agentWith(provider, id string) *plan.Agent {
	args := &plan.Node{Kind: plan.Map, Fields: []plan.Field{
		{Key: &plan.Node{Kind: plan.String, Text: "model"}, Value: &plan.Node{Kind: plan.String, Text: id}},
	}}
	return &plan.Agent{Resources: []*plan.Resource{{Type: plan.ChatModel, Name: "m", Provider: provider, Args: args}}}
}

func TestCost(t *testing.T) {
	two, eight := 2e6, 8e6
	table, err := Load(openFile, writePrices(t, "\ufeff"+`{
		"sample_spec": {"input_cost_per_token": 0, "output_cost_per_token": 0, "max_input_tokens": "a string"},
		"plain": {"input_cost_per_token": 1, "output_cost_per_token": 10, "cache_read_input_token_cost": 0.5, "cache_creation_input_token_cost": 2},
		"azure/plain": {"input_cost_per_token": 3, "output_cost_per_token": 30},
		"long": {"input_cost_per_token": 1, "output_cost_per_token": 10, "input_cost_per_token_above_2k_tokens": 2,
			"input_cost_per_token_above_2k_tokens_priority": 9},
		"tiered": {"tiered_pricing": [{"range": [0, 100], "input_cost_per_token": 1, "output_cost_per_token": 1},
			{"range": [100, 900], "input_cost_per_token": 5, "output_cost_per_token": 5}]},
		"ollama/free": {"input_cost_per_token": 0, "output_cost_per_token": 0},
		"rates": {"input_cost_per_token": 1, "output_cost_per_token": 10, "output_cost_per_reasoning_token": 20,
			"cache_creation_input_token_cost": 2, "cache_creation_input_token_cost_above_1hr": 4,
			"input_cost_per_request": 1000},
		"latest": {"alias_of": "newest"}, "newest": {"alias_of": "plain", "output_cost_per_token": 7},
		"circle": {"alias_of": "circle"}, "dangling": {"alias_of": "gone"},
		"scheduled": {"input_cost_per_token": 0, "output_cost_per_token": 0, "scheduled_pricing": [
			{"effective_at": "2999-01-01T00:00:00Z", "input_cost_per_token": 9},
			{"effective_at": "2002-01-01T00:00:00Z", "input_cost_per_token": 3},
			{"effective_at": "2001-01-01T00:00:00Z", "input_cost_per_token": 2, "output_cost_per_token": 5}]},
		"vague": {"input_cost_per_token": 0, "output_cost_per_token": 0, "scheduled_pricing": [{"effective_at": "soon"}]},
		"surge": {"input_cost_per_token": 1, "output_cost_per_token": 1, "surge_pricing": {"factor": 9}},
		"hourly": {"input_cost_per_token": 0, "output_cost_per_token": 0, "input_cost_per_second": 1},
		"huge": {"input_cost_per_token": 1, "output_cost_per_token": 1, "input_cost_per_token_above_1m_tokens": 2},
		"quoted": {"input_cost_per_token": 1, "output_cost_per_token": 1, "cache_creation_input_token_cost": "2"},
		"dashscope/qwen": {"input_cost_per_token": 6, "output_cost_per_token": 6},
		"bedrock/plain": {"input_cost_per_second": 1},
		"unpriced": {"mode": "chat"}}`),
		map[string]Entry{"own": {Input: &two, Output: &eight}, "alias": {As: "plain"}})
	if err != nil {
		t.Fatal(err)
	}
	const unknown = -1
	for _, tc := range []struct {
		name, provider, id string
		usage              simulate.Usage
		want               float64
	}{
		{"input and output", "openai", "plain", simulate.Usage{Input: 100, Output: 10}, 200},
		{"cached tokens count once", "openai", "plain", simulate.Usage{Input: 100, CachedInput: 60, CacheWrite: 10}, 30 + 30 + 20},
		{"the provider's own entry wins", "azure_openai", "plain", simulate.Usage{Input: 1}, 3},
		{"at a threshold", "openai", "long", simulate.Usage{Input: 2000}, 2000},
		{"above a threshold", "openai", "long", simulate.Usage{Input: 2001, Output: 1}, 4012},
		{"tiers", "openai", "tiered", simulate.Usage{Input: 101}, 505},
		{"a real zero", "ollama", "free", simulate.Usage{Input: 9}, 0},
		{"per million in the configuration", "vllm", "own", simulate.Usage{Input: 1, Output: 1}, 10},
		{"priced as another", "vllm", "alias", simulate.Usage{Input: 7}, 7},
		{"one-hour writes, reasoning and a fee", "openai", "rates",
			simulate.Usage{Input: 10, CacheWrite: 5, CacheWriteHour: 2, Output: 3, Reasoning: 1}, 5 + 6 + 8 + 20 + 20 + 1000},
		{"an alias of an alias", "openai", "latest", simulate.Usage{Input: 1, Output: 1}, 8},
		{"the scheduled prices that are in force", "openai", "scheduled", simulate.Usage{Input: 1, Output: 1}, 8},
		{"Tongyi is DashScope", "tongyi", "qwen", simulate.Usage{Input: 1}, 6},
		{"a circle of aliases", "openai", "circle", simulate.Usage{}, unknown},
		{"an alias of nothing", "openai", "dangling", simulate.Usage{}, unknown},
		{"a schedule without a date", "openai", "vague", simulate.Usage{}, unknown},
		{"a new kind of pricing", "openai", "surge", simulate.Usage{}, unknown},
		{"billed by time", "openai", "hourly", simulate.Usage{}, unknown},
		{"a new kind of threshold", "openai", "huge", simulate.Usage{}, unknown},
		{"a rate that is no number", "openai", "quoted", simulate.Usage{}, unknown},
		{"another provider's price is no stand-in", "bedrock", "plain", simulate.Usage{}, unknown},
		{"no price is not free", "openai", "unpriced", simulate.Usage{}, unknown},
		{"the format's own documentation", "openai", "sample_spec", simulate.Usage{}, unknown},
	} {
		got := float64(unknown)
		if rate := table.Rate(agentWith(tc.provider, tc.id), "m"); rate != nil {
			got = rate.Cost(tc.usage)
		}
		if got != tc.want {
			t.Errorf("%s: cost %v, want %v", tc.name, got, tc.want)
		}
	}
}

func TestBadPriceFiles(t *testing.T) {
	for content, want := range map[string]string{
		"{\n\"a\": {,}}":    "prices.json:2: not a JSON price file",
		`{"a": {"usd": 1}}`: "no model has input_cost_per_token",
		`[]`:                "no model has input_cost_per_token",
	} {
		if _, err := Load(openFile, writePrices(t, content), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Load(%q) = %v, want %q", content, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return len(into), nil }

func TestAFileWithoutEndIsRefused(t *testing.T) {
	open := func(string) (io.ReadCloser, error) { return io.NopCloser(endless{}), nil }
	if _, err := Load(open, "zero", nil); err == nil || !strings.Contains(err.Error(), "at most 64 MiB") {
		t.Errorf("got %v, want the limit", err)
	}
}

func TestErrorsQuoteNothingOfAnotherFile(t *testing.T) {
	for _, content := range []string{"ZZ=QQ", `{"ZZ": QQ}`, `{"ZZ": "QQ"}`, `{"ZZ": {"QQ": 1}}`, `"ZZ"`, `["ZZ"]`} {
		open := func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(content)), nil }
		_, err := Load(open, "file", map[string]Entry{"m": {As: "zz"}})
		if err == nil || strings.ContainsAny(err.Error(), "ZQ") {
			t.Errorf("loading %s: %v", content, err)
		}
	}
}

func TestAPriceUnderANameDoesNotOutliveItsModel(t *testing.T) {
	table, err := Load(openFile, "", map[string]Entry{"m": {Input: new(1.0), Output: new(1.0)}})
	if err != nil {
		t.Fatal(err)
	}
	before := agentWith("openai", "mini")
	for id, priced := range map[string]bool{"mini": true, "maxi": false} {
		after := agentWith("openai", id)
		shared, _ := table.Across(before, after)
		if got := shared.Rate(after, "m") != nil; got != priced {
			t.Errorf("from mini to %s: priced is %v", id, got)
		}
	}
}

func TestLiteLLMsOwnFile(t *testing.T) {
	table, err := Load(openFile, testenv.Data(t, "prices/model_prices_excerpt.json"), nil)
	if err != nil {
		t.Fatal(err)
	}
	agent := agentWith("openai", "gpt-4-1106-preview")
	if got := table.Rate(agent, "m").Cost(simulate.Usage{Input: 1e6, Output: 1e6}); math.Abs(got-40) > 1e-9 {
		t.Errorf("a million tokens each way cost $%v, want $40", got)
	}
	if got := table.ContextWindow(agent, "m"); got != 128000 {
		t.Errorf("context window %d, want 128000", got)
	}
}

func TestTwoNamesForOneModelKeepTheirOwnSettings(t *testing.T) {
	agent := func(first, second string) *plan.Agent {
		text := "agents: [{name: a, chat_model_setups: [" +
			"{name: " + first + ", clazz: ollama, model: m}, {name: " + second + ", clazz: ollama, model: m}]}]"
		return plan.Parse(plan.Source{Name: "plan.yaml", Data: []byte(text)}).Agents[0]
	}
	tokens := map[string]int{"brief": 10, "full": 500}
	Inherit(tokens, agent("brief", "full"), agent("short", "long"))
	if tokens["short"] != 10 || tokens["long"] != 500 {
		t.Errorf("got %v, want short at 10 and long at 500", tokens)
	}
}

func openFile(path string) (io.ReadCloser, error) { return os.Open(path) }
