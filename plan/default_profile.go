package plan

import (
	"cmp"
	"slices"
	"strings"

	"routerctl/internal/flink"
)

// ProfileFor returns the default profile for agent files and bare arguments with these
// options: the newest, unless one sets error-handling-strategy, which only pr1042 has.
func ProfileFor(options ...map[string]string) Profile {
	for _, set := range options {
		if _, ok := set[OptionFailurePolicy]; ok {
			return pr1042
		}
	}
	return newest
}

// DefaultProfile returns the profile for a job whose user chose none: the first of DefaultProfiles.
func (j *Job) DefaultProfile(options ...map[string]string) Profile {
	return j.DefaultProfiles(options...)[0]
}

// DefaultProfiles lists the profiles that may serve as a job's default, best first.
// The first is the one that wrote a serialized plan or descriptor, if that Flink has
// all that the routers use. The last is ProfileFor the job's options and those given.
func (j *Job) DefaultProfiles(options ...map[string]string) []Profile {
	options = slices.Clone(options)
	for _, agent := range j.Agents {
		options = append(options, agent.Options)
	}
	otherwise := ProfileFor(options...)
	writer, known := j.writer()
	if !known || writer == otherwise || slices.ContainsFunc(j.Routers(), writer.cannotHaveWritten) {
		return []Profile{otherwise}
	}
	return []Profile{writer, otherwise}
}

// DefaultProfile returns the default profile of the job that the router was read with.
func (r *Router) DefaultProfile(options ...map[string]string) Profile {
	if r.Agent == nil {
		return ProfileFor(options...)
	}
	return r.Agent.defaultProfile(options...)
}

func (a *Agent) defaultProfile(options ...map[string]string) Profile {
	return cmp.Or(a.job, &Job{Agents: []*Agent{a}}).DefaultProfile(options...)
}

// writer returns the profile that serialized the job's documents, if they show it.
func (j *Job) writer() (Profile, bool) {
	var withLanguage, withoutLanguage, apiRouter, otherRouter bool
	for _, agent := range j.Agents {
		if agent.File == nil || agent.File.Shape != AgentPlan && agent.File.Shape != Descriptor {
			return Profile{}, false
		}
		for _, resource := range agent.Resources {
			descriptor := cmp.Or(resource.Node.Get("descriptor"), resource.Node)
			class := descriptor.Get("target_clazz")
			switch {
			case class == nil:
			case descriptor.Get("language") == nil:
				withoutLanguage = true
			case resource.Type != ModelRouter:
				withLanguage = true
			case class.Text == flink.APIRouter:
				withLanguage, apiRouter = true, true
			default:
				withLanguage, otherRouter = true, true
			}
		}
	}
	switch {
	case withoutLanguage && !withLanguage:
		return pr1042, true
	case apiRouter && !otherRouter && !withoutLanguage:
		return release04, true
	}
	return Profile{}, false
}

// cannotHaveWritten is for the profiles that writer returns, neither of which had Python routers.
func (p Profile) cannotHaveWritten(router *Router) bool {
	escalates := slices.ContainsFunc(flink.EscalationArguments, func(key string) bool {
		return !router.Args.Get(key).Is(Null)
	})
	return router.Language == Python ||
		hasLaterClass(router) ||
		escalates && !p.Escalation ||
		router.Strategy.Type == DecisionRouting && !p.DecisionModels
}

// hasLaterClass reports whether a router's class is spelt as only later builds accept.
func hasLaterClass(router *Router) bool {
	if router.Resource == nil {
		return false
	}
	inPlan := router.Resource.Node.Get("descriptor")
	class := cmp.Or(inPlan, router.Resource.Node).Get("target_clazz").Str()
	// They replace a lone descriptor's class, whatever it is.
	replaced := inPlan == nil && !strings.Contains(class, ".")
	return class != flink.APIRouter && (flink.IsRouterClass(class) || replaced)
}
