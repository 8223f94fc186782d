// Package convert writes a plan as an agent file, as plan JSON, or as the Java
// or Python code that builds one of its routers.
package convert

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/flink"
	"routerctl/internal/format"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/validate"
)

// The targets.
const (
	YAML   = "yaml"
	JSON   = "json"
	Java   = "java"
	Python = "python"
)

// Options says what to write.
type Options struct {
	To string
	// Router and Agent choose one where the job has several. For a file, a router stands for its agent.
	Router, Agent string
	// Package is the package of the Java class, if it has one.
	Package string
	// Migrated says that Migrate changed the job, so its files' text is out of date.
	Migrated bool
	// Validate is what the result is checked against. Its Profile is the Flink that it is written for.
	Validate validate.Options
}

// Result is the converted plan. Credentials are not masked in it.
type Result struct {
	Text string
	// Notes say what the target could not hold, and what is left to do.
	Notes []string
}

type converter struct {
	Options
	job       *plan.Job
	notes     []string
	noted     map[string]bool
	subagents map[subagentKey]*plan.Agent
}

type subagentKey struct {
	parent *plan.Agent
	name   string
}

// Job converts a job that has been migrated and has no errors. It fails if Flink would refuse the result.
func Job(job *plan.Job, options Options) (Result, error) {
	c := &converter{Options: options, job: job, noted: map[string]bool{}, subagents: map[subagentKey]*plan.Agent{}}
	for _, agent := range job.Agents {
		c.subagents[subagentKey{agent.Parent, agent.Name}] = agent
	}
	write, known := map[string]func() (string, error){YAML: c.agentFile, JSON: c.planJSON, Java: c.javaCode, Python: c.pythonCode}[c.To]
	if !known {
		return Result{}, fmt.Errorf("no target is named %q", c.To)
	}
	if c.Package != "" && c.To != Java {
		return Result{}, errors.New("--package goes with --to java")
	}
	text, err := write()
	if err == nil && (c.To == YAML || c.To == JSON) {
		err = c.requireLoadable(plan.Parse(plan.Source{Name: "result." + c.To, Data: []byte(text)}))
	}
	if err != nil {
		return Result{}, err
	}
	isPython := func(router *plan.Router) bool { return router.Language == plan.Python }
	if c.beforeLanguages() && (c.To == Python || c.To != Java && slices.ContainsFunc(job.Routers(), isPython)) {
		c.note("PR 1042 has no Python routers: this one needs a later Flink")
	}
	for _, file := range job.Files {
		if text != file.Text {
			c.noteSyntaxLosses(file)
		}
	}
	c.noteRouterClasses(text)
	return Result{text, c.notes}, nil
}

// Classes lists the custom executors and signals that a job names. To convert it, they need not exist.
func Classes(job *plan.Job) []string {
	var classes []string
	for _, router := range job.Routers() {
		classes = append(classes, router.Strategy.ExecutorClass)
		for _, signal := range router.Escalation.Signals {
			classes = append(classes, signal.Class)
		}
	}
	return slices.DeleteFunc(classes, func(class string) bool { return class == "" })
}

func (c *converter) requireLoadable(result *plan.Job) error {
	options := c.Validate
	options.Executors, options.Levels, options.ErrorsOnly = Classes(result), nil, true
	var faults []string
	for _, diagnostic := range validate.Job(result, options) {
		faults = append(faults, fmt.Sprintf("  %s [%s]", diagnostic.Message, diagnostic.Code))
	}
	if faults != nil {
		return fmt.Errorf("nothing is written, because the plan would not be valid in %s:\n%s", c.To, strings.Join(faults, "\n"))
	}
	return nil
}

func (c *converter) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !c.noted[text] {
		c.noted[text], c.notes = true, append(c.notes, text)
	}
}

// leaveOut notes a value that is not written, and why.
func (c *converter) leaveOut(pos plan.Pos, what, why string) {
	c.note("%s: %s is left out: %s", pos, what, why)
}

// leaveOutOthers notes each entry of a map that has a value, but for those under the keys.
func (c *converter) leaveOutOthers(node *plan.Node, why string, keys ...string) {
	for _, field := range node.Entries() {
		if !slices.Contains(keys, field.Key.Text) && !isEmpty(field.Value) {
			c.leaveOut(field.Key.Pos, fmt.Sprintf("%q", field.Key.Text), why)
		}
	}
}

// noteRouterClasses names each class of the user's that a router had and the result lacks.
func (c *converter) noteRouterClasses(result string) {
	for _, router := range c.job.Routers() {
		declared := cmp.Or(router.Resource.Node.Get("descriptor"), router.Resource.Node)
		class := cmp.Or(declared.Get("target_clazz"), declared.Get("clazz"))
		if name := class.Str(); name != "ModelRouter" && !flink.IsRouterClass(name) && !strings.Contains(result, name) {
			c.leaveOut(class.Pos, fmt.Sprintf("the router's class %q", name), "Flink's own takes its place, as it does in a job after PR 1042")
		}
	}
}

