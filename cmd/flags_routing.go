package cmd

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"routerctl/internal/check"
	"routerctl/internal/session"
	"routerctl/plan"
)

// routingFlags are the flags of every command that routes requests.
type routingFlags struct{ session.Options }

func (f *routingFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.Router, "router", "",
		"the router's `NAME`, or any unique end of agent/router, where there are several")
	flags.StringArrayVar(&f.Replies, "reply", nil, "script a fake's reply, as `MODEL=TEXT`")
	flags.StringArrayVar(&f.Failures, "fail", nil,
		"make a fake fail, as `MODEL[=SHARE]`: always, or on that share of its calls")
	flags.StringArrayVar(&f.Set, "set", nil,
		"set a Flink job option, as `OPTION=VALUE`: "+strings.Join(plan.OptionNames(), ", "))
	addPricesFlag(command, &f.Prices)
	flags.IntVar(&f.Jobs, "jobs", 0,
		"route `N` requests at once (default: one for each core, and at least 4 with --live)")
	addLiveFlags(command, &f.Live)

	flags.BoolVar(&f.Exec, "exec", false, "run custom executors and quality signals")
	flags.StringSliceVar(&f.Env, "exec-env", nil,
		"let what --exec runs inherit this environment `VARIABLE` (repeatable)")
	addClassFlags(command, &f.Registered, &f.Classes)
}

// open starts a session for some jobs, which ends with the command.
func (f *routingFlags) open(a *app, jobs ...*plan.Job) (*session.Session, error) {
	files, err := a.workspace()
	if err != nil {
		return nil, err
	}
	a.session, err = session.Open(files, f.Options, a, jobs...)
	return a.session, err
}

func addPricesFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "prices", "", "a price `FILE` in LiteLLM's format")
}

func addClassFlags(command *cobra.Command, registered *[]string, paths *check.ClassPaths) {
	flags := command.Flags()
	flags.StringSliceVar(registered, "executor", nil,
		"register a custom executor or signal by its `CLASS` name (repeatable)")
	flags.StringArrayVar(&paths.Java, "classpath", nil,
		"find Java classes on this `PATH` of jars, folders and 'dir/*' (repeatable)")
	flags.StringArrayVar(&paths.Python, "python-path", nil, "find Python modules on this `PATH` (repeatable)")
}

func addLiveFlags(command *cobra.Command, live *session.LiveOptions) {
	flags := command.Flags()
	flags.StringSliceVar(&live.Models, "live", nil, "``call real models: all of them, or the named ones")
	// The value of a bare --live is spelt so that help shows --live[=MODEL,...].
	flags.Lookup("live").NoOptDefVal = "MODEL," + session.AllModels
	flags.StringVar(&live.Journal, "journal", "",
		"the `FILE` that stores live results, and answers from them without --live")
	flags.StringSliceVar(&live.Hosts, "allow-host", nil,
		"let --live call this `HOST`, with the provider's key from the environment or, as HOST=VARIABLE, that one")
	flags.Func("rate", "make at most `N` live requests a second, or N/m a minute", func(text string) (err error) {
		live.Rate, err = parseRate(text)
		return err
	})
	const callsUsage = "make at most `N` live requests, retries included; the rest are unknown"
	flags.Func("max-calls", callsUsage, func(text string) error {
		calls, err := strconv.Atoi(text)
		if err != nil || calls < 0 {
			return errors.New("use a whole number, 0 or more")
		}
		live.MaxCalls = &calls
		return nil
	})
	flags.Func("max-cost", "spend at most these `DOLLARS`; the rest are unknown", func(text string) error {
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(text, "$"), 64)
		if err != nil || !(dollars >= 0) || math.IsInf(dollars, 0) {
			return errors.New("use dollars, such as 2.50")
		}
		live.MaxCost = &dollars
		return nil
	})
}

// parseRate reads N, N/s, N/m or N/h as requests a second.
func parseRate(text string) (float64, error) {
	number, unit, _ := strings.Cut(strings.ToLower(text), "/")
	units := map[string]time.Duration{
		"": time.Second, "s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute, "h": time.Hour, "hour": time.Hour,
	}
	requests, err := strconv.ParseFloat(number, 64)
	if err != nil || !(requests > 0) || math.IsInf(requests, 0) || units[unit] == 0 {
		return 0, errors.New("use a number above 0, such as 5 or 500/m")
	}
	return requests / units[unit].Seconds(), nil
}

// openPlans loads plans, and opens a session on them. The other inputs may not read standard input too.
func (f *routingFlags) openPlans(
	ctx context.Context, a *app, plans []string, otherInputs ...[]string,
) (*session.Session, []*plan.Job, error) {
	if err := readsStdinOnce(plans, slices.Concat(otherInputs...)); err != nil {
		return nil, nil, err
	}
	jobs, err := a.loadPlans(ctx, plans...)
	if err != nil {
		return nil, nil, err
	}
	s, err := f.open(a, jobs...)
	return s, jobs, err
}
