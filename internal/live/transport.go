package live

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"routerctl/internal/config"
	"routerctl/internal/journal"
	"routerctl/simulate"
)

const (
	// maxReply is some thirty times the longest reply that a model writes, and holds a batch of the widest embeddings.
	maxReply = 16 << 20
	// maxRetries bounds a connection's own retries, whatever a plan asks for.
	maxRetries = 20
	// maxWait is the longest Retry-After that is waited for, as in OpenAI's SDK.
	maxWait = 2 * time.Minute
)

// request is one call as a model is sent it.
type request struct {
	target *target
	// body lacks only the cap on the reply's tokens.
	body  object
	media bool
	// tokens estimates the input, to hold the server's count against.
	tokens int
	// parse reads a reply with status 2xx. It sets Usage even when it sets Err.
	parse func(body []byte) journal.Result
}

func newClient(options Options) *http.Client {
	return &http.Client{
		// Go would keep x-api-key and api-key on a redirect to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         options.dial,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: options.Jobs,
			IdleConnTimeout:     time.Minute,
		},
	}
}

// send makes one of Flink's attempts, with the connection's own retries beneath it.
// Its latency includes their waits, and not those for our own limits.
func (s *Session) send(ctx context.Context, request *request) journal.Result {
	t := request.target
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return journal.Result{Err: ctx.Err()}
	}
	var latency time.Duration
	var origin simulate.Origin
	for retry := 0; ; retry++ {
		result := s.try(ctx, request)
		latency, origin = latency+result.Latency, cmp.Or(result.Origin, origin)
		result.Origin, result.Latency = origin, latency.Truncate(time.Microsecond)
		failed, ok := errors.AsType[*failure](result.Err)
		if !ok {
			return result
		}
		if !failed.retry || retry >= t.retries || failed.wait > maxWait {
			if failed.unreached {
				result.Err = t.unreachable(failed)
			}
			return result
		}
		wait := failed.wait
		if wait < 0 {
			wait = time.Duration(float64(min(time.Second/2<<retry, 8*time.Second)) * (1 - rand.Float64()/4))
		}
		if err := s.options.sleep(ctx, wait); err != nil {
			return journal.Result{Err: err}
		}
		latency += wait
	}
}

// try makes one HTTP request, within the caps.
func (s *Session) try(ctx context.Context, request *request) journal.Result {
	t := request.target
	if fault := s.faultOf(t); fault != nil {
		return journal.Result{Err: fault}
	}
	body, err := encode(t.onWire(request.body, t.limit))
	if err != nil {
		return journal.Result{Err: t.unencodable(err)}
	}
	most, err := s.budget.boundOf(request, len(body))
	if err != nil {
		return journal.Result{Err: err}
	}
	held, err := s.budget.reserve(ctx, most)
	if err != nil {
		return journal.Result{Err: err}
	}
	if held.imposed {
		body, _ = encode(t.onWire(request.body, held.limit))
	}
	if err := s.awaitTurn(ctx); err != nil {
		s.budget.settle(held, simulate.Usage{})
		return journal.Result{Err: err}
	}
	started := time.Now()
	result := s.post(ctx, request, body)
	result.Origin, result.Latency = simulate.Live, time.Since(started)

	failed, _ := errors.AsType[*failure](result.Err)
	received := replyTokens(result)
	switch {
	case failed != nil && failed.free:
		s.budget.settle(held, simulate.Usage{})
	case credible(result.Usage, request.tokens, received):
		s.budget.settle(held, *result.Usage)
	default:
		s.budget.settleAtWorst(held, result.Usage, received)
		if result.Err == nil && held.dollars > 0 {
			t.undercounts.Do(func() {
				s.options.Notice(fmt.Sprintf("%s reports no tokens for %q, or too few to be true, "+
					"so --max-cost counts such calls at their worst", t.url.Host, t.name))
			})
		}
	}
	if held.imposed && (failed != nil && failed.lasting || reachedLimit(result, held.limit)) {
		result.Reply, result.Err = nil, &simulate.Unknown{
			Cause:  fmt.Sprintf("%q gave no whole reply within the tokens that --max-cost left it", t.name),
			Remedy: fmt.Sprintf("raise the cap, or set endpoints.%s.max_tokens in %s", t.name, config.FileName),
		}
	}
	return result
}

