package cmd

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"routerctl/internal/format"
	"routerctl/internal/render"
	"routerctl/internal/secret"
	"routerctl/internal/workspace"
	"routerctl/plan"
)

func init() { commands = append(commands, newFmt) }

type fmtFlags struct{ check, diff bool }

func newFmt(a *app) *cobra.Command {
	var flags fmtFlags
	command := &cobra.Command{
		Use:   "fmt [PATH...]",
		Short: "Lay out plans in one style",
		Long: `Fmt rewrites YAML and JSON plans with even indentation and spacing, and lists the files that
changed. It changes white space only: comments, rule order, repeated keys, anchors and
quoting stay as written. A file whose meaning would change is left as it is.

A PATH is a file, a folder, or - to format standard input onto standard output. Without a
PATH it formats the plans and jobs of routerctl.yaml, or else the working folder.`,
		Example: `  routerctl fmt --check fixtures/
  routerctl fmt --diff fixtures/`,
		RunE: func(command *cobra.Command, paths []string) error {
			return a.formatAll(command.Context(), paths, flags)
		},
	}
	command.Flags().BoolVar(&flags.check, "check", false, "write nothing, and exit 1 if a file would change")
	command.Flags().BoolVar(&flags.diff, "diff", false, "write nothing, and show the changes with credentials masked")
	return command
}

func (a *app) formatAll(ctx context.Context, paths []string, flags fmtFlags) error {
	files, err := a.workspace()
	if err != nil {
		return err
	}
	listed, err := files.Files(paths)
	if err != nil {
		return err
	}
	var failures []error
	plans, anyChanged := 0, false
	for _, file := range files.Distinct(listed) {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		source, err := files.Peek(file)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		switch parsed := plan.Parse(source).Files[0]; {
		case file.Found && !parsed.IsPlan():
		case parsed.Err == nil && !parsed.IsPlan():
			a.notice("%s is not a Flink Agents plan, and is left as it is", source.Name)
		default:
			changed, err := a.formatFile(source, parsed, flags, files.Confine(file))
			plans++
			anyChanged = anyChanged || changed
			failures = append(failures, err)
		}
	}
	switch err := errors.Join(failures...); {
	case err != nil:
		return err
	case plans == 0:
		return errors.New("no plan found: name a plan, or a folder that holds one")
	case anyChanged && flags.check:
		a.notice("not formatted: run routerctl fmt")
		return errNo
	}
	return nil
}

// formatFile lays out a file. If withheld is set, it may only say whether the file would change.
func (a *app) formatFile(
	source plan.Source, file *plan.File, flags fmtFlags, withheld error,
) (changed bool, err error) {
	hidden, mask := secret.HideAndMask(file)
	formatted, err := format.File(file)
	if err != nil {
		return false, cmp.Or(withheld, errors.New(mask(err.Error())))
	}
	changed = formatted != string(source.Data)
	switch write := !flags.check && !flags.diff; {
	case write && source.Name == workspace.StdinName:
		_, err = io.WriteString(a.stdout, formatted)
	case !changed:
	case withheld != nil && (write || flags.diff):
		err = withheld
	case flags.diff:
		render.Patch(a.stdout, source.Name, hidden, secret.HideInSource(formatted), mask)
	case write:
		if err = format.Replace(source.Name, formatted); err != nil {
			break
		}
		fallthrough
	default:
		render.Lines(a.stdout, source.Name)
	}
	return changed, err
}
