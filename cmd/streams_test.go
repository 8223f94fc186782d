package cmd

import (
	"fmt"
	"io"
	"slices"
	"syscall"
	"testing"

	"routerctl/internal/render"
)

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

// formatsOf returns the values of a command's --format, or one "" if it has none.
func formatsOf(t *testing.T, name string) []string {
	t.Helper()
	command, _, err := (&app{}).rootCommand().Find([]string{name})
	if err != nil || command.Flags().Lookup("format") == nil {
		return []string{""}
	}
	return command.Flags().Lookup("format").Value.(*choice).choices
}

func TestAClosedPipeKeepsTheAnswerAndAFullDiskDoesNot(t *testing.T) {
	helpdesk, edited := fixture("helpdesk.yaml"), fixture("helpdesk-edited.yaml")
	traffic, long := fixture("conversations.jsonl"), generatedTraffic(t, 1)
	suite := scratchFile(t, "a.test.yaml", fmt.Sprintf("{plan: %q, cases: [{text: hi, expect: pro}]}", helpdesk))
	invalid := scratchFile(t, "plan.yaml", "{candidates:   [a], default_model: b, strategy_type: rule_based}")
	run := scratchFile(t, "run.jsonl", succeed(t, "simulate", helpdesk, traffic, "--format", "jsonl"))
	for _, tc := range []struct {
		args []string
		want int
	}{
		{[]string{"validate", helpdesk}, exitDone},
		{[]string{"validate", invalid}, exitNo},
		{[]string{"simulate", helpdesk, long}, exitDone},
		{[]string{"simulate", helpdesk, long, "--max-abstain", "100%"}, exitDone},
		{[]string{"simulate", helpdesk, long, "--max-abstain", "0"}, exitNo},
		{[]string{"simulate", helpdesk, long, "--strict"}, exitNo},
		{[]string{"report", run}, exitDone},
		{[]string{"report", run, "--max-abstain", "0"}, exitNo},
		{[]string{"diff", helpdesk, edited}, exitDone},
		{[]string{"diff", helpdesk, edited, "--exit-code"}, exitNo},
		{[]string{"diff", helpdesk, edited, "--transcripts", traffic, "--max-changed", "0"}, exitNo},
		{[]string{"test", suite}, exitNo},
		{[]string{"explain", helpdesk, "hi"}, exitDone},
		{[]string{"fmt", "--check", invalid}, exitNo},
		{[]string{"fmt", "--check", "--diff", invalid}, exitNo},
		{[]string{"convert", helpdesk, "--to", "json"}, exitDone},
		{[]string{"loader"}, exitDone},
		{[]string{"checks"}, exitDone},
		{[]string{"schema"}, exitDone},
		{[]string{"completion", "bash"}, exitDone},
		{[]string{"version"}, exitDone},
		{[]string{"--help"}, exitDone},
	} {
		for _, format := range formatsOf(t, tc.args[0]) {
			args := slices.Clone(tc.args)
			if format != "" {
				args = append(args, "--format", format)
			}
			for fault, want := range map[error]int{syscall.EPIPE: tc.want, syscall.ENOSPC: exitCouldNot} {
				a := &app{stdout: render.Terminal{Writer: failingWriter{fault}}, stderr: render.Terminal{Writer: io.Discard}}
				if code := a.run(t.Context(), args); code != want {
					t.Errorf("%v with %v: exit code %d, want %d", args, fault, code, want)
				}
			}
		}
	}
}
