package live

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"routerctl/internal/config"
	"routerctl/internal/price"
	"routerctl/simulate"
)

func TestWhichFailuresAreRetriedAndWhichAreStored(t *testing.T) {
	for _, test := range []struct {
		status       int
		header, body string
		requests     int
		stored       bool
		want         string
	}{
		{status: 408, requests: 4, want: "failed: HTTP 408: Request Timeout"},
		{status: 409, requests: 4, want: "failed: HTTP 409"},
		{status: 429, body: `{"error":{"message":"slow\ndown","code":429}}`, requests: 4, want: "failed: HTTP 429: slow down"},
		{status: 503, body: `{"error":"busy"}`, requests: 4, want: "failed: HTTP 503: busy"},
		{status: 529, body: `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, requests: 4, want: "failed: HTTP 529: Overloaded"},
		{status: 500, header: "X-Should-Retry: false", requests: 1, want: "failed: HTTP 500"},
		{status: 400, header: "X-Should-Retry: true", requests: 4, want: "failed: HTTP 400"},
		{status: 429, header: "Retry-After: 3600", requests: 1, want: "failed: HTTP 429"},
		{status: 429, body: `{"error":{"type":"insufficient_quota"}}`, requests: 1, want: "failed: HTTP 429"},
		{status: 429, body: `{"error":{"code":"insufficient_quota"}}`, header: "X-Should-Retry: true", requests: 1, want: "failed: HTTP 429"},
		{status: 429, body: `{"error":{"details":{"error_code":"enforced_spend_limit_reached"}}}`, requests: 1, want: "failed: HTTP 429"},
		{status: 400, body: `{"error":{"message":"Your credit balance is too low"}}`, requests: 1, want: "failed: HTTP 400"},
		{status: 400, body: `{"error":{"message":"filtered","code":"content_filter"}}`, requests: 1, stored: true, want: "failed: HTTP 400: filtered"},
		{status: 400, body: `{"error":{"message":"Over budget","type":"budget_exceeded"}}`, requests: 1, want: "failed: HTTP 400"},
		{status: 400, body: `{"error":{"message":"Budget has been exceeded! Max budget: 1"}}`, requests: 1, want: "failed: HTTP 400"},
		{status: 404, requests: 1, want: "failed: HTTP 404"},
		{status: 401, requests: 1, want: "unknown: 127.0.0.1"},
		{status: 200, body: "<html>Sign in</html>", requests: 1, want: "failed: malformed reply: not a JSON object"},
		{status: 200, body: `{"choices":[]}`, requests: 1, want: "failed: malformed reply: no message"},
	} {
		t.Run(fmt.Sprint(test.status, test.header, test.body), func(t *testing.T) {
			s := serve(t, func(w http.ResponseWriter, n int, request received) {
				if name, value, ok := strings.Cut(test.header, ": "); ok {
					w.Header().Set(name, value)
				}
				replying(test.status, test.body)(w, n, request)
			})
			stored := openJournal(t, journalPath(t))
			models, _ := openAIAt(t, s, Options{Journal: stored})
			wantOutcome(t, outcome(t, models, asking("hi")), test.want)
			wantRequests(t, s, test.requests)
			if stored.Empty() == test.stored {
				t.Errorf("stored: %v", !stored.Empty())
			}
		})
	}
}

func TestRetriesWaitAsTheServerAsks(t *testing.T) {
	hints := []http.Header{
		{"Retry-After-Ms": {"250"}, "Retry-After": {"9"}},
		{"Retry-After": {"1.5"}},
		{"Retry-After": {time.Now().Add(100 * time.Second).UTC().Format(http.TimeFormat)}},
		{"Retry-After": {"soon"}},
	}
	s := serve(t, func(w http.ResponseWriter, n int, request received) {
		if n > len(hints) {
			hello(w, n, request)
			return
		}
		for name, values := range hints[n-1] {
			w.Header()[name] = values
		}
		w.WriteHeader(http.StatusTooManyRequests)
	})
	models, r := openAIAt(t, s, Options{Endpoints: map[string]config.Endpoint{"m": {MaxRetries: new(4)}}})
	reply, err := models.Chat(t.Context(), asking("hi"))
	if err != nil || len(r.waits) != 4 {
		t.Fatalf("error %v after the waits %v", err, r.waits)
	}
	for i, want := range [][2]float64{{0.25, 0.25}, {1.5, 1.5}, {40, 100}, {3, 4}} {
		if got := r.waits[i].Seconds(); got < want[0] || got > want[1] {
			t.Errorf("wait %d is %v s, want %v", i+1, got, want)
		}
	}
	if reply.Latency < r.waits[2] {
		t.Errorf("the latency %s leaves out the waits", reply.Latency)
	}
}

func TestARefusalOfThePlansOwnKeyIsAFailure(t *testing.T) {
	s := serve(t, replying(http.StatusUnauthorized, ""))
	models := newRig(t, s, Options{Live: true}).models(t, routerWith(t, s, javaOpenAI, "api_key: "+planKey, ""))
	wantOutcome(t, outcome(t, models, asking("hi")), "failed: HTTP 401")
}

func TestAServerThatIsNotThereIsUnknownAndTriedOnce(t *testing.T) {
	r := newRig(t, nil, Options{Live: true})
	models := r.models(t, routerWith(t, nil, "vllm", "", "model: x"))
	for _, text := range []string{"a", "b", "c"} {
		wantOutcome(t, outcome(t, models, asking(text)), "unknown", "cannot be reached at localhost:8000", "start the server")
	}
	if r.dials != 4 {
		t.Errorf("%d dials, want those of one call", r.dials)
	}
}

// stalled returns a server that calls arrived and then never answers.
func stalled(t *testing.T, arrived func()) *server {
	ended := make(chan struct{})
	s := serve(t, func(http.ResponseWriter, int, received) {
		arrived()
		<-ended
	})
	t.Cleanup(func() { close(ended) })
	return s
}

func TestATimeOutIsAnOrdinaryFailure(t *testing.T) {
	models, r := openAIAt(t, stalled(t, func() {}), Options{Endpoints: map[string]config.Endpoint{"m": {Timeout: 20 * time.Millisecond, MaxRetries: new(1)}}})
	_, err := models.Chat(t.Context(), asking("hi"))
	if err == nil || errors.Is(err, context.DeadlineExceeded) || err.Error() != "no reply within 20ms" || len(r.waits) != 1 {
		t.Errorf("got %v after %d retries", err, len(r.waits))
	}
}

func TestCancellationEndsACallAtOnce(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := stalled(t, cancel)
	models, _ := openAIAt(t, s, Options{})
	if _, err := models.Chat(ctx, asking("hi")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantRequests(t, s, 1)
}

func TestAnEndlessReplyIsCutOff(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, _ int, _ received) {
		for chunk, err := make([]byte, 1<<20), error(nil); err == nil; {
			_, err = w.Write(chunk)
		}
	})
	models, _ := openAIAt(t, s, Options{})
	wantOutcome(t, outcome(t, models, asking("hi")), "unknown", "over 16 MiB")
}

// together makes n calls at once, and counts their outcomes by the first word.
func together(t *testing.T, models *Models, n int, text func(int) string) map[string]int {
	var group sync.WaitGroup
	var mu sync.Mutex
	counts := map[string]int{}
	for i := range n {
		group.Go(func() {
			word, _, _ := strings.Cut(outcome(t, models, asking(text(i))), ":")
			mu.Lock()
			defer mu.Unlock()
			counts[word]++
		})
	}
	group.Wait()
	return counts
}

func distinct(i int) string { return fmt.Sprintf("%03d", i) }

func TestJobsBoundTheCallsInFlight(t *testing.T) {
	const jobs = 3
	var inFlight atomic.Int32
	full := make(chan struct{})
	s := serve(t, func(w http.ResponseWriter, n int, request received) {
		if now := inFlight.Add(1); now > jobs {
			t.Errorf("%d calls are in flight", now)
		}
		if n == jobs {
			time.AfterFunc(20*time.Millisecond, func() { close(full) })
		}
		<-full
		inFlight.Add(-1)
		hello(w, n, request)
	})
	models, _ := openAIAt(t, s, Options{Jobs: jobs})
	if got := together(t, models, 20, distinct); got["live"] != 20 {
		t.Errorf("got %v", got)
	}
}

func TestTheRateSpacesRequests(t *testing.T) {
	models, r := openAIAt(t, serve(t, hello), Options{Rate: 1.0 / 3600})
	for range 3 {
		outcome(t, models, asking("hi"))
	}
	for i, wait := range r.waits {
		if wait.Round(time.Hour) != time.Duration(i)*time.Hour || len(r.waits) != 3 {
			t.Fatalf("the waits are %v", r.waits)
		}
	}
}

func TestMaxCallsIsAHardCap(t *testing.T) {
	s := serve(t, hello)
	models, _ := openAIAt(t, s, Options{Jobs: 8, MaxCalls: new(5)})
	if got := together(t, models, 40, distinct); got["live"] != 5 || got["unknown"] != 35 {
		t.Errorf("got %v", got)
	}
	if reply, _ := models.Chat(t.Context(), asking("hi")); reply.Origin != "" {
		t.Errorf("a call that was not made counts as %s", reply.Origin)
	}
	wantRequests(t, s, 5)

	busy := serve(t, replying(http.StatusServiceUnavailable, ""))
	models, _ = openAIAt(t, busy, Options{MaxCalls: new(2)})
	wantOutcome(t, outcome(t, models, asking("hi")), "unknown: --max-calls 2")
	wantRequests(t, busy, 2)
}

// pricedAt prices the model m in dollars a token.
func pricedAt(t *testing.T, input, output float64) *price.Table {
	t.Helper()
	table, err := price.Load(nil, "", map[string]price.Entry{"m": {Input: new(input * 1e6), Output: new(output * 1e6)}})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestMaxCostIsAHardCap(t *testing.T) {
	limited := map[string]config.Endpoint{"m": {MaxTokens: 20}}
	for name, test := range map[string]struct {
		reply     string
		endpoints map[string]config.Endpoint
		want      int
	}{
		// A call costs 5 of the 100, and is let through while its worst case is left.
		"the plan's limit":  {completion("a", "stop"), limited, 17},
		"an imposed limit":  {completion("a", "stop"), nil, 17},
		"usage not told":    {`{"choices":[{"message":{"content":"a"}}]}`, limited, 5},
		"every reply whole": {strings.Replace(completion("a", "stop"), ":5", ":20", 1), limited, 5},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, replying(http.StatusOK, test.reply))
			models, _ := openAIAt(t, s, Options{Jobs: 8, MaxCost: new(100.0), Prices: pricedAt(t, 0, 1), Endpoints: test.endpoints})
			if got := together(t, models, 40, distinct); got["live"] != test.want || got["unknown"] != 40-test.want {
				t.Errorf("got %v, want %d live", got, test.want)
			}
			wantRequests(t, s, test.want)
		})
	}
}

func TestAReplyThatOurOwnLimitCutIsUnknown(t *testing.T) {
	s, stored := serve(t, replying(http.StatusOK, completion("a", "length"))), openJournal(t, journalPath(t))
	models, _ := openAIAt(t, s, Options{MaxCost: new(100.0), Prices: pricedAt(t, 0, 1), Journal: stored})
	wantOutcome(t, outcome(t, models, asking("hi")), "unknown", "--max-cost")
	if limit := s.seen()[0].body["max_tokens"]; limit != 100.0 || !stored.Empty() {
		t.Errorf("the limit was %v; stored: %v", limit, !stored.Empty())
	}
}

func TestMaxCostRefusesWhatItCannotBound(t *testing.T) {
	s := serve(t, hello)
	router := routerWith(t, s, javaOpenAI, "api_base_url: SERVER", "max_tokens: 16")
	if _, err := newRig(t, s, Options{Live: true, MaxCost: new(1.0)}).Models(router, stubs{}); err == nil || !strings.Contains(err.Error(), "has no price") {
		t.Errorf("an unpriced model gives %v", err)
	}
	models := newRig(t, s, Options{Live: true, MaxCost: new(1000.0), Prices: pricedAt(t, 1, 0)}).models(t, router)
	wantOutcome(t, outcome(t, models, asking(strings.Repeat("語", 400))), "unknown: --max-cost 1000")
	picture := asking("")
	picture.Messages[0] = attached(simulate.ImageBlock, simulate.Media{URL: "https://pictures.example/a.png"})
	wantOutcome(t, outcome(t, models, picture), "unknown", "context_window")
	wantRequests(t, s, 0)
}
