package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"routerctl/internal/convert"
	"routerctl/internal/secret"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/validate"
)

// Routing says which router to add to a plan. An empty field is chosen to fit the plan.
type Routing struct {
	// Model is the chat model to route, as NAME or AGENT/NAME.
	Model string
	// Cheaper is the provider's id of the twin's model.
	Cheaper string
	// Strategy is rules or judge.
	Strategy string
	Flink    plan.Profile
}

// Routed is an agent file to which a router was added.
type Routed struct {
	Text string
	// Router chooses between Model and its cheaper Twin. Judge is empty under rules.
	Router, Model, Twin, Judge string
	// Path names the router in a suite.
	Path string
	// Options are those of the job's options that bear on routing.
	Options map[string]string
	// Notes say what was chosen, and what is left to do.
	Notes []string

	agent string
}

// AddRouter returns a job as one agent file, with a router between one of its
// models and a cheaper twin that binds the same prompt and tools.
func AddRouter(job *plan.Job, routing Routing) (*Routed, error) {
	if !slices.Contains([]string{"", "rules", "judge"}, routing.Strategy) {
		return nil, fmt.Errorf("--from adds no %s router: use --strategy rules or judge", routing.Strategy)
	}
	if routers := job.Routers(); len(routers) > 0 {
		return nil, fmt.Errorf("the plan already has a router, %q: try it with routerctl simulate", routers[0].Path())
	}
	routed := &Routed{Options: routingOptions(job)}
	file, err := routed.asAgentFile(job, routing.Flink)
	if err != nil {
		return nil, err
	}
	agent, model, err := routed.chooseModel(file, routing.Model)
	if err != nil {
		return nil, err
	}
	routed.name(file, agent, model, routing.Strategy)
	cheaper := routed.chooseCheaper(routing.Flink.ModelID(agent, model), model.Provider, routing.Cheaper)
	routed.Text, err = routed.insert(file.Files[0].Text, agent, model, cheaper)
	if err != nil {
		return nil, err
	}
	routed.noteWhatIsLeft(job, model)
	return routed, requireValid(routed.Text, routing.Flink)
}

