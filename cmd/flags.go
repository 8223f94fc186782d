package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"routerctl/internal/suggest"
	"routerctl/internal/workspace"
	"routerctl/simulate/fake"
)

// choiceFlag adds a flag that takes one of a few words, and completes them.
// The default is what target already holds.
func choiceFlag(command *cobra.Command, flags *pflag.FlagSet, target *string, name, usage string, choices ...string) {
	flags.Var(&choice{target, choices}, name, fmt.Sprintf("%s (%s)", usage, strings.Join(choices, ", ")))
	_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
}

type choice struct {
	value   *string
	choices []string
}

func (c *choice) String() string { return *c.value }
func (c *choice) Type() string   { return "NAME" }

func (c *choice) Set(value string) error {
	value = strings.ToLower(value)
	if !slices.Contains(c.choices, value) {
		return errors.New(suggest.Hint(value, c.choices))
	}
	*c.value = value
	return nil
}

// optionalValueHint explains a missing file that was meant as the value of a flag which needs none.
func optionalValueHint(args []string, err error) string {
	missing, ok := errors.AsType[*fs.PathError](err)
	for i := 1; ok && i < len(args); i++ {
		if flag := args[i-1]; args[i] == missing.Path && (flag == "--live" || flag == "--sticky") {
			return fmt.Sprintf("\nif that is the flag's value, write %s=%s", flag, args[i])
		}
	}
	return ""
}

// shareFlag adds a flag that takes 0.05 or 5%, and leaves target nil when it is not given.
func shareFlag(command *cobra.Command, target **float64, name, usage string) {
	command.Flags().Func(name, usage, func(text string) error {
		var share fake.Share
		err := share.UnmarshalText([]byte(text))
		*target = new(float64(share))
		return err
	})
}

// readsStdinOnce refuses inputs of which more than one is standard input.
func readsStdinOnce(inputs ...[]string) error {
	all := slices.Concat(inputs...)
	if first := slices.Index(all, workspace.Stdin); first >= 0 && slices.Contains(all[first+1:], workspace.Stdin) {
		return errors.New("standard input (-) can be read only once")
	}
	return nil
}
