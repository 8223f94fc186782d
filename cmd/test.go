package cmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/plan"
)

func init() { commands = append(commands, newTest) }

type testFlags struct {
	routing     routingFlags
	format      string
	minCoverage *float64
	allFailures bool
}

func newTest(a *app) *cobra.Command {
	f := testFlags{format: "text"}
	command := &cobra.Command{
		Use:   "test [PATH...]",
		Short: "Check that given requests go where they should",
		Long: `Test runs suites of requests with the route that each must take, and names the rules and candidates
that no case reached. In a folder, by default the working one, the suites are the files NAME.test.yaml.`,
		Example: `  routerctl test fixtures
  routerctl test fixtures/helpdesk.test.yaml --min-coverage 100% --format junit`,
		RunE: func(command *cobra.Command, paths []string) error { return f.run(command.Context(), a, paths) },
	}
	f.routing.add(command)
	choiceFlag(command, command.Flags(), &f.format, "format", "the output format", "text", "json", "junit", "github")
	shareFlag(command, &f.minCoverage, "min-coverage", "exit 1 if the cases reach less than this `SHARE` of a router's rules and candidates")
	command.Flags().BoolVar(&f.allFailures, "all-failures", false, "show every failure in full, however many there are")
	return command
}

func (f *testFlags) run(ctx context.Context, a *app, paths []string) error {
	files, err := a.workspace()
	if err != nil {
		return err
	}
	suites, err := files.Suites(paths)
	if err != nil {
		return err
	}
	var jobs []*plan.Job
	for _, tests := range suites {
		// A hint about a misspelt model would name those of the plan.
		if tests.Withheld == nil {
			jobs = append(jobs, tests.Job)
		}
	}
	s, err := f.routing.open(a, jobs...)
	if err != nil {
		return err
	}
	report, err := s.Test(ctx, suites)
	if err != nil {
		return err
	}
	err = a.print(func(out render.Terminal) error {
		switch f.format {
		case "json":
			return render.TestsJSON(out, report)
		case "junit":
			return render.TestsJUnit(out, report)
		case "github":
			render.TestsGitHub(out, report, f.allFailures)
		default:
			render.Tests(out, report, f.allFailures)
		}
		return nil
	})
	if err == nil && report.Failed > 0 {
		err = errNo
	}
	for _, coverage := range report.Coverage {
		if f.minCoverage != nil && coverage.Share() < *f.minCoverage {
			a.notice("--min-coverage: the cases reach %.4g%% of %s, below %.4g%%", 100*coverage.Share(), coverage.Router, 100**f.minCoverage)
			err = cmp.Or(err, errNo)
		}
	}
	return err
}
