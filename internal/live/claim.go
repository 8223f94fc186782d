package live

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"routerctl/internal/journal"
)

// windUpTime is how long a request in flight may go on after an interrupt. It
// leaves the command time to store the reply before the process is ended.
const windUpTime = 2500 * time.Millisecond

// claim waits until no run on the journal is making one of these calls, and keeps
// the others from them until release is called. Who waited then finds them stored.
func (s *Session) claim(ctx context.Context, keys ...journal.Key) (release func(), err error) {
	if s.options.Journal == nil {
		return func() {}, nil
	}
	releaseHere, err := s.claimInProcess(ctx, keys)
	if err != nil {
		return nil, err
	}
	releaseElsewhere, err := s.options.Journal.Claim(ctx, keys...)
	switch {
	case err == nil:
		return func() { releaseElsewhere(); releaseHere() }, nil
	case errors.Is(err, fs.ErrPermission):
		s.cannotClaim.Do(func() {
			s.options.Notice("the journal's directory cannot be written to, " +
				"so a run at the same time may pay for the same calls")
		})
		return releaseHere, nil
	}
	releaseHere()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	s.journalFailed(err)
	return nil, journalFault(err)
}

func (s *Session) claimInProcess(ctx context.Context, keys []journal.Key) (func(), error) {
	for {
		s.mu.Lock()
		i := slices.IndexFunc(keys, func(key journal.Key) bool { return s.inFlight[key] != nil })
		if i < 0 {
			break
		}
		other := s.inFlight[keys[i]]
		s.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	defer s.mu.Unlock()
	done := make(chan struct{})
	for _, key := range keys {
		s.inFlight[key] = done
	}
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, key := range keys {
			delete(s.inFlight, key)
		}
		close(done)
	}, nil
}

// outliving returns the context for a request that is about to be paid for. If
// a journal can keep the reply, that context ends a little after its parent.
func (s *Session) outliving(parent context.Context) (context.Context, context.CancelFunc) {
	if s.options.Journal == nil {
		return context.WithCancel(parent)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() {
		s.windingUp.Do(func() { s.options.Notice("waiting briefly to store the calls in flight") })
		_ = sleep(ctx, s.options.windUpTime)
		cancel()
	})
	return ctx, func() { stop(); cancel() }
}

// awaitCalls returns when the calls now in flight are stored or given up.
func (s *Session) awaitCalls() {
	s.mu.Lock()
	var calls []chan struct{}
	for _, done := range s.inFlight {
		calls = append(calls, done)
	}
	s.mu.Unlock()
	for _, done := range calls {
		<-done
	}
}
