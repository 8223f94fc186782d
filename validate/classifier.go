package validate

import (
	"cmp"
	"errors"

	"routerctl/internal/classifier"
	"routerctl/plan"
)

var badModelFile = &Check{
	Code:     "bad-model-file",
	Severity: Error,
	Doc: "The model file of a `routerctl.Classifier` is missing, damaged, of another version, " +
		"not the one whose hash the plan holds, or selects a model that is no candidate. " +
		"The job would fail every request. The file belongs beside the plan.",
}

var modelFiles = checker{
	Stage:   deployment,
	Reports: []*Check{badModelFile},
	Run:     checkModelFiles,
}

func isClassifier(router *plan.Router) bool {
	return router.Language == plan.Java && router.Strategy.ExecutorClass == classifier.Class
}

func checkModelFiles(p *pass) {
	if p.ReadBeside == nil {
		return
	}
	// A shared declaration gives a router for each agent.
	checked := map[*plan.Node]bool{}
	for _, router := range p.job.Routers() {
		if !isClassifier(router) || checked[router.Args] {
			continue
		}
		checked[router.Args] = true
		_, err := classifier.Open(router, p.ReadBeside)
		if fault, found := errors.AsType[*classifier.Fault](err); found {
			place := cmp.Or(router.Strategy.Args.Get(fault.Argument), router.Args.Get("strategy_executor_class"))
			p.report(badModelFile, place, "%s", fault.Cause).hint("%s", fault.Remedy)
		}
	}
}
