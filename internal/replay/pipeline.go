package replay

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"routerctl/internal/runfile"
)

// part is the outcome of a few records that follow one another.
type part struct {
	// sizes follows the request being routed.
	sizes sizes

	batch batch
	// sides has one entry for each of Options.Sides.
	sides []sidePart
	tally runfile.Tally
	err   error
	done  chan struct{}
}

// sidePart is one side's decisions. The other fields back their slices and
// pointers, so that a part's memory can be used again.
type sidePart struct {
	decisions []runfile.Decision
	calls     []runfile.Call
	always    []runfile.ModelCost
	baselines []runfile.Baseline
}

func (p *part) reset() {
	for i, side := range p.sides {
		p.sides[i] = sidePart{side.decisions[:0], side.calls[:0], side.always[:0], side.baselines[:0]}
	}
	*p = part{sides: p.sides, done: make(chan struct{})}
}

const (
	progressDelay = time.Second
	progressEvery = 200 * time.Millisecond
)

// inOrder has jobs workers take turns at the source and route what they took,
// and hands the parts to collect in input order. It closes the source.
func inOrder(ctx context.Context, source source, jobs int, route func(context.Context, *part) error, collect func(*part) error, tick func()) error {
	ctx, cancel := context.WithCancel(ctx)
	// The queue's size bounds how far the workers run ahead of a slow part.
	queue, spare := make(chan *part, 2*jobs+2), make(chan *part, 4*jobs)
	var turn sync.Mutex
	var workers sync.WaitGroup
	// A worker holds routing for reading while it routes. One that is stuck reading a pipe cannot be waited for.
	var routing sync.RWMutex
	defer func() {
		cancel()
		routing.Lock()
		defer routing.Unlock()
	}()

	exhausted := false
	take := func() *part {
		turn.Lock()
		defer turn.Unlock()
		if exhausted || ctx.Err() != nil {
			return nil
		}
		next, err := source.next()
		if exhausted = err != nil; errors.Is(err, io.EOF) {
			return nil
		}
		taken := new(part)
		select {
		case taken = <-spare:
		default:
		}
		taken.reset()
		taken.batch, taken.err = next, err
		select {
		case queue <- taken:
			return taken
		case <-ctx.Done():
			return nil
		}
	}
	for range jobs {
		workers.Go(func() {
			for taken := take(); taken != nil; taken = take() {
				if taken.err == nil {
					routing.RLock()
					taken.err = route(ctx, taken)
					routing.RUnlock()
				}
				close(taken.done)
			}
		})
	}
	go func() {
		workers.Wait()
		source.close()
		close(queue)
	}()
	return collectAll(ctx, queue, spare, collect, tick)
}

func collectAll(ctx context.Context, queue <-chan *part, spare chan<- *part, collect func(*part) error, tick func()) error {
	timer := time.NewTimer(progressDelay)
	defer timer.Stop()
	var waiting *part
	for {
		var done <-chan struct{}
		incoming := queue
		if waiting != nil {
			incoming, done = nil, waiting.done
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-timer.C:
			tick()
			timer.Reset(progressEvery)
		case waiting = <-incoming:
			if waiting == nil {
				return nil
			}
		case <-done:
			if waiting.err != nil {
				return waiting.err
			}
			if err := collect(waiting); err != nil {
				return err
			}
			select {
			case spare <- waiting:
			default:
			}
			waiting = nil
		}
	}
}
