package validate

import (
	"slices"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	needsLoader = &Check{
		Code:     "needs-loader",
		Severity: Error,
		Doc: "An agent file has `model_routers`, which Flink Agents 0.4 refuses. Load the file " +
			"with the class that `routerctl loader` prints, and say so with `loader: true` in " +
			"`routerctl.yaml`. The other commands route such a file either way.",
	}
	notInRelease = &Check{
		Code:     "not-in-release",
		Severity: Note,
		Doc: "An agent file or a router's arguments use something that Flink Agents 0.4, the " +
			"newest release, lacks; or a serialized router has the form of a Flink that " +
			"would refuse it. If that form is 0.4's, in a whole plan, this is a warning. " +
			"It is given only while no profile is chosen: " +
			"`--flink` or `flink` in `routerctl.yaml` ends it. A run gives it once for " +
			"each thing, and counts the other files.",
	}
)

const loaderHint = "load the file with the class that routerctl loader prints, " +
	"and set loader: true in routerctl.yaml"

var routerSections = checker{
	Stage:   deployment,
	Reports: []*Check{needsLoader},
	Run:     checkLoader,
}

func checkLoader(p *pass) {
	if !p.Profile.RoutersNeedLoader {
		return
	}
	for _, key := range p.unloadedRouterSections() {
		p.report(needsLoader, key, "Flink %s does not load an agent file with model_routers", p.Profile.Name).
			hint(loaderHint)
	}
}

// unloadedRouterSections returns the first model_routers key of each file, unless the job has a loader.
func (p *pass) unloadedRouterSections() []*plan.Node {
	var keys []*plan.Node
	for _, file := range p.job.Files {
		if p.Loader || file.Shape != plan.AgentFile {
			continue
		}
		for _, scope := range scopesOf(file.Root) {
			if key := scope.Field("model_routers").Key; key != nil {
				keys = append(keys, key)
				break
			}
		}
	}
	return keys
}

var unreleasedFeatures = checker{
	Stage:   deployment,
	Reports: []*Check{notInRelease},
	Run:     noteUnreleased,
}

// noteUnreleased leaves out listen_to and the newest sections, which have their own warnings.
func noteUnreleased(p *pass) {
	if !p.NoteUnreleased || !p.Profile.Unreleased {
		return
	}
	release := plan.LatestRelease()
	routers := p.job.Routers()
	if len(routers) > 0 && routers[0].Language == plan.Python && routers[0].Agent.File.Shape == plan.AgentFile {
		// The whole job is Python, and no loader helps it.
		p.noteLack(languagePlace(routers[0]), "Python routers")
		return
	}
	for _, key := range p.unloadedRouterSections() {
		const message = "Flink %s, the newest release, does not load model_routers"
		note := p.report(notInRelease, key, message, release.Name).hint(loaderHint)
		note.quotesNothing = true
	}
	for _, agent := range p.job.Agents {
		if agent.File.Shape != plan.AgentFile && agent.File.Shape != plan.Arguments {
			for _, router := range agent.Routers {
				noteEarlierWriter(p, router)
			}
			continue
		}
		for _, router := range agent.Routers {
			noteUnreleasedRouter(p, router, Note)
		}
		for _, resource := range agent.Resources {
			if flink.OutsideRelease(resource.Provider) {
				p.noteLack(resource.Node.Get("clazz"), resource.Provider+" provider")
			}
		}
	}
}

// noteEarlierWriter keeps a serialized router from passing in silence under the
// newest profile, when the Flink whose form it has would refuse it.
func noteEarlierWriter(p *pass, router *plan.Router) {
	descriptor := descriptorOf(router.Resource)
	class := descriptor.Get("target_clazz")
	hasLanguage := descriptor.Get("language") != nil
	switch {
	case router.Language != plan.Java || class == nil:
	case class.Text == flink.APIRouter && hasLanguage && router.Agent.File.Shape == plan.AgentPlan:
		noteUnreleasedRouter(p, router, Warning)
	case class.Text == flink.APIRouter:
		noteUnreleasedRouter(p, router, Note)
	case !hasLanguage && flink.IsRouterClass(class.Text):
		p.noteLack(class, "router class of this name")
	}
}

func noteUnreleasedRouter(p *pass, router *plan.Router, level Severity) {
	if router.Strategy.Type == plan.DecisionRouting {
		p.noteLack(router.Args.Get("strategy_type"), "decision_model strategy").level(level)
	}
	for _, field := range router.Args.Entries() {
		if slices.Contains(flink.EscalationArguments, field.Key.Text) && !field.Value.Is(plan.Null) {
			p.noteLack(field.Key, "escalation").level(level)
			return
		}
	}
}

func (p *pass) noteLack(place *plan.Node, feature string) *finding {
	release := plan.LatestRelease().Name
	return p.report(notInRelease, place, "Flink %s, the newest release, has no %s", release, feature).
		hint("if the job runs a later build, set flink: %s in routerctl.yaml", p.Profile.Name)
}

var routerLanguage = checker{
	Stage:   eachRouter,
	Reports: []*Check{unsupportedFeature},
	Run:     checkRouterLanguage,
}

// checkRouterLanguage stops the checks of a Python router where there are none.
func checkRouterLanguage(p *pass) {
	if p.router.Language != plan.Python || !p.Profile.JavaRoutersOnly {
		return
	}
	hint := "declare it in a Java job, which may still have Python actions and models"
	if p.file.Shape == plan.AgentFile {
		hint = "give the router type: java, and load the file from a Java job; " +
			"a type that is left out means python"
	}
	p.report(unsupportedFeature, languagePlace(p.router),
		"in Flink %s, Python cannot declare a router", p.Profile.Name).hint("%s", hint)
	p.stopped = true
}

// languagePlace is where a router's language is written, or else its name.
func languagePlace(router *plan.Router) *plan.Node {
	if router.Resource != nil {
		written := router.Resource.Node.Get("type")
		if written.Str() == string(router.Language) {
			return written
		}
	}
	return &plan.Node{Kind: plan.String, Pos: router.Pos, Text: router.Name}
}
