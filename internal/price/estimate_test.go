package price

import (
	"encoding/json"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/testenv"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// sample is a call whose tokens the provider counted, as the ratio of estimate to count.
type sample struct {
	input, output float64
	// plain calls have no tool definitions, schema, media, reasoning or stored history, which a transcript's messages do not show.
	plain bool
}

var (
	unseenInput  = regexp.MustCompile(`"(tools|response_format|output_config|format|previous_response_id|image_url|input_image|image|document|input_file|file)"`)
	unseenOutput = regexp.MustCompile(`"(reasoning_tokens": ?[1-9]|thinking")`)
)

// capturedCalls pairs the requests of one API with its captured replies, line by line.
func capturedCalls(t *testing.T, api string) (samples []sample) {
	lines := func(kind string) []string {
		data, err := os.ReadFile(testenv.Data(t, "transcripts/"+api+kind))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Split(string(data), "\n")
	}
	requests, replies := lines("_requests.jsonl"), lines("_replies.jsonl")
	reader, err := transcript.Open([]string{"-"}, transcript.Options{LastTurn: true, Stdin: strings.NewReader(strings.Join(requests, "\n"))})
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	for record, err := range reader.All() {
		type parts []struct{ Text string }
		var reply struct {
			Usage   map[string]any
			Choices []struct{ Message struct{ Content string } }
			Output  []struct{ Content parts }
			Content parts
		}
		if err != nil || json.Unmarshal([]byte(replies[record.Line-1]), &reply) != nil || len(record.Requests) == 0 {
			t.Fatalf("%s, line %d cannot be read: %v", api, record.Line, err)
		}
		for _, item := range reply.Output {
			reply.Content = append(reply.Content, item.Content...)
		}
		for _, choice := range reply.Choices {
			reply.Content = append(reply.Content, struct{ Text string }{choice.Message.Content})
		}
		var answer []simulate.Block
		for _, part := range reply.Content {
			answer = append(answer, simulate.Block{Text: part.Text})
		}
		counted := func(keys ...string) (sum float64) {
			for _, key := range keys {
				count, _ := reply.Usage[key].(float64)
				sum += count
			}
			return max(1, sum)
		}
		request := &record.Requests[0]
		samples = append(samples, sample{
			input:  float64(InputTokens(request.Messages)+TextTokens(request.Tools)) / counted("prompt_tokens", "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
			output: float64(BlockTokens(answer)) / counted("completion_tokens", "output_tokens"),
			plain:  !unseenInput.MatchString(requests[record.Line-1]) && !unseenOutput.MatchString(replies[record.Line-1]),
		})
	}
	return samples
}

// TestEstimatesAgainstProvidersCounts measures the figures in docs/reference/cost.md. Run it with -v to see them.
func TestEstimatesAgainstProvidersCounts(t *testing.T) {
	ratios := map[string][]float64{}
	for _, s := range slices.Concat(capturedCalls(t, "openai_chat"), capturedCalls(t, "openai_responses"), capturedCalls(t, "anthropic_messages")) {
		group := map[bool]string{true: "plain", false: "other"}[s.plain]
		ratios[group+" input"], ratios[group+" output"] = append(ratios[group+" input"], s.input), append(ratios[group+" output"], s.output)
	}
	for _, group := range []string{"plain input", "plain output", "other input", "other output"} {
		sorted := slices.Sorted(slices.Values(ratios[group]))
		n := len(sorted)
		t.Logf("%s, %d calls: estimate/count has median %.2f and quartiles %.2f, %.2f", group, n, sorted[n/2], sorted[n/4], sorted[3*n/4])
		if strings.HasPrefix(group, "plain") && math.Abs(sorted[n/2]-1) > 0.25 {
			t.Errorf("%s: the median is off by more than a quarter", group)
		}
	}
}
