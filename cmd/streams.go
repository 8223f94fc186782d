package cmd

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/term"

	"routerctl/internal/live"
	"routerctl/internal/render"
)

// print writes a result to standard output. A closed pipe is no error, so that the exit code still gives the answer.
func (a *app) print(write func(render.Terminal) error) error {
	a.progress.Erase()
	out := a.stdout
	buffer := bufio.NewWriter(out.Writer)
	out.Writer = buffer
	if err := cmp.Or(write(out), buffer.Flush()); !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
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