// awaitTurn keeps to --rate, and lets no request start after an interrupt.
func (s *Session) awaitTurn(ctx context.Context) error {
	if s.limiter == nil {
		return ctx.Err()
	}
	return s.options.sleep(ctx, s.limiter.Reserve().Delay())
}

func reachedLimit(result journal.Result, limit int) bool {
	if result.Reply == nil {
		return false
	}
	finish := result.Reply.FinishReason
	return finish == "length" || finish == geminiCut || result.Usage != nil && result.Usage.Output == limit
}

func (s *Session) post(parent context.Context, request *request, body []byte) journal.Result {
	t := request.target
	ctx, cancel := s.outliving(parent)
	defer cancel()
	if t.timeout > 0 {
		ctx, cancel = context.WithTimeout(ctx, t.timeout)
		defer cancel()
	}
	status, header, reply, err := s.exchange(ctx, t, body)
	switch {
	case err == nil:
	case parent.Err() != nil:
		return journal.Result{Err: parent.Err()}
	case ctx.Err() != nil:
		// The context's error is not wrapped: a time-out is an ordinary failure.
		return journal.Result{Err: &failure{message: fmt.Sprintf("no reply within %s", t.timeout), retry: true, wait: -1}}
	default:
		return journal.Result{Err: t.broken(err)}
	}
	t.answered.Store(true)
	if len(reply) > maxReply {
		return journal.Result{Err: &simulate.Unknown{
			Cause:  fmt.Sprintf("the reply of %q is over %d MiB", t.name, maxReply>>20),
			Remedy: "check its URL, or give it a max_tokens",
		}}
	}
	// With needless escapes undone, an echoed key has one spelling.
	if plain := jsontext.Value(reply).Clone(); plain.Format(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) == nil {
		reply = plain
	}
	if status/100 != 2 {
		return journal.Result{Err: t.refused(status, header, reply)}
	}
	return request.parse([]byte(t.secrets.mask(string(reply), minSecret)))
}

func (s *Session) exchange(ctx context.Context, t *target, body []byte) (int, http.Header, []byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.url.String(), bytes.NewReader(body))
	if err != nil {
		return 0, nil, nil, err
	}
	request.Header = t.header.Clone()
	if t.signer != nil {
		if err := t.signer.sign(request, body, time.Now()); err != nil {
			return 0, nil, nil, err
		}
	}
	response, err := s.client.Do(request)
	if err != nil {
		return 0, nil, nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	return response.StatusCode, response.Header, reply, err
}

// broken describes a request that got no whole reply.
func (t *target) broken(err error) *failure {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		// The wrapper quotes the URL, which may hold a key.
		err = wrapped.Err
	}
	failed := &failure{message: t.quote(err.Error()), retry: true, wait: -1}
	network, _ := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	if untrusted || notTLS || errors.Is(err, http.ErrSchemeMismatch) {
		failed.unreached, failed.free, failed.retry = true, true, false
	} else if network != nil && (network.Op == "dial" || network.Op == "proxyconnect") {
		failed.unreached, failed.free = true, true
	}
	return failed
}

// unreachable is the verdict on a server that this machine cannot reach, though
// Flink's may. One that has never answered is not tried again.
func (t *target) unreachable(failed *failure) error {
	unknown := &simulate.Unknown{
		Cause:  fmt.Sprintf("%q cannot be reached at %s: %s", t.name, t.url.Host, failed.message),
		Remedy: fmt.Sprintf("start the server, or set endpoints.%s.url in %s", t.name, config.FileName),
	}
	if !t.answered.Load() {
		t.fault.Store(unknown)
	}
	return unknown
}

// retryAfter returns the wait that a server asks for, or -1.
func retryAfter(header http.Header) time.Duration {
	for _, hint := range []struct {
		name string
		unit time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if value, err := strconv.ParseFloat(header.Get(hint.name), 64); err == nil && value >= 0 {
			return time.Duration(min(value*float64(hint.unit), float64(2*maxWait)))
		}
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(0, time.Until(date))
	}
	return -1
}

func sleep(ctx context.Context, wait time.Duration) error {
	timer := time.NewTimer(wait)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}

func encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return out.Bytes(), err
}

func (t *target) unencodable(err error) error {
	return &simulate.Unknown{
		Cause:  fmt.Sprintf("the request to %q cannot be written as JSON: %v", t.name, err),
		Remedy: "check its parameters and the tool calls in the transcript",
	}
}
