package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"routerctl/simulate"
)

const (
	defaultTimeout = 30 * time.Second
	// maxLosses is how many requests in a row may lose their process before the
	// class is given up. A class that always hangs must not cost a timeout per request.
	maxLosses = 3
)

// child is a class that runs in another process, which starts at the first
// request and again after it was lost. It takes one request at a time.
type child struct {
	kind, class string
	args        any
	program     program
	timeout     time.Duration
	env         []string
	log         func(line string)

	mu      sync.Mutex
	process *process
	// scratch is the folder of the latest run.
	scratch string
	losses  int
	// givenUp is the answer to all further requests.
	givenUp *simulate.Unknown
}

func (c *child) Route(ctx context.Context, routing *simulate.RoutingContext) (simulate.Decision, error) {
	answer, err := c.ask(ctx, request{Type: "route", Context: routingOnWire(routing)})
	if err != nil {
		return simulate.Decision{}, err
	}
	if answer.Decision == nil {
		return simulate.Decision{}, c.breach(errors.New(`answered without "decision", "error" or "unknown"`))
	}
	return *answer.Decision, nil
}

func (c *child) Evaluate(ctx context.Context, quality *simulate.QualityContext) (simulate.Verdict, error) {
	answer, err := c.ask(ctx, request{Type: "evaluate", Context: qualityOnWire(quality)})
	if err != nil {
		return simulate.Verdict{}, err
	}
	verdict := answer.Verdict
	if verdict == nil || verdict.Escalate == nil {
		return simulate.Verdict{}, c.breach(errors.New(`answered without a "verdict" that has "escalate"`))
	}
	return simulate.Verdict{Reject: *verdict.Escalate, Reason: verdict.Reason, Score: verdict.Score}, nil
}

func (c *child) ask(ctx context.Context, message request) (*reply, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.givenUp == nil && c.process == nil && ctx.Err() == nil {
		if err := c.start(ctx); err != nil && ctx.Err() == nil {
			c.givenUp = c.unknown(err, c.program.remedy)
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if c.givenUp != nil {
		return nil, c.givenUp
	}
	answer, err := c.process.exchange(ctx, message, c.timeout)
	if err != nil && !errors.Is(err, errMalformed) {
		c.process = nil
		return nil, cmp.Or(ctx.Err(), error(c.lost(err)))
	}
	switch c.losses = 0; {
	case err != nil:
		return nil, c.breach(err)
	case answer.Unknown != nil:
		return nil, c.unknown(fmt.Errorf("could not be run: %s", *answer.Unknown), "fix that, or "+c.program.remedy)
	case answer.Error != nil:
		return nil, errors.New(*answer.Error)
	}
	return answer, nil
}

func (c *child) start(ctx context.Context) error {
	scratch, err := os.MkdirTemp("", "routerctl-")
	if err != nil {
		return fmt.Errorf("could not be started: %w", err)
	}
	c.removeScratch()
	c.scratch = scratch
	command, err := c.program.command(scratch)
	var started *process
	if err == nil {
		command.Env = environment(c.env)
		started, err = startProcess(command, func(line string) { c.log(c.class + ": " + line) })
	}
	if err != nil {
		return fmt.Errorf("could not be started: %w", err)
	}
	hello := request{Type: "start", Protocol: protocolVersion, Kind: c.kind, Class: c.class, Args: c.args, Path: c.program.path}
	answer, err := started.exchange(ctx, hello, max(c.timeout, c.program.patience))
	switch {
	case err != nil:
	case answer.Unknown != nil || answer.Error != nil:
		err = fmt.Errorf("could not be loaded: %s", *cmp.Or(answer.Unknown, answer.Error))
	case answer.Protocol != protocolVersion:
		err = fmt.Errorf(`did not answer "start" with "protocol": %d, the version that this routerctl speaks`, protocolVersion)
	default:
		c.process = started
		return nil
	}
	started.stop()
	return err
}

// lost accounts for a process that is gone. Flink would wait for ever or
// restart the job, so the request has no outcome to report.
func (c *child) lost(err error) *simulate.Unknown {
	remedy := "make it answer or throw, and not exit"
	if errors.Is(err, errTimeout) {
		remedy = "fix it, or raise its timeout in routerctl.yaml"
	}
	if c.losses++; c.losses == maxLosses {
		c.givenUp = c.unknown(fmt.Errorf("was given up after %d requests in a row: it %w", maxLosses, err), remedy)
	}
	return c.unknown(err, remedy)
}

func (c *child) breach(err error) *simulate.Unknown {
	return c.unknown(err, "see the protocol in docs/reference/executors.md")
}

func (c *child) unknown(err error, remedy string) *simulate.Unknown {
	return &simulate.Unknown{Cause: fmt.Sprintf("%s %s %v", c.kind, c.class, err), Remedy: remedy}
}

func (c *child) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.process != nil {
		c.process.stop()
	}
	c.removeScratch()
	c.process, c.givenUp = nil, c.unknown(errors.New("was already stopped"), "")
}

func (c *child) removeScratch() {
	if c.scratch != "" {
		_ = os.RemoveAll(c.scratch)
	}
}