func (c *converter) noteSyntaxLosses(file *plan.File) {
	if format.HasComments(file) {
		c.note("%s: comments are left out", file.Name)
	}
	if !file.NextDocument.Is(plan.Null) {
		c.leaveOut(file.NextDocument.Pos, "the second YAML document", "Flink does not read it")
	}
	if file.Language == plan.Java {
		for _, alias := range file.Aliases {
			c.note("%s: *%s is written as the string %[2]q, which is how Flink's Java loader reads it", alias.Pos, alias.Text)
		}
	}
	loneSurrogates := file.JSON && !strings.Contains(file.Text, "\ufffd") && !strings.Contains(strings.ToLower(file.Text), `\ufffd`)
	var walk func(*plan.Node)
	walk = func(node *plan.Node) {
		for _, lost := range node.Overwritten {
			c.leaveOut(lost.Key.Pos, fmt.Sprintf("this %q", lost.Key.Text), "the key is repeated, and Flink keeps the last value")
		}
		if loneSurrogates && strings.Contains(node.Text, "\ufffd") {
			c.note("%s: half of a surrogate pair is written as U+FFFD: in a pattern, double the backslash of its \\u", node.Pos)
		}
		if file.Language == plan.Python && file.Shape == plan.AgentFile && c.To != YAML {
			c.noteDisputed(node)
		}
		for _, item := range node.Items {
			walk(item)
		}
		for _, field := range node.Fields {
			walk(field.Value)
		}
	}
	walk(file.Root)
}

// beforeLanguages reports whether the result is for the Flink whose descriptors have
// no language. It has routers neither in agent files nor in Python.
func (c *converter) beforeLanguages() bool { return !c.Validate.Profile.DescriptorLanguage }

// SourceProfile returns the profile that a job must pass before it is converted. Converting
// is how a plan moves to another Flink, so it may still have what converting puts right.
func SourceProfile(job *plan.Job, target plan.Profile, to string) plan.Profile {
	source := target
	source.DescriptorLanguage = job.DefaultProfile().DescriptorLanguage
	if to == Java {
		source.JavaRoutersOnly = false
	}
	return source
}

// router returns the chosen router, or the only one. If anyAgent is set, a
// shared router counts once, however many agents have it.
func (c *converter) router(anyAgent bool) (*plan.Router, error) {
	job := &plan.Job{Files: c.job.Files, Agents: c.job.Agents}
	if c.Agent != "" {
		agent, err := c.agentNamed(c.Agent)
		if err != nil {
			return nil, err
		}
		job.Agents = c.family(agent)
	}
	router, err := job.Router(c.Router)
	if err == nil || len(job.Routers()) == 0 {
		return router, err
	}
	named := slices.DeleteFunc(job.Routers(), func(router *plan.Router) bool { return c.Router != "" && router.Name != c.Router })
	if anyAgent && len(named) > 0 && !slices.ContainsFunc(named, func(router *plan.Router) bool { return router.Resource != named[0].Resource }) {
		return named[0], nil
	}
	return nil, fmt.Errorf("--router: %w", err)
}

// agent returns the chosen agent, or the only one that is nobody's sub-agent.
func (c *converter) agent() (*plan.Agent, error) {
	if c.Router != "" {
		router, err := c.router(false)
		if err != nil {
			return nil, err
		}
		agent := router.Agent
		for agent.Parent != nil {
			agent = agent.Parent
		}
		return agent, nil
	}
	if c.Agent != "" {
		return c.agentNamed(c.Agent)
	}
	nested := map[*plan.Node]bool{}
	for _, agent := range c.job.Agents {
		nested[agent.Node] = nested[agent.Node] || agent.Parent != nil
	}
	roots := slices.DeleteFunc(slices.Clone(c.job.Agents), func(agent *plan.Agent) bool { return nested[agent.Node] })
	switch len(roots) {
	case 0:
		return nil, errors.New("the plan declares no agent")
	case 1:
		return roots[0], nil
	}
	return nil, fmt.Errorf("the plan has %d agents, so name one with --agent: %s", len(roots), suggest.Hint("", AgentNames(roots)))
}

func (c *converter) agentNamed(name string) (*plan.Agent, error) {
	for _, agent := range c.job.Agents {
		if agent.Parent == nil && agent.Name == name {
			return agent, nil
		}
	}
	if names := AgentNames(c.job.Agents); names != nil {
		return nil, fmt.Errorf("no agent is named %q: %s", name, suggest.Hint(name, names))
	}
	return nil, fmt.Errorf("no agent is named %q: the plan names none", name)
}

// AgentNames lists the names by which one of these agents can be chosen.
func AgentNames(agents []*plan.Agent) []string {
	var names []string
	for _, agent := range agents {
		if agent.Parent == nil && agent.Name != "" {
			names = append(names, agent.Name)
		}
	}
	return names
}

// family returns an agent and its sub-agents at every depth. A job lists them right after it.
func (c *converter) family(agent *plan.Agent) []*plan.Agent {
	start := slices.Index(c.job.Agents, agent)
	end := start + 1
	for end < len(c.job.Agents) && c.job.Agents[end].Parent != nil {
		end++
	}
	return c.job.Agents[start:end]
}

// subagent returns the agent that a resource stands for, or nil.
func (c *converter) subagent(parent *plan.Agent, resource *plan.Resource) *plan.Agent {
	if resource.Type != subagentResource {
		return nil
	}
	return c.subagents[subagentKey{parent, resource.Name}]
}

func (c *converter) noteOtherAgents(chosen *plan.Agent) {
	written := map[*plan.Node]bool{}
	for _, agent := range c.family(chosen) {
		written[agent.Node] = true
	}
	var others []string
	for _, agent := range c.job.Agents {
		if agent.Parent == nil && !written[agent.Node] && agent.Node != nil {
			others = append(others, cmp.Or(agent.Name, agent.File.Name))
		}
	}
	if others != nil {
		c.note("the other agents are left out: %s", strings.Join(others, ", "))
	}
}
