package cmd

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/internal/session"
	"routerctl/internal/suite"
	"routerctl/plan"
)

const defaultMaxCases = 500

// suiteFlags are those of simulate --format suite.
type suiteFlags struct{ suite.PickOptions }

func (f *suiteFlags) add(command *cobra.Command) {
	flags := command.Flags()
	const usage = "the requests that --format suite takes; by default the wrong ones, if there are any"
	choiceFlag(command, flags, &f.Cases, "cases", usage, suite.WrongCases, suite.AllCases)
	flags.IntVar(&f.MaxCases, "max-cases", defaultMaxCases, "write at most `N` cases, spread over the models")
	flags.BoolVar(&f.KnownFailures, "known-failures", false, "mark the wrong cases as known failures, so that the suite passes today")
}

func (f *suiteFlags) checkUnused() error {
	if f.PickOptions != (suite.PickOptions{MaxCases: defaultMaxCases}) {
		return errors.New("--cases, --max-cases and --known-failures need --format suite")
	}
	return nil
}

// pickFrom has a run's decisions picked, and returns what then writes the suite.
func (f *suiteFlags) pickFrom(a *app, run *session.Run, job *plan.Job, planName string) (func() error, error) {
	f.Marked = run.Scoring.Any()
	switch {
	case f.MaxCases < 1:
		return nil, errors.New("--max-cases is 1 or more")
	case run.Reading.Shards > 1:
		return nil, errors.New("--format suite picks from all of the traffic, so it does not go with --shard")
	case run.Restore != nil || run.StickySize > 0:
		return nil, errors.New("test routes each case afresh, so --format suite does not go with --restore or --sticky")
	case !f.Marked && (f.Cases == suite.WrongCases || f.KnownFailures):
		return nil, errors.New("to tell which requests are wrong, add --label, --score or --scores")
	}
	router := run.Targets[0].Router
	picker := suite.NewPicker(router, f.PickOptions)
	run.WholeRequests, run.Each = true, picker.Add
	draft := suite.Draft{Plan: planFromSuite(planName)}
	if len(job.Routers()) > 1 {
		draft.Router = router.Path()
	}
	return func() error {
		text, notes, err := picker.Write(draft)
		for _, note := range notes {
			a.notice("%s", note)
		}
		if err != nil {
			return err
		}
		return a.print(func(out render.Terminal) error {
			_, err := io.WriteString(out, text)
			return err
		})
	}, nil
}

// planFromSuite returns a plan's path from the suite that standard output goes to, where the
// system tells which that is, and otherwise as it was typed. It is empty for a plan that is not on the disk.
func planFromSuite(name string) string {
	if _, err := os.Stat(name); err != nil || session.IsPipe(name) {
		return ""
	}
	output, _ := filepath.EvalSymlinks("/dev/stdout")
	absolute, _ := filepath.Abs(name)
	folder, _ := filepath.EvalSymlinks(filepath.Dir(absolute))
	relative, err := filepath.Rel(filepath.Dir(output), filepath.Join(folder, filepath.Base(absolute)))
	if err == nil && suite.IsSuite(output) {
		name = relative
	}
	return filepath.ToSlash(name)
}
