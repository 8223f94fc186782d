// Package cmd is the command line: flags in, one call, render.
package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"routerctl/internal/check"
	"routerctl/internal/render"
	"routerctl/internal/session"
	"routerctl/internal/workspace"
)

// The exit codes.
const (
	exitDone        = 0
	exitNo          = 1
	exitCouldNot    = 2
	exitInterrupted = 130
)

const windUpTime = 3 * time.Second

// errNo ends a command whose answer is no. The command has already said why.
var errNo = errors.New("the answer is no")

// errReaderGone ends a command whose output nobody reads any more, and whose answer cannot be no.
var errReaderGone = errors.New("standard output was closed")

// app is what every command shares: the streams and the global flags.
type app struct {
	stdin          io.Reader
	stdout, stderr render.Terminal
	// interactive says that standard error is a terminal, where progress can be drawn.
	interactive    bool
	stdoutOnScreen bool
	// answer is what stdout writes to.
	answer   answerWriter
	progress render.ProgressBar
	noticing sync.Mutex
	settings
	// files and session are opened by the commands that need them, and closed by run.
	files   *workspace.Workspace
	session *session.Session
}

// commands holds each command's constructor. A command's file adds its own.
var commands []func(*app) *cobra.Command

// Main runs the command line and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once, and so does the first if a command is too busy to wind up.
	context.AfterFunc(ctx, func() {
		stop()
		time.AfterFunc(windUpTime, func() { os.Exit(exitInterrupted) })
	})
	// With SIGPIPE caught, a closed pipe is a write error, and child processes are still cleaned up.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	a := &app{stdin: os.Stdin, stdout: terminal(os.Stdout), stderr: terminal(os.Stderr)}
	a.interactive = term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"
	a.stdoutOnScreen = term.IsTerminal(int(os.Stdout.Fd()))
	return a.run(ctx, os.Args[1:])
}

// run runs a command line. Every command ends here.
func (a *app) run(ctx context.Context, args []string) int {
	notices := &noticeWriter{out: a.stderr.Writer}
	defer notices.end()
	a.stderr.Writer = notices
	a.progress.Terminal = a.stderr
	a.answer.Writer = a.stdout.Writer
	a.stdout.Writer = &a.answer
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	a.progress.Erase()
	if refusal, refused := errors.AsType[*check.Refusal](err); refused {
		render.Diagnostics(a.stderr, refusal.Findings)
		a.Notice(refusal.Error())
		err = errNo
	}
	// A fault outranks an answer, be it yes or no.
	if fault := cmp.Or(a.close(), a.answer.fault); fault != nil && (err == nil || errors.Is(err, errNo)) {
		err = fault
	}
	switch {
	case err == nil, errors.Is(err, errReaderGone):
		return exitDone
	case errors.Is(err, errNo):
		return exitNo
	case errors.Is(err, context.Canceled):
		return exitInterrupted
	}
	a.Notice(err.Error() + optionalValueHint(args, err))
	return exitCouldNot
}

func (a *app) close() (err error) {
	if a.session != nil {
		err = a.session.Close()
	}
	if a.files != nil {
		a.files.Close()
	}
	return err
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "routerctl",
		Short: "Cut the model bill of an Apache Flink Agents job without hurting its answers",
		Long: `routerctl helps you cut the model bill of an Apache Flink Agents job without hurting its answers.
It finds the requests that a cheaper model can take, fits a router to them, and checks that router
before and after you deploy it. It routes as Flink does, and where it cannot know it says "unknown".

Flink Agents 0.4.0 is the only release with routing: give --flink 0.4, or put flink: 0.4 in
routerctl.yaml, as init does.

Exit codes: 0 done, 1 the answer is no, 2 routerctl could not do the job.`,
		Version:       describeBuild(debug.ReadBuildInfo()),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, args []string) error {
			return workspace.Confine(a.workspaceOptions(), typedPaths(command, args))
		},
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetUsageFunc(printUsage)
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w\nrun '%s --help' for usage", err, command.CommandPath())
	})
	a.addFlags(root)
	for _, newCommand := range commands {
		root.AddCommand(newCommand(a))
	}
	a.completeFlags(root)
	return root
}
