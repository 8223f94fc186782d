package executor

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"routerctl/internal/subprocess"
)

const (
	// maxLine bounds a reply. Decisions with much metadata have some kilobytes.
	maxLine = 16 << 20
	// maxLogLine is where a long line of a program's own output is broken.
	maxLogLine = 4096
	// grace is how long a program may take to leave once its input ends, and
	// how long its last words are waited for.
	grace = time.Second
)

// process is one run of a program, with everything that it starts.
type process struct {
	stdin, stdout, stderr *os.File
	lines                 *bufio.Scanner
	group                 *subprocess.Group
	log                   func(line string)
	// exited closes when the program has ended, with status set; drained when its standard error has too.
	exited, drained chan struct{}
	status          string
	// lastWords is the last line on standard error, to be read once drained.
	lastWords string
	killOnce  sync.Once
	lastID    int
}

func startProcess(command *exec.Cmd, log func(string)) (*process, error) {
	p := &process{log: log, exited: make(chan struct{}), drained: make(chan struct{})}
	// These pipes are not exec's, whose Wait would close them under a read, or wait for a grandchild.
	childIn, stdin, errIn := os.Pipe()
	stdout, childOut, errOut := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer closeAll(childIn, childOut, childErr)
	p.stdin, p.stdout, p.stderr = stdin, stdout, stderr
	command.Stdin, command.Stdout, command.Stderr = childIn, childOut, childErr
	err := errors.Join(errIn, errOut, errErr)
	if err == nil {
		p.group, err = subprocess.Start(command)
	}
	if err != nil {
		closeAll(stdin, stdout, stderr)
		return nil, err
	}
	p.lines = bufio.NewScanner(stdout)
	p.lines.Buffer(nil, maxLine)
	go p.forwardStderr()
	go func() {
		_ = command.Wait()
		p.status = command.ProcessState.String()
		close(p.exited)
		p.kill()
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func (p *process) forwardStderr() {
	defer close(p.drained)
	reader := bufio.NewReaderSize(p.stderr, maxLogLine)
	for {
		line, _, err := reader.ReadLine()
		if err != nil {
			return
		}
		if text := string(line); strings.TrimSpace(text) != "" {
			p.lastWords = text
			p.log(text)
		}
	}
}

// kill ends the group. A process that left the group may still hold the pipes, so they get a deadline.
func (p *process) kill() {
	p.killOnce.Do(func() {
		p.group.Kill()
		for _, pipe := range []*os.File{p.stdin, p.stdout, p.stderr} {
			_ = pipe.SetDeadline(time.Now().Add(grace))
		}
	})
}

// stop lets the program leave by itself, and then leaves nothing of it.
func (p *process) stop() {
	p.stdin.Close()
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	p.kill()
	<-p.exited
	<-p.drained
	closeAll(p.stdout, p.stderr)
}

// errMalformed marks a reply that cannot be used, from a program that can go on.
var errMalformed = errors.New("sent a malformed reply")

// errTimeout marks a program that was killed for its silence.
var errTimeout = errors.New("did not answer")

// exchange sends a request and waits for its reply. After any error but
// errMalformed the process has been stopped.
func (p *process) exchange(ctx context.Context, message request, timeout time.Duration) (*reply, error) {
	p.lastID++
	message.ID = p.lastID
	line, err := json.Marshal(message)
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("cannot be sent the request: %w", err)
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	disarm := context.AfterFunc(limited, p.kill)

	// A failed write shows as the end of the output.
	_, _ = p.stdin.Write(append(line, '\n'))
	answer, stray, err := p.await(message.ID)
	if disarm() && (answer != nil || errors.Is(err, errMalformed)) {
		return answer, err
	}
	silent := limited.Err() != nil
	p.stop()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case silent && stray:
		return nil, fmt.Errorf("%w within %v: what it wrote was not a JSON line with the request's id", errTimeout, timeout)
	case silent:
		return nil, fmt.Errorf("%w within %v", errTimeout, timeout)
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("wrote a line of more than %d MB", maxLine>>20)
	case p.lastWords != "":
		return nil, fmt.Errorf("ended (%s) without answering, after writing: %s", p.status, p.lastWords)
	}
	return nil, fmt.Errorf("ended (%s) without answering", p.status)
}

// await reads up to the reply with that id. Other lines are stray prints, and are logged.
func (p *process) await(id int) (answer *reply, stray bool, err error) {
	for p.lines.Scan() {
		line := bytes.TrimSpace(p.lines.Bytes())
		if len(line) == 0 {
			continue
		}
		var decoded reply
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		err := decoder.Decode(&decoded)
		var mismatch *json.UnmarshalTypeError
		switch {
		case decoded.ID != id:
			stray = true
			p.log(string(line[:min(len(line), maxLogLine)]))
		case errors.As(err, &mismatch):
			return nil, stray, fmt.Errorf("%w: %s cannot be a JSON %s", errMalformed, mismatch.Field, mismatch.Value)
		default:
			return &decoded, stray, nil
		}
	}
	return nil, stray, p.lines.Err()
}
