// Package validate finds what Flink Agents would refuse in a plan, and what it
// would accept although nobody means it.
package validate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"routerctl/plan"
)

// Options says what a plan is checked against. The zero value is ready to use.
type Options struct {
	// Profile is the Flink version; by default the one that fits the plan.
	Profile plan.Profile
	// JDK is the Java whose regular expressions are meant: 11, 17 (the default), 21 or 25.
	// Any other gives an error, and nothing is checked.
	JDK int
	// Executors lists the class names of the custom executors and quality signals that exist.
	Executors []string
	// StandIns lists those of the Executors for which only a stand-in is known.
	StandIns []string
	// Classes, if set, is where those classes are looked for and checked.
	Classes *Classes
	// ReadBeside, if set, returns a file that a plan's file names, so that a classifier's model is checked.
	ReadBeside func(planFile *plan.File, name string) ([]byte, error)
	// Levels overrides the severity of checks, by code.
	Levels map[string]Severity
	// ErrorsOnly keeps only the errors that stop the job's routers from being tried. It
	// leaves out those of deployment alone, such as a missing loader or the plan's size.
	ErrorsOnly bool
	// DeployErrors brings the errors of deployment back under ErrorsOnly.
	DeployErrors bool
	// Loader says that the job loads its agent files with the class that routerctl loader prints.
	Loader bool
	// NoteUnreleased adds a note on whatever an agent file or a router's bare
	// arguments use that Flink Agents 0.4 lacks, and reports a serialized plan that has a
	// released Flink's form but is valid only in a later one.
	// It is for users who chose no profile.
	NoteUnreleased bool
}

// Job returns the findings in a job, in the order of file, line and column.
// Of more than 1,000 it returns the most severe.
func Job(job *plan.Job, options Options) []Diagnostic {
	if refusal := refuseJDK(options.JDK); refusal != nil {
		return refusal
	}
	p := newPass(job, options)
	for _, p.file = range job.Files {
		p.run(eachFile)
	}
	p.run(wholeJob)
	agents := agentsToCheck(job)
	for _, agent := range agents {
		p.checkAgent(agent)
	}
	p.agent = nil
	p.run(deployment)
	p.nameAgents(len(agents))
	p.foldAliases()
	p.run(afterAll)
	return p.diagnostics()
}

// Router returns only the errors that stop one router from running. Levels and
// comments do not apply: they cannot make it run.
func Router(router *plan.Router, options Options) []Diagnostic {
	if refusal := refuseJDK(options.JDK); refusal != nil {
		return refusal
	}
	job := &plan.Job{Agents: []*plan.Agent{router.Agent}}
	if router.Agent.File != nil {
		job.Files = []*plan.File{router.Agent.File}
	}
	options.Levels, options.ErrorsOnly = nil, true
	if options.Profile.Name == "" {
		options.Profile = router.DefaultProfile()
	}
	p := newPass(job, options)
	p.file = cmp.Or(router.Agent.File, &plan.File{})
	p.agent = router.Agent
	p.checkRouter(router)
	return p.diagnostics()
}

// refuseJDK returns the one error of a call with an unknown JDK. It has no place in a file.
func refuseJDK(jdk int) []Diagnostic {
	if _, err := plan.ResolveJDK(jdk); err != nil {
		return []Diagnostic{{Severity: Error, Code: badValue.Code, Message: err.Error()}}
	}
	return nil
}

func newPass(job *plan.Job, options Options) *pass {
	if options.Profile.Name == "" {
		options.Profile = job.DefaultProfile()
	}
	options.JDK = cmp.Or(options.JDK, plan.DefaultJDK)
	return &pass{
		Options:            options,
		checkers:           checkers,
		codes:              allCodes,
		job:                job,
		promptPlaceholders: map[*plan.PromptMessage][]string{},
	}
}

// run runs the checkers of one stage, until one of them stops the rest.
func (p *pass) run(stage stage) {
	p.stopped = false
	if p.skips(stage) {
		return
	}
	for _, checker := range p.checkers {
		if checker.Stage == stage && !p.stopped {
			checker.Run(p)
		}
	}
}

func (p *pass) skips(stage stage) bool {
	if stage == deployment && p.DeployErrors {
		return false
	}
	return p.ErrorsOnly && !stage.bearsOnRouting()
}

func (p *pass) checkAgent(agent *plan.Agent) {
	p.agent = agent
	p.file = agent.File
	p.declared = nil
	p.run(eachAgent)
	for _, router := range agent.Routers {
		p.checkRouter(router)
	}
	p.router = nil
	p.run(agentLints)
}

func (p *pass) checkRouter(router *plan.Router) {
	p.router = router
	p.routerFailed = false
	p.compiled = nil
	p.skipped = skippedLints{}
	p.candidates = map[string]bool{}
	for _, candidate := range router.Candidates {
		p.candidates[candidate.Name] = true
	}
	p.run(eachRouter)
	if !p.stopped {
		p.run(routerLints)
	}
}

// agentsToCheck leaves out the lone form of an agent that serves as a
// sub-agent, where it may use its parent's resources.
func agentsToCheck(job *plan.Job) []*plan.Agent {
	nested := map[*plan.Node]bool{}
	for _, agent := range job.Agents {
		if agent.Parent != nil {
			nested[agent.Node] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(job.Agents), func(agent *plan.Agent) bool {
		return agent.File.Err != nil || agent.Parent == nil && nested[agent.Node]
	})
}

// nameAgents says which agents a shared router's fault is true of, unless it is true of all.
func (p *pass) nameAgents(all int) {
	const shown = 5
	for _, found := range p.found {
		if count := len(found.agents); count > 0 && count < all {
			found.Message += " (for agent " + strings.Join(found.agents[:min(count, shown)], ", ")
			if count > shown {
				found.Message += " and others"
			}
			found.Message += ")"
		}
	}
}

// diagnostics applies the levels, sorts, and adds source lines.
func (p *pass) diagnostics() []Diagnostic {
	var kept []*finding
	for _, found := range p.found {
		level := cmp.Or(p.Levels[found.Code], found.Severity)
		if found.silenced || level == Off || p.ErrorsOnly && (level != Error || found.Severity != Error) {
			continue
		}
		found.Severity = level
		kept = append(kept, found)
	}
	var all []Diagnostic
	for _, found := range mostSevere(kept) {
		if !p.completeAtBareKey(found) {
			p.source(found.Pos.File).complete(found)
		}
		all = append(all, found.Diagnostic)
	}
	order := map[string]int{}
	for i, file := range slices.Backward(p.job.Files) {
		order[file.Name] = i
	}
	slices.SortStableFunc(all, func(a, b Diagnostic) int {
		return cmp.Or(order[a.Pos.File]-order[b.Pos.File], a.Pos.Line-b.Pos.Line,
			a.Pos.Column-b.Pos.Column, strings.Compare(a.Code, b.Code))
	})
	return all
}

// maxFindings is more than anybody reads, and more than CI systems show.
const maxFindings = 1000

// mostSevere keeps maxFindings, and the last of them says how many more there are.
func mostSevere(all []*finding) []*finding {
	if len(all) <= maxFindings {
		return all
	}
	rank := map[Severity]int{Error: 0, Warning: 1, Note: 2}
	slices.SortStableFunc(all, func(a, b *finding) int { return rank[a.Severity] - rank[b.Severity] })
	last := all[maxFindings-1]
	last.related(all[maxFindings].Pos, "%d more findings, from here on, are not shown", len(all)-maxFindings)
	return all[:maxFindings]
}

func sortedKeys[V any](set map[string]V) []string { return slices.Sorted(maps.Keys(set)) }
