// Package session turns plain options into ready simulators, which share one
// set of fakes, one price list, and one journal and spending cap.
package session

import (
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"routerctl/internal/check"
	"routerctl/internal/config"
	"routerctl/internal/executor"
	"routerctl/internal/journal"
	"routerctl/internal/live"
	"routerctl/internal/price"
	"routerctl/internal/suggest"
	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/simulate/fake"
)

// Options is what the command line says about routing.
type Options struct {
	// Router names the router, where a job has several.
	Router string
	// Grader names a model that is called although no router does so.
	Grader string
	// Replies, Failures and Set are as typed: MODEL=TEXT, MODEL[=SHARE] and OPTION=VALUE.
	Replies, Failures, Set []string
	// Prices names a price file, in place of routerctl.yaml's.
	Prices string
	// Jobs is how many requests are routed at once, or 0 for the default.
	Jobs int
	Live LiveOptions

	Classes check.ClassPaths
	// Registered names further classes that the job has.
	Registered []string
	// Exec lets the user's classes run. Env names further variables that they inherit.
	Exec bool
	Env  []string
}

// Listener hears what the user should be told while a session works.
type Listener interface {
	// Notice may be called from several goroutines.
	Notice(text string)
	// Forecast says what a live run will spend, but for some unknown requests.
	Forecast(forecast live.Forecast, unknown int)
	Embedded(sum live.Embedded)
}

// maxJobs is far above what cores or a provider's rate limit can use.
const maxJobs = 1024

// Session makes simulators. What it does for one plan has no bearing on the next.
type Session struct {
	// Prices is nil if there are none.
	Prices *price.Table

	options  Options
	files    *workspace.Workspace
	conf     *config.Config
	listener Listener
	// set holds the job options of the command line, and settings those laid over routerctl.yaml's.
	set, settings map[string]string
	scripts       map[string]fake.Script
	classes       check.ClassPaths
	// absentClasses are notices for the first router that needs a class.
	absentClasses []string
	journal       *journal.Journal
	live          *live.Session
	// executors holds the custom classes of each router that has a simulator.
	executors map[*plan.Router]*executor.Set
	// rehearsing marks a session that calls and starts nothing.
	rehearsing bool
}

// Open starts a session for some jobs. It does not check them: see Target.
func Open(files *workspace.Workspace, options Options, listener Listener, jobs ...*plan.Job) (*Session, error) {
	s := &Session{
		options:   options,
		files:     files,
		conf:      files.Config,
		listener:  listener,
		executors: map[*plan.Router]*executor.Set{},
	}
	s.classes, s.absentClasses = options.Classes.Resolve(s.conf)
	switch {
	case options.Jobs < 0 || options.Jobs > maxJobs:
		return nil, fmt.Errorf("--jobs takes a number from 1 to %d", maxJobs)
	case options.Jobs == 0 && s.calling():
		s.options.Jobs = max(4, runtime.GOMAXPROCS(0))
	case options.Jobs == 0:
		s.options.Jobs = runtime.GOMAXPROCS(0)
	}
	if err := s.readSettings(jobs); err != nil {
		return nil, err
	}
	var err error
	if s.Prices, err = files.Prices(options.Prices); err != nil {
		return nil, err
	}
	if err := s.openLive(); err != nil {
		return nil, err
	}
	if err := errors.Join(s.checkLiveNames(jobs), s.readScripts(jobs)); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close ends the session. Its error, a journal that could not be written, must reach the user.
func (s *Session) Close() error {
	s.closeExecutors()
	for _, sum := range s.live.Embedded() {
		s.listener.Embedded(sum)
	}
	err := s.live.Close()
	if s.journal != nil {
		err = errors.Join(err, s.journal.Close())
	}
	return err
}

func (s *Session) notice(format string, args ...any) {
	s.listener.Notice(fmt.Sprintf(format, args...))
}

// readSettings lays --set over routerctl.yaml.
func (s *Session) readSettings(jobs []*plan.Job) error {
	s.set = map[string]string{}
	for _, option := range s.options.Set {
		name, value, found := strings.Cut(option, "=")
		if !slices.Contains(plan.OptionNames(), name) {
			return fmt.Errorf("--set %s: routing has no such option; %s", name, suggest.Hint(name, plan.OptionNames()))
		}
		if !found {
			return fmt.Errorf("--set %s: write %[1]s=VALUE", name)
		}
		s.set[name] = value
	}
	s.settings = overlay(s.conf.Options, s.set)

	_, hasPolicy := s.settings[plan.OptionFailurePolicy]
	if !hasPolicy || len(jobs) == 0 {
		return nil
	}
	if profile := check.Profiles(s.conf, jobs[0], s.settings)[0]; !profile.FailurePolicy {
		s.notice("Flink %s ignores %s", profile.Name, plan.OptionFailurePolicy)
	}
	return nil
}

// overlay joins maps, of which a later one wins.
func overlay[V any](layers ...map[string]V) map[string]V {
	all := map[string]V{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}
