package validate

import (
	"slices"
	"strings"

	"routerctl/plan"
)

var staleName = &Check{
	Code:     "stale-name",
	Severity: Warning,
	Doc: "`fakes`, `labels` or `prices` in `routerctl.yaml` names a model that no plan has, " +
		"as after a rename. The entry applies to nothing. A price under what looks like a " +
		"provider's id gets a note, since a recording may still use that model.",
}

// StaleNames returns the findings in the text of a routerctl.yaml: names under
// fakes, labels and prices that none of the jobs has. Give it all the jobs that
// the file serves. Of the options it reads Levels and Profile.
func StaleNames(config plan.Source, jobs []*plan.Job, options Options) []Diagnostic {
	file := plan.Parse(config).Files[0]
	p := newPass(&plan.Job{Files: []*plan.File{file}}, options)
	p.file = file
	p.served = jobs
	p.run(configuration)
	p.run(afterAll)
	return p.diagnostics()
}

var configuredNames = checker{
	Stage:   configuration,
	Reports: []*Check{staleName},
	Run:     lintConfiguredNames,
}

func lintConfiguredNames(p *pass) {
	models, complete := p.servedModels()
	if !complete {
		return
	}
	// A grader or an embedding model may be declared only here.
	for _, endpoint := range p.file.Root.Get("endpoints").Entries() {
		if endpoint.Value.Get("model").Str() != "" {
			models.names[endpoint.Key.Text] = true
			models.ids[endpoint.Value.Get("model").Str()] = true
		}
	}
	names := func() []string { return sortedKeys(models.names) }
	report := func(section string, name *plan.Node) *finding {
		return p.report(staleName, name, "%s names %q, but no plan has such a model", section, name.Text).
			hint("%s", p.nearestOr(name.Text, names, "rename it after the model, or remove it"))
	}
	for _, fake := range p.file.Root.Get("fakes").Entries() {
		if !models.names[fake.Key.Text] {
			report("fakes", fake.Key)
		}
	}
	for _, label := range p.file.Root.Get("labels").Entries() {
		isMeant := func(name string) bool { return strings.EqualFold(name, label.Value.Text) }
		if !models.names[label.Value.Text] && !slices.ContainsFunc(names(), isMeant) {
			report("labels", label.Value)
		}
	}
	for _, price := range p.file.Root.Get("prices").Get("models").Entries() {
		key := price.Key.Text
		_, withoutProvider, _ := strings.Cut(key, "/")
		if models.names[key] || models.ids[key] || models.ids[withoutProvider] {
			continue
		}
		found := report("prices", price.Key)
		if strings.ContainsAny(key, "0123456789") && strings.ContainsAny(key, "-/:.") {
			found.level(Note).hint("remove it, unless it is the id of a model in your recordings")
		}
	}
}

// modelSet holds models by their names in plans, and by their providers' ids.
type modelSet struct{ names, ids map[string]bool }

// servedModels reports false if there is no plan, or one that could not be read.
func (p *pass) servedModels() (modelSet, bool) {
	models := modelSet{names: map[string]bool{}, ids: map[string]bool{}}
	for _, job := range p.served {
		if slices.ContainsFunc(job.Files, func(file *plan.File) bool { return file.Err != nil }) {
			return models, false
		}
		for _, agent := range job.Agents {
			models.add(agent, p.Profile)
		}
	}
	delete(models.names, "")
	delete(models.ids, "")
	return models, len(models.names) > 0
}

func (m modelSet) add(agent *plan.Agent, profile plan.Profile) {
	for _, resource := range agent.Resources {
		if strings.HasSuffix(string(resource.Type), "_model") {
			m.names[resource.Name] = true
			m.ids[profile.ModelID(agent, resource)] = true
		}
	}
	// A router may call models that only code declares.
	for _, router := range agent.Routers {
		m.names[router.Strategy.JudgeModel] = true
		m.names[router.Strategy.DecisionModel] = true
		for _, candidate := range router.Candidates {
			m.names[candidate.Name] = true
		}
		for _, signal := range router.Escalation.Signals {
			m.names[signal.DecisionModel] = true
		}
	}
}
