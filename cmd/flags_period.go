package cmd

import (
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"routerctl/internal/period"
	"routerctl/simulate/transcript"
)

func addPeriodFlags(command *cobra.Command, reading *transcript.Options) {
	now := time.Now()
	const sinceUsage = "read only requests from this `DATE` on: 2026-12-01, 2026-12-01T09:30+01:00, yesterday or 7d; in UTC by default"
	command.Flags().Func("since", sinceUsage, func(text string) error {
		span, err := period.Parse(text, now)
		reading.Since = span.Start
		return err
	})
	const untilUsage = "read only requests up to the end of this `DATE`, or before this time"
	command.Flags().Func("until", untilUsage, func(text string) error {
		span, err := period.Parse(text, now)
		reading.Until = span.End
		return err
	})
	for _, name := range []string{"since", "until"} {
		flag := command.Flags().Lookup(name)
		flag.Value = &asTyped{Value: flag.Value}
	}
}

// asTyped keeps a flag's text, for a command that repeats it.
type asTyped struct {
	pflag.Value
	text string
}

func (v *asTyped) String() string { return v.text }

func (v *asTyped) Set(text string) error {
	v.text = text
	return v.Value.Set(text)
}
