package cmd

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/term"

	"routerctl/internal/live"
	"routerctl/internal/render"
)

// answerWriter is standard output. Whatever a command does with the error of a write,
// a closed pipe leaves the exit code to the answer, and any other failure makes it 2.
type answerWriter struct {
	io.Writer
	// readerGone says that the pipe was closed, and fault why another write failed.
	readerGone bool
	fault      error
}

func (w *answerWriter) Write(data []byte) (int, error) {
	if !w.readerGone && w.fault == nil {
		_, err := w.Writer.Write(data)
		w.readerGone = isClosedPipe(err)
		if !w.readerGone {
			w.fault = err
		}
	}
	if w.fault != nil {
		return 0, w.fault
	}
	return len(data), nil
}

// noticeWriter is standard error, which a command shares with the goroutines
// that it starts. What one of them writes after the command has ended is dropped.
type noticeWriter struct {
	mutex sync.Mutex
	out   io.Writer
}

func (w *noticeWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.out.Write(data)
}

func (w *noticeWriter) end() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.out = io.Discard
}

func isClosedPipe(err error) bool {
	// Windows has an error of its own for a pipe whose reader has gone.
	const pipeIsClosing = syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && errors.Is(err, pipeIsClosing)
}

// print writes a result to standard output.
func (a *app) print(write func(render.Terminal) error) error {
	a.progress.Erase()
	out := a.stdout
	buffer := bufio.NewWriter(out.Writer)
	out.Writer = buffer
	return cmp.Or(write(out), buffer.Flush())
}

// notice tells the user something that is not a result.
func (a *app) notice(format string, args ...any) { a.Notice(fmt.Sprintf(format, args...)) }

// Notice, Forecast and Embedded make the app a session.Listener.
func (a *app) Notice(text string) {
	a.noticing.Lock()
	defer a.noticing.Unlock()
	a.progress.Erase()
	a.stderr.Message(text)
}

func (a *app) Forecast(forecast live.Forecast, unknown int) {
	render.Forecast(a.stderr, forecast, unknown)
}
func (a *app) Embedded(sum live.Embedded) { render.Embedded(a.stderr, sum) }

func terminal(file *os.File) render.Terminal {
	const defaultWidth = 110
	t := render.Terminal{Writer: file, Width: defaultWidth}
	if fd := int(file.Fd()); term.IsTerminal(fd) {
		t.Color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
		if width, _, err := term.GetSize(fd); err == nil && width > 0 {
			t.Width = width
		}
	}
	return t
}
