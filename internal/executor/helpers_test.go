package executor

import (
	"testing"

	"routerctl/internal/executor/executortest"
	"routerctl/plan"
	"routerctl/simulate"
)

func open(t testing.TB, router *plan.Router, options Options) *Set {
	t.Helper()
	if options.Log == nil {
		options.Log = func(line string) { t.Log(line) }
	}
	set, err := Open(router, options)
	executortest.Check(t, err)
	t.Cleanup(set.Close)
	return set
}

func executorOf(t testing.TB, router *plan.Router, options Options) simulate.Executor {
	t.Helper()
	executor, err := open(t, router, options).Executors[router.Strategy.ExecutorClass](nil)
	executortest.Check(t, err)
	return executor
}