// asAgentFile returns the job as one agent file in block style, which is its own text where it can be.
func (r *Routed) asAgentFile(job *plan.Job, flink plan.Profile) (*plan.Job, error) {
	result, err := convert.Job(job, convert.Options{
		To:       convert.YAML,
		Migrated: !canInsertInto(job.Files[0]),
		Validate: validate.Options{Profile: flink},
	})
	var documents []*plan.Node
	for _, file := range job.Files {
		documents = append(documents, file.Root)
	}
	mask := secret.Masker(documents...)
	if err != nil {
		return nil, errors.New(mask(err.Error()))
	}
	for _, note := range result.Notes {
		r.Notes = append(r.Notes, mask(note))
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(result.Text)
	return plan.Parse(plan.Source{Name: Plan, Data: []byte(text)}), nil
}

// chooseModel finds the named chat model, or else the one that binds the most.
func (r *Routed) chooseModel(job *plan.Job, wanted string) (*plan.Agent, *plan.Resource, error) {
	type choice struct {
		agent *plan.Agent
		model *plan.Resource
	}
	var choices []choice
	var names []string
	for _, agent := range job.Agents {
		for _, model := range agent.Resources {
			// A sub-agent is also listed as the agent that it is.
			if model.Type != plan.ChatModel || agent.Parent != nil {
				continue
			}
			name := model.Name
			if len(job.Agents) > 1 && !model.Shared {
				name = agent.Name + "/" + name
			}
			if name == wanted || model.Name == wanted {
				return agent, model, nil
			}
			if !slices.Contains(names, name) {
				choices = append(choices, choice{agent, model})
				names = append(names, name)
			}
		}
	}
	if len(choices) == 0 {
		return nil, nil, errors.New("the plan declares no chat model to route: add one under chat_model_setups, " +
			"or start from routerctl extract's plan if the job declares it in code")
	}
	if wanted != "" {
		return nil, nil, fmt.Errorf("no chat model is named %q: %s", wanted, suggest.Hint(wanted, names))
	}
	best := slices.MaxFunc(choices, func(a, b choice) int { return bindings(a.model) - bindings(b.model) })
	if len(choices) > 1 {
		r.note("the plan has the chat models %s, and %s is routed: choose another with --model",
			strings.Join(names, ", "), names[slices.Index(choices, best)])
	}
	return best.agent, best.model, nil
}

// bound lists the arguments with which a model does the agent's work. A judge may have none.
var bound = []string{"prompt", "tools", "skills", "subagents"}

func bindings(model *plan.Resource) (count int) {
	for _, argument := range bound {
		if !model.Args.Get(argument).Is(plan.Null) {
			count++
		}
	}
	return count
}

// name names the new resources, the judge only if the router needs one.
func (r *Routed) name(job *plan.Job, agent *plan.Agent, model *plan.Resource, strategy string) {
	r.agent = agent.Name
	r.Model = model.Name
	r.Twin = unusedName(job, model.Name+"_cheaper")
	r.Router = unusedName(job, "triage")
	r.Path = strings.TrimPrefix(agent.Name+"/"+r.Router, "/")
	hidden := textInPromptArguments(agent, model)
	if strategy == "judge" || strategy == "" && hidden {
		r.Judge = unusedName(job, "referee")
	}
	if strategy == "" && hidden {
		r.note("a judge decides, because %s gets its text through its prompt's arguments, which no rule sees", r.Model)
	}
}

func unusedName(job *plan.Job, base string) string {
	taken := map[string]bool{}
	for _, agent := range job.Agents {
		for _, resource := range agent.Resources {
			taken[resource.Name] = true
		}
	}
	name := base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}

func textInPromptArguments(agent *plan.Agent, model *plan.Resource) bool {
	placeholder := regexp.MustCompile(`\{\w+\}`)
	prompt, _ := agent.BoundPrompt(model)
	return slices.ContainsFunc(prompt, func(message plan.PromptMessage) bool {
		return message.Role == "user" && placeholder.MatchString(message.Content)
	})
}

func (r *Routed) chooseCheaper(id, provider, named string) string {
	cheaper := cmp.Or(named, cheaperThan(id, provider))
	if cheaper == unknownModel {
		r.note("routerctl knows no model cheaper than %q: write one for %s in %s, or name it with --cheaper",
			id, unknownModel, Plan)
	} else if named == "" {
		r.note("%s uses %s in the place of %s: check that your provider serves it", r.Twin, cheaper, id)
	}
	return cheaper
}

func (r *Routed) noteWhatIsLeft(job *plan.Job, model *plan.Resource) {
	if strings.Contains(r.Text, secret.Redacted) {
		r.note("%s has %s in the place of keys: the job needs the real ones", Plan, secret.Redacted)
	}
	if model.Language == plan.Python {
		r.note("only a job that Java starts can have a router; its actions and models may stay in Python")
	}
	if model.Name == "_default_chat_model" {
		r.note("a ReActAgent takes no router: the job needs an action of its own that sends requests to %s", r.Router)
	} else if job.Files[0].Shape == plan.AgentPlan {
		r.note("to keep the agent in code, declare %s there, and add the router from: routerctl convert %s --to java",
			r.Twin, Plan)
	}
}

func routingOptions(job *plan.Job) map[string]string {
	options := map[string]string{}
	for _, agent := range job.Agents {
		for _, name := range []string{"max-retries", "retry-wait-interval"} {
			if value, set := agent.Options[name]; set {
				options[name] = value
			}
		}
	}
	return options
}

func requireValid(text string, flink plan.Profile) error {
	job := plan.Parse(plan.Source{Name: Plan, Data: []byte(text)})
	var faults []error
	for _, fault := range validate.Job(job, validate.Options{Profile: flink, ErrorsOnly: true}) {
		faults = append(faults, errors.New(secret.MaskText(fault.Message)))
	}
	if faults != nil {
		return fmt.Errorf("nothing is written: with a router the plan would not load:\n%w", errors.Join(faults...))
	}
	return nil
}

func (r *Routed) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}
