package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"routerctl/internal/config"
	"routerctl/internal/journal"
	"routerctl/simulate"
)

func TestMaxCostHoldsWhateverTheServerCounts(t *testing.T) {
	const sentence = "The quick brown fox jumps over the lazy dog. "
	short, long := sentence, strings.Repeat(sentence, 5)
	for name, test := range map[string]struct {
		text, usage string
		want        int
	}{
		// A call holds 20 of the 100. The short reply is about 10 tokens, the long one 50.
		"true counts":        {short, `{"prompt_tokens":60,"completion_tokens":10}`, 9},
		"zeros":              {short, `{"prompt_tokens":0,"completion_tokens":0}`, 5},
		"ones":               {short, `{"prompt_tokens":1,"completion_tokens":1}`, 5},
		"no output":          {short, `{"prompt_tokens":60,"completion_tokens":0}`, 5},
		"too little input":   {short, `{"prompt_tokens":9,"completion_tokens":10}`, 5},
		"negative":           {short, `{"prompt_tokens":60,"completion_tokens":-10}`, 5},
		"null":               {short, `null`, 5},
		"zeros, and no heed": {long, `{"prompt_tokens":0,"completion_tokens":0}`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			reply := fmt.Sprintf(`{"choices":[{"message":{"content":%q}}],"usage":%s}`, test.text, test.usage)
			s := serve(t, replying(http.StatusOK, reply))
			var notices []string
			models, _ := openAIAt(t, s, Options{
				Jobs: 8, MaxCost: new(100.0), Prices: pricedAt(t, 0, 1),
				Endpoints: map[string]config.Endpoint{"m": {MaxTokens: 20}},
				Notice:    func(text string) { notices = append(notices, text) },
			})
			together(t, models, 40, func(i int) string { return fmt.Sprint(long, i) })
			wantRequests(t, s, test.want)
			if warned := len(notices) == 1; warned == (name == "true counts") {
				t.Errorf("the notices are %q", notices)
			}
		})
	}
}

func TestAnInterruptStoresTheCallsInFlightAndStartsNoOther(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	waiting := make(chan struct{})
	s := serve(t, func(w http.ResponseWriter, n int, request received) {
		interrupt()
		<-waiting
		hello(w, n, request)
	})
	stored := openJournal(t, journalPath(t))
	models, _ := openAIAt(t, s, Options{
		Journal: stored, windUpTime: time.Hour, Notice: func(string) { close(waiting) },
	})
	if _, err := models.Chat(ctx, asking("first")); err != nil {
		t.Fatal(err)
	}
	for range 20 {
		if _, err := models.Chat(ctx, asking("second")); !errors.Is(err, context.Canceled) {
			t.Fatalf("a call after the interrupt gives %v", err)
		}
	}
	wantOutcome(t, outcome(t, models, asking("first")), "journal: hello")
	wantRequests(t, s, 1)
}

func TestAnInterruptGivesUpOnASlowCall(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	s := serve(t, func(http.ResponseWriter, int, received) {
		interrupt()
		<-t.Context().Done()
	})
	stored := openJournal(t, journalPath(t))
	models, _ := openAIAt(t, s, Options{Journal: stored, windUpTime: time.Millisecond})
	if _, err := models.Chat(ctx, asking("hi")); !errors.Is(err, context.Canceled) || !stored.Empty() {
		t.Errorf("got %v; stored: %v", err, !stored.Empty())
	}
}

func TestRunsAtTheSameTimePayOnce(t *testing.T) {
	const calls = 30
	s := serve(t, func(w http.ResponseWriter, n int, request received) {
		time.Sleep(10 * time.Millisecond)
		hello(w, n, request)
	})
	path := journalPath(t)
	var runs sync.WaitGroup
	for range 3 {
		models, _ := openAIAt(t, s, Options{Jobs: 4, Journal: openJournal(t, path)})
		runs.Go(func() {
			if got := together(t, models, calls, distinct); got["live"]+got["journal"] != calls {
				t.Errorf("got %v", got)
			}
		})
	}
	runs.Wait()
	wantRequests(t, s, calls)
	left, err := filepath.Glob(filepath.Join(filepath.Dir(path), "*.claim"))
	if err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestTheBreakdownOfTokensIsReadAndStored(t *testing.T) {
	for class, test := range map[string]struct {
		reply string
		want  simulate.Usage
	}{
		javaOpenAI: {
			`{"choices":[{"message":{}}],"usage":{"prompt_tokens":9,"completion_tokens":8,
			"completion_tokens_details":{"reasoning_tokens":7}}}`,
			simulate.Usage{Input: 9, Output: 8, Reasoning: 7},
		},
		"openai_responses, type: java": {
			`{"output":[],"usage":{"input_tokens":9,"output_tokens":8,
			"output_tokens_details":{"reasoning_tokens":7}}}`,
			simulate.Usage{Input: 9, Output: 8, Reasoning: 7},
		},
		"anthropic": {
			`{"content":[],"usage":{"input_tokens":9,"output_tokens":8,"cache_creation_input_tokens":30,
			"cache_creation":{"ephemeral_1h_input_tokens":20},"output_tokens_details":{"thinking_tokens":7}}}`,
			simulate.Usage{Input: 39, Output: 8, CacheWrite: 30, CacheWriteHour: 20, Reasoning: 7},
		},
	} {
		s, path := serve(t, replying(http.StatusOK, test.reply)), journalPath(t)
		router := routerWith(t, s, class, "api_key: "+planKey, "model: x")
		for _, origin := range []simulate.Origin{simulate.Live, simulate.Journal} {
			r := newRig(t, s, Options{Live: true, Journal: openJournal(t, path)})
			reply, err := r.models(t, router).Chat(t.Context(), asking("hi"))
			if err != nil || reply.Origin != origin || reply.Usage == nil || *reply.Usage != test.want {
				t.Errorf("%s: got %v from %s, %v", class, reply.Usage, reply.Origin, err)
			}
		}
		if line, _ := os.ReadFile(path); !strings.HasPrefix(string(line), `{"format_version":1,`) {
			t.Errorf("the line is %s", line)
		}
	}
}

func TestAClaimOfAnotherRunCanBeInterrupted(t *testing.T) {
	path, key := journalPath(t), journal.Key{ID: "a", Hash: "b"}
	release, err := openJournal(t, path).Claim(t.Context(), key)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	r := newRig(t, nil, Options{Live: true, Journal: openJournal(t, path)})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := r.claim(ctx, key); !errors.Is(err, context.DeadlineExceeded) || r.Close() != nil {
		t.Errorf("got %v", err)
	}
}
