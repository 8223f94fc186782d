package validate

import (
	"routerctl/internal/flink"
	"routerctl/plan"
)

// bounds are the least and the most bytes that a part of an agent file compiles to.
type bounds struct{ least, most int }

func exactly(size int) bounds { return bounds{size, size} }

func (b bounds) plus(others ...bounds) bounds {
	for _, other := range others {
		b.least += other.least
		b.most += other.most
	}
	return b
}

// What Flink writes around a user's values. Where a range is given, its least
// is below what any known version writes, and its most above.
var (
	// The plan's own keys, and Flink's built-in actions: about 1,200 bytes in
	// Java and 850 in Python.
	planFrame = bounds{800, 1600}
	// Job options and resources that code adds, which no agent file shows.
	unseenParts = bounds{0, 4000}
	actionFrame = bounds{70, 300}
	// A tool's description and schema come from its code.
	toolFrame = bounds{250, 1500}
	// All skills share one provider, and bring two built-in tools.
	skillsFrame       = bounds{0, 3000}
	javaPromptFrame   = bounds{400, 500}
	pythonPromptFrame = bounds{170, 250}
	messageFrame      = bounds{20, 120}
	// Before descriptors had a language, a wrapper named the other language's class.
	descriptorFrame = bounds{140, 280}
)

// sizeEstimator bounds the plans that the agents of one job compile to.
type sizeEstimator struct {
	subagents map[*plan.Agent][]*plan.Agent
	// known holds the resources so far, since every agent has the shared ones.
	known map[*plan.Resource]bounds
}

func newSizeEstimator(job *plan.Job) *sizeEstimator {
	e := &sizeEstimator{
		subagents: map[*plan.Agent][]*plan.Agent{},
		known:     map[*plan.Resource]bounds{},
	}
	for _, agent := range job.Agents {
		if agent.Parent != nil {
			e.subagents[agent.Parent] = append(e.subagents[agent.Parent], agent)
		}
	}
	return e
}

// agent bounds an agent's plan, which holds the whole plan of each sub-agent.
func (e *sizeEstimator) agent(agent *plan.Agent) bounds {
	size := planFrame.plus(exactly(textSize(agent.Name, 1)))
	for _, action := range agent.Node.Get("actions").Elements() {
		size = size.plus(actionSize(action, agent.File))
	}
	for _, resource := range agent.Resources {
		part := e.resource(resource, agent.File.Language)
		if resource.Shared && agent.Parent != nil {
			// Whether Flink copies these into a sub-agent too is not known.
			part.least = 0
		}
		size = size.plus(part)
	}
	for _, subagent := range e.subagents[agent] {
		size = size.plus(e.agent(subagent))
	}
	return size
}

func actionSize(action *plan.Node, file *plan.File) bounds {
	if action.Kind == plan.String {
		for _, shared := range file.Root.Get("actions").Elements() {
			if shared.Get("name").Str() == action.Text {
				action = shared
				break
			}
		}
	}
	size := actionFrame.plus(exactly(2 * textSize(action.Get("name").Str(), 1)))
	for _, key := range []string{"function", "trigger_conditions", "config"} {
		size = size.plus(exactly(valueSize(action.Get(key))))
	}
	// Java writes the class of each value of an action's config.
	const classNote = len(`{"@class":"java.util.LinkedHashMap","value":}`)
	size.most += classNote * len(action.Get("config").Entries())
	return size
}

func (e *sizeEstimator) resource(resource *plan.Resource, job plan.Language) bounds {
	size, known := e.known[resource]
	if !known {
		size = resourceSize(resource, job)
		e.known[resource] = size
	}
	return size
}

func resourceSize(resource *plan.Resource, job plan.Language) bounds {
	// The name is the provider's key, and a field of it.
	names := exactly(2 * textSize(resource.Name, 1))
	switch {
	case resource.Type == plan.PromptResource:
		return names.plus(promptSize(resource.Prompt, job))
	case resource.Type == plan.ToolResource:
		return names.plus(toolFrame, bounds{0, 2 * valueSize(resource.Args)})
	case !flink.SectionFor(string(resource.Type)).Descriptors:
		return skillsFrame.plus(bounds{0, 2 * valueSize(resource.Args)})
	}
	content := len(resource.Type) + textSize(resource.Class, 1) + valueSize(resource.Args)
	return names.plus(descriptorFrame, exactly(content))
}

// promptSize bounds a prompt. A Java job writes it as JSON inside a string, which is larger.
func promptSize(messages []plan.PromptMessage, job plan.Language) bounds {
	java, python := javaPromptFrame, pythonPromptFrame
	for i, message := range messages {
		frame := messageFrame
		if i == 0 {
			// A text prompt has no message around it.
			frame.least = 0
		}
		java = java.plus(frame, exactly(textSize(message.Content, 2)))
		python = python.plus(frame, exactly(textSize(message.Content, 1)))
	}
	switch job {
	case plan.Java:
		return java
	case plan.Python:
		return python
	}
	return bounds{python.least, java.most}
}
