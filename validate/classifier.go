package validate

import (
	"cmp"
	"errors"
	"strings"

	"routerctl/internal/classifier"
	"routerctl/plan"
)

var badModelFile = &Check{
	Code:     "bad-model-file",
	Severity: Error,
	Doc: "The model file of a `routerctl.Classifier` is missing, damaged, of another version, " +
		"not the one whose hash the plan holds, or selects a model that is no candidate. " +
		"The job would fail every request. The file belongs beside the plan. With the class " +
		"on `--classpath`, it is a warning if the file is not there too.",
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
		} else if p.Classes != nil {
			checkPackedModel(p, router.Strategy.Args)
		}
	}
}

// checkPackedModel looks for the model where the job will, if the class is on the classpath.
func checkPackedModel(p *pass, args *plan.Node) {
	if class, _ := p.Classes.java.Resource("routerctl/Classifier.class"); class == nil {
		return
	}
	name := args.Get(classifier.FileArgument)
	packed, _ := p.Classes.java.Resource(name.Text) // one that cannot be read is as good as absent
	problem := "is not on the classpath"
	if packed != nil {
		problem = "is another on the classpath than beside the plan"
	}
	if !strings.EqualFold(classifier.Hash(packed), args.Get(classifier.HashArgument).Text) {
		p.report(badModelFile, name, "the model file %q %s", name.Text, problem).level(Warning).
			hint("copy it to src/main/resources, and build the jar again")
	}
}
