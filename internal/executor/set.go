// Package executor runs a plan's custom executors and quality signals: the
// user's own, in a child process, or one of package builtin.
package executor

import (
	"cmp"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"sync"

	"routerctl/internal/classifier"
	"routerctl/internal/classpath"
	"routerctl/internal/config"
	"routerctl/internal/executor/builtin"
	"routerctl/internal/price"
	"routerctl/plan"
	"routerctl/simulate"
)

// Options says where classes are found, and what the user allows.
type Options struct {
	Config *config.Config
	// Registered names further classes that the job is known to have.
	Registered []string
	// Path is the classpath or the Python path, by the router's language. Only Open reads it.
	Path *classpath.Path
	// Exec allows programs to start. Env names further variables that they inherit.
	Exec bool
	Env  []string
	// Log receives each line that a program prints. It is called from several goroutines.
	Log        func(line string)
	ReadBeside classifier.ReadBeside
	// Embedder returns the client of an embedding model.
	Embedder func(model string) (builtin.Embed, error)
	Prices   *price.Table
}

// Set holds the classes of one router, as simulate.Options takes them. A class
// that is neither registered nor found is absent; one that may not run is nil.
type Set struct {
	Executors map[string]simulate.NewExecutor
	Signals   map[string]simulate.NewSignal
	// Ordered is true if some class may keep state, and so must see requests in input order.
	Ordered bool
	// Classifier is the model of a routerctl.Classifier, if it lies beside the plan.
	Classifier *classifier.Model

	options  Options
	router   *plan.Router
	children []*child
}

// Open finds the router's classes. It starts no program and calls no model: the first request does.
func Open(router *plan.Router, options Options) (*Set, error) {
	s := &Set{Executors: map[string]simulate.NewExecutor{}, Signals: map[string]simulate.NewSignal{}, options: options, router: router}
	if class := router.Strategy.ExecutorClass; class != "" {
		if err := s.addExecutor(class); err != nil {
			return nil, fmt.Errorf("executor %s: %w", class, err)
		}
	}
	for _, signal := range router.Escalation.Signals {
		if err := s.addSignal(signal); err != nil {
			return nil, fmt.Errorf("signal %s: %w", signal.Class, err)
		}
	}
	return s, nil
}

// Close ends every program that was started, and whatever those started.
func (s *Set) Close() {
	var closing sync.WaitGroup
	for _, c := range s.children {
		closing.Go(c.close)
	}
	closing.Wait()
}

func (s *Set) addExecutor(class string) error {
	entry := s.options.Config.Executors[class]
	// With --exec the real class is what the user asks for, where there is one.
	running, known, err := s.find(kindExecutor, class, s.router.Strategy.Args)
	var executor simulate.Executor
	switch {
	case err != nil:
		return err
	case class == classifier.Class:
		return s.addClassifier(running)
	case running != nil:
		executor = running
	case entry.StandIn != "" || slices.Contains(classpath.BuiltIns(), class):
		if executor, err = builtin.New(class, s.builtInOptions()); err != nil {
			return err
		}
	case known:
		s.Executors[class] = nil
		if s.options.Exec {
			s.Executors[class] = func(map[string]any) (simulate.Executor, error) { return nil, notFound(kindExecutor, class) }
		}
		return nil
	default:
		return nil
	}
	s.Executors[class] = func(map[string]any) (simulate.Executor, error) { return executor, nil }
	return nil
}

func (s *Set) builtInOptions() builtin.Options {
	return builtin.Options{
		Router:   s.router,
		Config:   s.options.Config,
		Prices:   s.options.Prices,
		Embedder: s.options.Embedder,
	}
}

func (s *Set) addSignal(signal plan.Signal) error {
	if signal.Class == "" {
		return nil
	}
	if s.options.Config.Executors[signal.Class].StandIn != "" {
		return fmt.Errorf("%s gives it a stand_in, which only an executor can have", s.options.Config.Path)
	}
	running, known, err := s.find(kindSignal, signal.Class, signal.Args)
	switch {
	case err != nil || !known:
		return err
	case running != nil:
		// One class may be declared twice, with different args.
		earlier, declared := s.Signals[signal.Class], signal.Args.Value()
		s.Signals[signal.Class] = func(args map[string]any) (simulate.Signal, error) {
			if earlier == nil || reflect.DeepEqual(declared, args) || len(args)+len(signal.Args.Entries()) == 0 {
				return running, nil
			}
			return earlier(args)
		}
	case s.options.Exec:
		s.Signals[signal.Class] = func(map[string]any) (simulate.Signal, error) { return nil, notFound(kindSignal, signal.Class) }
	default:
		s.Signals[signal.Class] = nil
	}
	return nil
}

// find reports whether the job is known to have a class, and returns its child if it can and may run.
func (s *Set) find(kind, class string, args *plan.Node) (running *child, known bool, err error) {
	conf := s.options.Config
	entry, known := conf.Executors[class]
	var runner program
	switch {
	case len(entry.Command) > 0:
		runner = ownProgram(entry.Command, filepath.Dir(conf.Path))
	case s.router.Language == plan.Python:
		found, err := s.options.Path.Python(class)
		if found == nil {
			return s.withoutSource(kind, class, args, known || slices.Contains(s.options.Registered, class), err)
		}
		runner = pythonHost(s.options.Path.Entries())
	default:
		found, err := s.options.Path.Java(class)
		if found == nil {
			return nil, known || slices.Contains(s.options.Registered, class), err
		}
		runner = javaHost(s.options.Path.Entries())
	}
	return s.newChild(kind, class, args, runner), true, nil
}

// withoutSource handles a Python class that is not on the given path. If it is
// registered, it may be installed in the interpreter's own environment.
func (s *Set) withoutSource(kind, class string, args *plan.Node, registered bool, err error) (*child, bool, error) {
	if err != nil || !registered || s.options.Config.Executors[class].StandIn != "" || slices.Contains(classpath.BuiltIns(), class) {
		return nil, registered, err
	}
	return s.newChild(kind, class, args, pythonHost(s.options.Path.Entries())), true, nil
}

// newChild returns nil unless programs may start.
func (s *Set) newChild(kind, class string, args *plan.Node, runner program) *child {
	if !s.options.Exec {
		return nil
	}
	if !args.Is(plan.Map) {
		args = &plan.Node{Kind: plan.Map}
	}
	entry := s.options.Config.Executors[class]
	// A signal is made anew for each check, so only an executor has state.
	s.Ordered = s.Ordered || kind == kindExecutor && !entry.Stateless
	c := &child{
		kind: kind, class: class, args: args, program: runner,
		timeout: cmp.Or(entry.Timeout, defaultTimeout), env: s.options.Env, log: s.options.Log,
	}
	s.children = append(s.children, c)
	return c
}

func notFound(kind, class string) error {
	return &simulate.Unknown{
		Cause:  fmt.Sprintf("the %s %s is registered, but is not on the classpath", kind, class),
		Remedy: "add its jar with --classpath, or give it a command in routerctl.yaml",
	}
}
