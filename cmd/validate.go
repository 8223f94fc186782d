package cmd

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"routerctl/internal/check"
	"routerctl/internal/render"
	"routerctl/internal/workspace"
	"routerctl/validate"
)

func init() { commands = append(commands, newValidate) }

type validateFlags struct {
	format           string
	strict, together bool
	ignored          []string
	classes          check.ClassPaths
	options          validate.Options
}

func newValidate(a *app) *cobra.Command {
	flags := validateFlags{format: "text"}
	command := &cobra.Command{
		Use:   "validate [PATH...]",
		Short: "Check that plans will deploy, and mean what they say",
		Long: `Validate reports every fault in the plans: an error for what Flink refuses, a warning for
what Flink accepts but nobody means, and a note for what could not be checked.

A PATH is a file, a folder, or - for standard input. In a folder, files that are not plans
are passed over. Without a PATH it checks the plans and jobs of routerctl.yaml, or else the
working folder. The comment "# routerctl:ignore CODE" silences one finding.`,
		Example: `  routerctl validate fixtures/helpdesk.yaml
  routerctl validate --flink pr1042 --jdk 21 fixtures/helpdesk-judge.yaml
  routerctl validate --strict --format github fixtures`,
		RunE: func(command *cobra.Command, paths []string) error {
			return flags.run(command.Context(), a, paths)
		},
	}
	choiceFlag(command, command.Flags(), &flags.format, "format",
		"the output", "text", "json", "github", "sarif", "junit", "markdown")
	command.Flags().BoolVar(&flags.strict, "strict", false, "exit 1 on warnings too")
	command.Flags().BoolVar(&flags.together, "together", false,
		"load the files as one job, with shared resources in one scope")
	command.Flags().StringSliceVar(&flags.ignored, "ignore", nil,
		"turn off the check with this `CODE` (repeatable); routerctl checks lists them")
	addClassFlags(command, &flags.options.Executors, &flags.classes)
	return command
}

func (f *validateFlags) run(ctx context.Context, a *app, paths []string) error {
	files, err := a.workspace()
	if err != nil {
		return err
	}
	jobs, err := f.jobs(files, paths)
	if err != nil {
		return err
	}
	files.NoteUnusedConfig(slices.Concat(jobs...))
	if f.options.Levels, err = ignoring(f.ignored); err != nil {
		return err
	}
	classes, absent, err := f.classes.Open(files)
	for _, notice := range absent {
		a.Notice(notice)
	}
	if err != nil {
		return err
	}
	defer classes.Close()
	f.options.Classes = classes
	f.options.ReadBeside = files.Beside
	checker, err := check.New(files.Config, f.options)
	if err != nil {
		return err
	}
	report, err := checker.All(ctx, files, jobs)
	if err != nil {
		return err
	}
	report.Strict = f.strict
	return f.finish(a, report)
}

func (f *validateFlags) jobs(files *workspace.Workspace, paths []string) ([][]workspace.File, error) {
	if !f.together {
		return files.Jobs(paths)
	}
	all, err := files.Files(paths)
	return [][]workspace.File{all}, err
}

func (f *validateFlags) finish(a *app, report check.Report) error {
	if len(report.Files) == 0 {
		return errors.New("no plan found: name a plan, or a folder that holds one")
	}
	err := a.print(func(out render.Terminal) error {
		switch f.format {
		case "json":
			return render.ValidationJSON(out, report)
		case "sarif":
			return render.ValidationSARIF(out, report)
		case "junit":
			return render.ValidationJUnit(out, report)
		case "markdown":
			return render.ValidationMarkdown(out, report)
		case "github":
			render.ValidationGitHub(out, report)
		default:
			render.ValidationText(out, report)
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !report.HasPlan():
		return errors.New("no plan found")
	case slices.ContainsFunc(report.Diagnostics, report.Fails):
		return errNo
	}
	return nil
}
