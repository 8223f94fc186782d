package replay

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// task is a batch on its way through the pipeline. Its result's memory is used again.
type task[Result any] struct {
	batch  batch
	result Result
	err    error
	done   chan struct{}
}

const (
	progressDelay = time.Second
	progressEvery = 200 * time.Millisecond
)

// inOrder has jobs workers take turns at the source and route what they took,
// and hands the results to collect in input order. It closes the source.
func inOrder[Result any](
	ctx context.Context, source source, jobs int,
	route func(context.Context, batch, *Result) error, collect func(batch, *Result) error, tick func(),
) error {
	ctx, cancel := context.WithCancel(ctx)
	// The queue's size bounds how far the workers run ahead of a slow batch.
	queue := make(chan *task[Result], 2*jobs+2)
	// There is room for every task: those queued, one being queued and one being collected.
	spare := make(chan *task[Result], cap(queue)+2)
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
	take := func() *task[Result] {
		turn.Lock()
		defer turn.Unlock()
		if exhausted || ctx.Err() != nil {
			return nil
		}
		next, err := source.next()
		if exhausted = err != nil; errors.Is(err, io.EOF) {
			return nil
		}
		taken := new(task[Result])
		select {
		case taken = <-spare:
		default:
		}
		taken.done = make(chan struct{})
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
					taken.err = route(ctx, taken.batch, &taken.result)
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

func collectAll[Result any](
	ctx context.Context, queue <-chan *task[Result], spare chan<- *task[Result],
	collect func(batch, *Result) error, tick func(),
) error {
	timer := time.NewTimer(progressDelay)
	defer timer.Stop()
	var waiting *task[Result]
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
			if err := collect(waiting.batch, &waiting.result); err != nil {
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
