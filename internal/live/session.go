// Package live calls real models: chat models, decision models and embeddings,
// under the user's caps and through a journal.
//
// A plan and routerctl.yaml may come from a pull request, so they only describe
// calls. What may be called, and with which key, comes from Options alone.
package live

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"routerctl/internal/config"
	"routerctl/internal/journal"
	"routerctl/internal/price"
	"routerctl/simulate"
)

// Options says what a Session may do. The zero value calls nothing.
type Options struct {
	// Live permits calls, to the Only models or, if there are none, to all.
	Live bool
	Only []string
	// Journal may be nil. The Session does not close it.
	Journal   *journal.Journal
	Grants    []Grant
	Endpoints map[string]config.Endpoint
	Prices    *price.Table
	// Jobs is the most calls in flight, and Rate the most requests a second, if it is not 0.
	Jobs int
	Rate float64
	// MaxCalls counts HTTP requests and MaxCost dollars. Nil is no cap.
	MaxCalls *int
	MaxCost  *float64
	// Getenv defaults to os.Getenv.
	Getenv func(name string) string
	// Notice, if set, tells the user of something that is no error.
	Notice func(text string)

	windUpTime time.Duration
	dial       func(ctx context.Context, network, address string) (net.Conn, error)
	sleep      func(ctx context.Context, wait time.Duration) error
}

// Session holds what the live calls of one command share. It is safe for concurrent use.
type Session struct {
	options Options
	client  *http.Client
	slots   chan struct{}
	limiter *rate.Limiter
	budget  budget
	// tally is set in a rehearsal, and takes the place of real calls.
	tally *tally
	// Each of these notices is given once.
	windingUp, cannotClaim sync.Once

	mu sync.Mutex
	// inFlight holds a channel for each call being made, closed when it ends.
	inFlight   map[journal.Key]chan struct{}
	journalErr error
	embedded   map[string]Embedded
}

// New returns a Session. It opens no socket.
func New(options Options) *Session {
	options.Jobs = max(1, options.Jobs)
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	if options.Notice == nil {
		options.Notice = func(string) {}
	}
	options.windUpTime = cmp.Or(options.windUpTime, windUpTime)
	if options.dial == nil {
		options.dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	if options.sleep == nil {
		options.sleep = sleep
	}
	s := &Session{
		options: options, client: newClient(options), slots: make(chan struct{}, options.Jobs),
		budget:   budget{maxCalls: options.MaxCalls, maxCost: options.MaxCost, bills: map[string]*bills{}},
		inFlight: map[journal.Key]chan struct{}{}, embedded: map[string]Embedded{},
	}
	if options.Rate > 0 {
		s.limiter = rate.NewLimiter(rate.Limit(options.Rate), 1)
	}
	return s
}

// Close waits for the calls in flight, drops idle connections, and reports a
// journal that failed during the run.
func (s *Session) Close() error {
	s.awaitCalls()
	s.client.CloseIdleConnections()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journalErr != nil {
		return fmt.Errorf("no more calls were made after the journal failed: %w", s.journalErr)
	}
	return nil
}

func (s *Session) isLive(name string) bool {
	return s.options.Live && (len(s.options.Only) == 0 || slices.Contains(s.options.Only, name))
}

// IsReal reports whether a model is live or, with none live, was so when the journal was written.
func (s *Session) IsReal(name string) bool {
	return s.isLive(name) || !s.options.Live && s.options.Journal != nil && s.options.Journal.WasLive(name)
}

// ready reports why a live model cannot be called, before any work is done. With a
// journal, which may hold every call, a missing key or permission waits for a miss.
func (s *Session) ready(t *target, err error) error {
	if err == nil && (s.options.Journal == nil || s.options.Journal.Empty()) {
		if fault := t.fault.Load(); fault != nil {
			err = fault
		}
	}
	if unknown, ok := errors.AsType[*simulate.Unknown](err); ok {
		return fmt.Errorf("%s\n  %s", unknown.Cause, unknown.Remedy)
	}
	return nil
}

// faultOf returns what stops a call now, if anything. Nothing is paid for that cannot be stored.
func (s *Session) faultOf(t *target) *simulate.Unknown {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journalErr != nil {
		return journalFault(s.journalErr)
	}
	return t.fault.Load()
}

func journalFault(err error) *simulate.Unknown {
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return &simulate.Unknown{Cause: "the journal failed: " + cause, Remedy: "fix that and run again; what it holds is kept"}
}

func (s *Session) journalFailed(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.journalErr == nil {
		s.journalErr = err
	}
}

// keyOf hashes all that a model is sent, and nothing about where or with which key.
func (t *target) keyOf(id string, body object) (journal.Key, error) {
	sent, err := encode(object{"protocol": t.protocol, "max_tokens": t.limit, "request": body})
	if err != nil {
		return journal.Key{}, t.unencodable(err)
	}
	hash := sha256.Sum256(sent)
	return journal.Key{ID: id, Hash: hex.EncodeToString(hash[:])}, nil
}

// find looks a call up in the journal. A journal that cannot be read gives an unknown result.
func (s *Session) find(key journal.Key, attempt int) (journal.Result, bool) {
	if s.options.Journal == nil {
		return journal.Result{}, false
	}
	result, found, err := s.options.Journal.Find(key, attempt)
	if err != nil {
		s.journalFailed(err)
		return journal.Result{Err: journalFault(err)}, true
	}
	return result, found
}

// entry returns the journal's line for a result.
func (s *Session) entry(t *target, key journal.Key, attempt int, result journal.Result) journal.Entry {
	return journal.Entry{Key: key, Attempt: attempt, Model: t.name, LiveModels: s.options.Only}.With(result)
}

func (s *Session) store(entries ...journal.Entry) {
	if s.options.Journal != nil {
		if err := s.options.Journal.Add(entries...); err != nil {
			s.journalFailed(err)
		}
	}
}

// call returns the stored result of an attempt, or else makes it and stores it.
func (s *Session) call(ctx context.Context, request *request, key journal.Key, attempt int) journal.Result {
	if stored, found := s.find(key, attempt); found {
		return stored
	}
	release, err := s.claim(ctx, key)
	if err != nil {
		return journal.Result{Err: err}
	}
	defer release()
	// Whoever held the claim before may have paid for the call.
	if stored, found := s.find(key, attempt); found {
		return stored
	}
	result := s.send(ctx, request)
	if failed, ok := errors.AsType[*failure](result.Err); result.Err == nil || ok && failed.lasting {
		s.store(s.entry(request.target, key, attempt, result))
	}
	return result
}

// missing is the verdict on a call that is neither stored nor permitted.
func (s *Session) missing(name string) *simulate.Unknown {
	unknown := &simulate.Unknown{Cause: fmt.Sprintf("the journal does not hold this call to %q", name)}
	unknown.Remedy = "run with --live and the same --journal to make the missing calls"
	if s.options.Live {
		unknown.Remedy = "add " + name + " to --live"
	}
	if s.options.Journal == nil {
		unknown.Cause = fmt.Sprintf("%q is not live", name)
		if !s.options.Live {
			unknown.Remedy = "call it with --live=" + name + ", or replay it with --journal"
		}
	}
	return unknown
}
