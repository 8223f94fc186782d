package session

import (
	"fmt"
	"slices"

	"routerctl/internal/classpath"
	"routerctl/internal/executor"
	"routerctl/internal/executor/builtin"
	"routerctl/internal/live"
	"routerctl/internal/replay"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/fake"
)

// sideOptions are what one simulator has apart from its session.
type sideOptions struct {
	// recordedBy is the router that wrote the logs, if that is known.
	recordedBy *plan.Router
	// scripts and settings are laid over the session's.
	scripts  map[string]fake.Script
	settings map[string]string
}

// side makes a router ready to route.
func (s *Session) side(target Target, own sideOptions) (*replay.Side, error) {
	router := target.Router
	fakes, err := s.fakes(router, own)
	if err != nil {
		return nil, err
	}
	models, err := s.models(target, fakes)
	if err != nil {
		return nil, err
	}
	classes, err := s.executorsOf(target)
	if err != nil {
		return nil, err
	}
	// Like Flink's own configuration file, routerctl.yaml gives way to what the job sets. Only --set does not.
	settings := overlay(s.conf.Options, router.Agent.Options, s.set, own.settings)
	simulator, err := simulate.New(router, simulate.Options{
		Profile:            target.Profile,
		JDK:                s.conf.JDK,
		Set:                settings,
		Model:              models,
		Decider:            models,
		Rounds:             fakes,
		OmitCandidateInput: !s.usesRealModels(),
		Executors:          classes.Executors,
		Signals:            classes.Signals,
	})
	if err != nil {
		return nil, err
	}
	return &replay.Side{
		Router:     router,
		Simulator:  simulator,
		Classifier: classes.Classifier,
		Flink:      target.Profile.Name,
		JDK:        s.conf.JDK,
		Caveats:    append(simulator.Caveats(s.usesRealModels()), s.live.Caveats(router)...),
	}, nil
}

func (s *Session) fakes(router *plan.Router, own sideOptions) (*fake.Models, error) {
	fakes, err := fake.New(router, overlay(s.scripts, own.scripts))
	if err == nil && own.recordedBy != nil {
		fakes.RecordedBy(own.recordedBy)
	}
	return fakes, err
}

// models returns what answers a router's calls, except for tool rounds: the
// fakes alone, unless something is live or journaled.
func (s *Session) models(target Target, fakes *fake.Models) (live.Fakes, error) {
	if !s.usesRealModels() {
		return fakes, nil
	}
	return s.live.ModelsUnder(target.Profile, target.Router, fakes)
}

// executorsOf finds a router's custom classes. Their programs start at the first request.
func (s *Session) executorsOf(target Target) (*executor.Set, error) {
	router := target.Router
	if set := s.executors[router]; set != nil {
		return set, nil
	}
	options := executor.Options{
		Config:     s.conf,
		Registered: slices.Concat(s.options.Registered, target.Registered),
		Exec:       s.options.Exec && !s.rehearsing,
		Env:        s.options.Env,
		Prices:     s.Prices,
		ReadBeside: s.files.Beside,
		Log:        s.listener.Notice,
		Embedder: func(model string) (builtin.Embed, error) {
			embedder, err := s.live.Embedder(router.Agent, model)
			if err != nil {
				return nil, err
			}
			return metered(embedder, model), nil
		},
	}
	if hasCustomClass(router) {
		var err error
		if options.Path, err = s.openClassPath(router.Language); err != nil {
			return nil, err
		}
		defer options.Path.Close()
	}
	set, err := executor.Open(router, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", router.Pos, err)
	}
	if s.options.Exec && s.rehearsing {
		standInForPrograms(set)
	}
	s.executors[router] = set
	return set, nil
}

func (s *Session) openClassPath(language plan.Language) (*classpath.Path, error) {
	for _, notice := range s.absentClasses {
		s.listener.Notice(notice)
	}
	s.absentClasses = nil
	if language == plan.Python {
		return classpath.Open(s.classes.Python)
	}
	return classpath.OpenJob(s.classes.Java)
}

// closeExecutors ends every program that was started.
func (s *Session) closeExecutors() {
	for _, set := range s.executors {
		set.Close()
	}
}
