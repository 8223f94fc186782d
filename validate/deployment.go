package validate

import (
	"cmp"
	"slices"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	planTooLarge = &Check{
		Code:     "plan-too-large",
		Severity: Error,
		Doc: "An agent's plan is over 65,535 bytes, so the job fails when it is submitted. " +
			"Flink ships the plan as compact JSON in modified UTF-8, where a Chinese character " +
			"takes three bytes and an emoji six. A serialized plan is measured exactly. An agent " +
			"file gives only bounds, since tool schemas and job options come from elsewhere: it " +
			"gets an error when certainly over, and a warning when it may be.",
	}
	noRouter = &Check{
		Code:     "no-router",
		Severity: Note,
		Doc: "The job has no router, so no routing was checked. A serialized plan that was " +
			"made before `apply` lacks the resources of the environment, routers included.",
	}
)

var planSizes = checker{
	Stage:   deployment,
	Reports: []*Check{planTooLarge},
	Run:     checkPlanSizes,
}

func checkPlanSizes(p *pass) {
	const hint = "shorten the largest prompts, rules and descriptions, " +
		"or let your code read them from a file in the jar"
	estimator := newSizeEstimator(p.job)
	for _, agent := range agentsToCheck(p.job) {
		if agent.Parent != nil {
			continue
		}
		place := agentPlace(agent)
		if agent.File.Shape == plan.AgentPlan {
			if size := PlanSize(agent.Node); size > MaxPlanSize {
				p.report(planTooLarge, place,
					"the plan has %d bytes, and Flink cannot deploy more than 65,535", size).
					hint(hint)
			}
			continue
		}
		var found *finding
		switch size := estimator.agent(agent).plus(unseenParts); {
		case size.least > MaxPlanSize:
			found = p.report(planTooLarge, place,
				"this compiles to a plan of at least %d bytes, and Flink cannot deploy more than 65,535",
				size.least).hint(hint)
		case size.most > MaxPlanSize:
			found = p.report(planTooLarge, place,
				"this compiles to a plan of %d to %d bytes, and Flink cannot deploy more than 65,535",
				size.least, size.most).level(Warning).
				hint("routerctl extract gives the exact size; to make room, " + hint)
		default:
			continue
		}
		if len(agent.Resources) > 0 {
			largest := slices.MaxFunc(agent.Resources, func(a, b *plan.Resource) int {
				return estimator.known[a].least - estimator.known[b].least
			})
			found.related(largest.Pos, "the largest part is this %s", noun(largest.Type))
		}
	}
}

// agentPlace is where a finding about a whole agent is shown.
func agentPlace(agent *plan.Agent) *plan.Node {
	if agent.File.Shape == plan.AgentFile && agent.Node != nil {
		return nameNode(agent.Node)
	}
	return firstKey(agent.File)
}

func firstKey(file *plan.File) *plan.Node {
	if fields := file.Root.Entries(); len(fields) > 0 {
		return fields[0].Key
	}
	return file.Root
}

var routerPresence = checker{
	Stage:   deployment,
	Reports: []*Check{noRouter},
	Run:     noteNoRouter,
}

func noteNoRouter(p *pass) {
	// An error may be why no router was read.
	failed := slices.ContainsFunc(p.found, func(f *finding) bool { return f.Severity == Error })
	if failed || len(p.job.Agents) == 0 || len(p.job.Routers()) > 0 {
		return
	}
	switch agent := p.job.Agents[0]; agent.File.Shape {
	case plan.AgentPlan:
		place := cmp.Or(agent.Node.Field("resource_providers").Key, agentPlace(agent))
		p.report(noRouter, place, "the plan has no router; it may have been made before apply").
			hint("apply adds the environment's resources, and routerctl extract prints the plan after it")
	case plan.AgentFile:
		section := flink.SectionFor(string(plan.ModelRouter)).Key
		p.report(noRouter, agentPlace(agent), "the job declares no router").
			hint("add one under %s, as in the plan that routerctl init writes", section)
	}
}
