package grade

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"routerctl/internal/price"
	"routerctl/internal/replay"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate"
)

// nobody is the place in a lineup of a model that is not in it.
const nobody = -1

// model is a candidate of the new plan, or one that only the old plan has.
type model struct {
	side *replay.Side
	// name is its name in its plan, and id the provider's, if the plan gives it.
	name, id string
	// keys are those of its scores. The first is the one that users see.
	keys []string
	// declared is all that shapes its answers, or nil if its plan does not say.
	declared []any
	rate     *price.Rate
}

func (m *model) key() string { return m.keys[0] }

// lineup lists the models that answer, the new plan's first.
type lineup struct {
	models []*model
	// now and before give the place of each candidate of the new and the old plan.
	now, before map[string]int
	// logged are the plans that may have written the recording, the likeliest first.
	logged []loggedPlan
}

type loggedPlan struct {
	author func(*simulate.Request) string
	places map[string]int
}

func newLineup(setup Setup) *lineup {
	l := &lineup{now: map[string]int{}, before: map[string]int{}}
	for _, name := range setup.New.Router.CandidateNames() {
		l.now[name] = len(l.models)
		l.models = append(l.models, newModel(setup, setup.New, name))
	}
	if setup.Old != nil {
		for _, name := range setup.Old.Router.CandidateNames() {
			l.addOld(newModel(setup, setup.Old, name))
		}
		l.logged = append(l.logged, loggedPlan{replay.Authors(setup.Old.Router), l.before})
	}
	l.logged = append(l.logged, loggedPlan{replay.Authors(setup.New.Router), l.now})
	return l
}

func newModel(setup Setup, side *replay.Side, name string) *model {
	agent := side.Router.Agent
	m := &model{side: side, name: name, keys: []string{name}, rate: setup.Rate(agent, name)}
	resource := agent.Resource(plan.ChatModel, name)
	if resource == nil {
		return m
	}
	m.id = cmp.Or(resource.Args.Get("model_of_azure_deployment").Str(), agent.ModelID(resource))
	prompt, _ := agent.BoundPrompt(resource)
	m.declared = []any{m.id, resource.Class, setup.Endpoint(name), argumentsOf(resource)}
	// Without an id, only the connection says which model answers.
	connection := agent.Resource(plan.ChatModelConnection, resource.Args.Get("connection").Str())
	if m.id == "" && connection != nil {
		m.declared = append(m.declared, connection.Class, argumentsOf(connection))
	}
	for _, message := range prompt {
		m.declared = append(m.declared, message.Role, message.Content)
	}
	for _, tool := range resource.Args.Get("tools").Elements() {
		if declared := agent.Resource(plan.ToolResource, tool.Str()); declared != nil {
			m.declared = append(m.declared, declared.Schema)
		}
	}
	return m
}

// argumentsOf leaves out the names of other resources, which change no answer.
func argumentsOf(resource *plan.Resource) map[string]any {
	arguments := map[string]any{}
	if resource.Args == nil {
		return arguments
	}
	for _, field := range resource.Args.Fields {
		if !slices.Contains([]string{"name", "connection", "prompt"}, field.Key.Text) {
			arguments[field.Key.Text] = field.Value.Value()
		}
	}
	return arguments
}

// answersLike reports whether two models are sent the same, by the same provider.
func (m *model) answersLike(other *model) bool {
	if m.declared == nil || other.declared == nil {
		return m.name == other.name
	}
	return reflect.DeepEqual(m.declared, other.declared)
}

// addOld finds an old plan's candidate among the models, or else adds it.
func (l *lineup) addOld(old *model) {
	namesake, shared := l.now[old.name]
	if shared && l.models[namesake].answersLike(old) {
		l.before[old.name] = namesake
		return
	}
	place := slices.IndexFunc(l.models, old.answersLike)
	if place == nobody {
		place = len(l.models)
		l.models = append(l.models, old)
		if shared {
			old.keys = []string{"old:" + old.name}
		}
	}
	l.before[old.name] = place
	// Where a name has changed its model, diff looks for scores under the providers' ids.
	if shared && l.models[namesake].id != old.id {
		l.alsoUnderID(l.models[namesake])
		l.alsoUnderID(l.models[place])
	}
}

func (l *lineup) alsoUnderID(m *model) {
	if m.id != "" && l.find(m.id) == nobody {
		m.keys = append(m.keys, m.id)
	}
}

func (l *lineup) find(key string) int {
	return slices.IndexFunc(l.models, func(m *model) bool { return slices.Contains(m.keys, key) })
}

// check refuses a flag's value that names no model.
func (l *lineup) check(flag, key string) error {
	if key == "" || l.find(key) != nobody {
		return nil
	}
	var keys []string
	for _, m := range l.models {
		keys = append(keys, m.key())
	}
	return fmt.Errorf("%s %s: no such candidate; %s", flag, key, suggest.Hint(key, keys))
}

// author returns the model that a recording shows giving its answer.
func (l *lineup) author(request *simulate.Request) int {
	answeredBy := request.Recorded.ProviderModel
	for _, logged := range l.logged {
		place, found := logged.places[logged.author(request)]
		// The name in a log may have stood for another model at the time.
		if found && (answeredBy == "" || strings.Contains(answeredBy, l.models[place].id)) {
			return place
		}
	}
	return nobody
}

// reference chooses the model that the others are compared with, and says why. It
// does not depend on the sample's size, so a larger one can use the verdicts so far.
func (g *Grading) reference(sample *Sample) (place int, reason string) {
	models := g.lineup.models
	if g.options.Reference != "" {
		return g.lineup.find(g.options.Reference), ""
	}
	var costs []float64
	for _, m := range models {
		if m.rate != nil {
			costs = append(costs, m.rate.Cost(simulate.Usage{Input: 1000, Output: typicalAnswerTokens}))
		}
	}
	if len(costs) == len(models) && slices.Min(costs) < slices.Max(costs) {
		return slices.Index(costs, slices.Max(costs)), "the dearest candidate"
	}
	if most := slices.Max(sample.recordedBy); most > 0 {
		return slices.Index(sample.recordedBy, most), "which gave the most recorded answers"
	}
	return len(g.lineup.now) - 1, "the last candidate"
}
