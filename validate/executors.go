package validate

import (
	"slices"
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	strayExecutor = &Check{
		Code:     "stray-executor",
		Severity: Error,
		Doc: "A strategy other than `custom` has a `strategy_executor_class`, which Flink " +
			"refuses even when it is empty.",
	}
	unregisteredExecutor = &Check{
		Code:     "unregistered-executor",
		Severity: Error,
		Doc: "A custom executor is not known to exist. Flink loads the class by name when it " +
			"builds the plan, so a misspelt one stops the job. Register the name with " +
			"`--executor` or under `executors` in `routerctl.yaml`, or let `--classpath` find " +
			"the class.",
	}
	unregisteredSignal = &Check{
		Code:     "unregistered-signal",
		Severity: Note,
		Doc: "A custom quality signal is not known to exist, so it was not checked. Register " +
			"it as you would an executor.",
	}
)

// classUse is a place where a router names a class of the user's.
type classUse struct {
	// name is the class name, and args what its constructor would get.
	name, args *plan.Node
	// signal tells a quality signal from an executor.
	signal bool
}

func checkExecutorArgument(p *pass) {
	const key = "strategy_executor_class"
	router := p.router
	field := router.Args.Field(key)
	switch inner := router.Strategy.Args.Field(key).Key; {
	case router.Strategy.Type != plan.Custom:
		if !field.Value.Is(plan.Null) {
			p.report(strayExecutor, field.Key, "only strategy_type custom takes %s", key).
				hint("remove it, or use strategy_type custom")
		}
	case field.Value.Is(plan.Null) && inner != nil:
		p.report(missingArgument, inner, "custom needs %s beside strategy_args", key).
			hint("move it out of strategy_args")
	case field.Value.Is(plan.Null):
		p.missing(missingArgument, router.Args.Get("strategy_type"), router.Args, flink.RouterArguments,
			key, "custom needs "+key).
			orHint("name the class that decides")
	case p.checkText(field.Value, key, isEmpty) == nil:
	case router.Language == plan.Python && !strings.Contains(field.Value.Text, "."):
		p.report(badArgument, field.Value, "Python executor %q names no module", field.Value.Text).
			hint("write module.Class")
	default:
		checkClass(p, classUse{name: field.Value, args: router.Strategy.Args})
	}
}

func checkClass(p *pass, use classUse) {
	name := use.name.Text
	if !use.signal && isClassifier(p.router) {
		// routerctl can run this one without the class, and a job cannot.
		if !p.ErrorsOnly {
			findClass(p, use)
		}
		return
	}
	if findBuiltIn(p, use) || findClass(p, use) {
		return
	}
	check, kind := unregisteredExecutor, "custom executor"
	if use.signal {
		check, kind = unregisteredSignal, "quality signal"
	}
	pathFlag := "--classpath"
	if p.router.Language == plan.Python {
		pathFlag = "--python-path"
	}
	if slices.Contains(p.StandIns, name) {
		p.report(standInOnly, use.name, "%s has only a stand-in, which no job can run", use.subject()).
			hint("write the class before you deploy, and check it with %s", pathFlag)
		return
	}
	if slices.Contains(p.Executors, name) {
		return
	}
	register := "register it with --executor or under executors in routerctl.yaml, or pass " + pathFlag
	nearest := p.nearestOr(name, func() []string { return p.Executors }, "")
	p.report(check, use.name, "%s %q is not registered", kind, name).
		hint("%s", strings.TrimSpace(nearest+" "+register))
}
