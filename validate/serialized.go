package validate

import (
	"cmp"
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	badAction = &Check{
		Code:     "bad-action",
		Severity: Error,
		Doc: "An action of a serialized plan lacks its name, function or triggers, so Flink " +
			"cannot read the plan.",
	}
	descriptorLanguage = &Check{
		Code:     "descriptor-language",
		Severity: Error,
		Doc: "A descriptor has a `language` that this Flink refuses, or lacks one that it " +
			"needs. `pr1042` has no such key, and `0.4` requires it.",
	}
	badRouterClass = &Check{
		Code:     "bad-router-class",
		Severity: Error,
		Doc: "A serialized router names a class that this Flink does not have, so every routed " +
			"request fails. A class of your own gets a warning: routerctl checks and routes as " +
			"Flink's class would.",
	}
)

var serializedForm = checker{
	Stage:   deployment,
	Reports: []*Check{badAction, descriptorLanguage, badRouterClass},
	Run:     checkSerializedForm,
}

func checkSerializedForm(p *pass) {
	for _, agent := range p.job.Agents {
		if agent.File.Shape != plan.AgentPlan && agent.File.Shape != plan.Descriptor {
			continue
		}
		for _, action := range agent.Node.Get("actions").Entries() {
			checkSerializedAction(p, action)
		}
		checkLanguages(p, agent)
		for _, router := range agent.Routers {
			checkRouterClass(p, router)
		}
	}
}

func descriptorOf(resource *plan.Resource) *plan.Node {
	return cmp.Or(resource.Node.Get("descriptor"), resource.Node)
}

func checkSerializedAction(p *pass, action plan.Field) {
	lack := lackOfAction(action.Value)
	if lack != "" {
		p.report(badAction, action.Key, "action %q has no %s", action.Key.Text, lack).
			hint("let Flink write the plan: routerctl extract prints it")
	}
}

// lackOfAction names the first thing that Flink's reader misses in an action, or returns "".
func lackOfAction(action *plan.Node) string {
	function := action.Get("exec")
	var needs []string
	switch kind := function.Get("func_type").Str(); {
	case action.Get("name") == nil:
		return "name"
	case function == nil:
		return "exec"
	case kind == "JavaFunction":
		needs = []string{"qualname", "method_name", "parameter_types"}
	case kind == "PythonFunction":
		needs = []string{"module", "qualname"}
	default:
		return "exec.func_type of JavaFunction or PythonFunction"
	}
	for _, key := range needs {
		if function.Get(key) == nil {
			return "exec." + key
		}
	}
	// Flink Agents 0.3 calls them listen_event_types.
	triggers := cmp.Or(action.Get("trigger_conditions"), action.Get("listen_event_types"))
	if len(triggers.Elements()) == 0 {
		return "trigger_conditions"
	}
	return ""
}

// checkLanguages reports the first descriptor of the wrong form: one Flink writes them all alike.
func checkLanguages(p *pass, agent *plan.Agent) {
	if p.Profile.Unreleased {
		// It spans commits from before and after the change.
		checkMixedLanguages(p, agent)
		return
	}
	for _, resource := range agent.Resources {
		descriptor := descriptorOf(resource)
		class := descriptor.Field("target_clazz").Key
		language := descriptor.Field("language").Key
		switch {
		case class == nil:
		case language != nil && !p.Profile.DescriptorLanguage:
			p.report(descriptorLanguage, language,
				"Flink %s refuses a descriptor with a language", p.Profile.Name).
				hint("a newer Flink wrote this: choose it with --flink, or remove the key")
			return
		case language == nil && p.Profile.DescriptorLanguage:
			p.report(descriptorLanguage, class,
				"Flink %s needs a language in every descriptor", p.Profile.Name).
				hint("an older Flink wrote this: check it with --flink pr1042, or add the key")
			return
		}
	}
}

func checkMixedLanguages(p *pass, agent *plan.Agent) {
	var with, without *plan.Node
	for _, resource := range agent.Resources {
		descriptor := descriptorOf(resource)
		language := descriptor.Field("language").Key
		if language != nil {
			with = cmp.Or(with, language)
		} else {
			without = cmp.Or(without, descriptor.Field("target_clazz").Key)
		}
	}
	if with != nil && without != nil {
		p.report(descriptorLanguage, without, "only some descriptors have a language, which no Flink reads").
			level(Warning).hint("add the key here, or remove it everywhere").related(with.Pos, "this one has it")
	}
}

func checkRouterClass(p *pass, router *plan.Router) {
	descriptor := descriptorOf(router.Resource)
	class := descriptor.Get("target_clazz")
	if router.Language != plan.Java || class == nil || p.explained[class] {
		return
	}
	wanted := p.Profile.JavaRouterClass()
	module := descriptor.Get("target_module")
	switch {
	case module.Str() != "":
		p.report(badRouterClass, module, "a Java router has no module").hint(`write ""`)
	case class.Text == wanted:
	case !p.Profile.RouterInAPI && (flink.IsRouterClass(class.Text) || descriptor == router.Resource.Node):
		// Later builds have had several spellings, and replace a lone descriptor's class.
	case flink.IsRouterClass(class.Text) || !strings.Contains(class.Text, "."):
		p.report(badRouterClass, class, "Flink %s has no class %q", p.Profile.Name, class.Text).
			hint("write %s", wanted)
	default:
		p.report(badRouterClass, class, "%q is not Flink's router class", class.Text).
			level(Warning).hint("unless the job has this class, write %s", wanted)
	}
}
