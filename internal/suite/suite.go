// Package suite reads and runs the expectation suites of routerctl test.
package suite

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"routerctl/internal/config"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/fake"
)

// Suite is one file of cases.
type Suite struct {
	Path    string `yaml:"-"`
	Version int    `yaml:"version"`
	// Plan is the plan's path, from the suite's folder.
	Plan   string `yaml:"plan"`
	Router string `yaml:"router"`
	Setup  `yaml:",inline"`
	Cases  []Case `yaml:"cases"`
	// CasesFrom may be nil.
	CasesFrom *LabelledFile `yaml:"cases_from"`

	document *plan.Node
}

// Setup is what a suite, or one case, lays over the configuration.
type Setup struct {
	Options map[string]string      `yaml:"options"`
	Fakes   map[string]fake.Script `yaml:"fakes"`
}

// Case is a request and what must happen to it.
type Case struct {
	Name     string  `yaml:"name"`
	Text     *string `yaml:"text"`
	Messages []struct {
		Role    string `yaml:"role"`
		Content string `yaml:"content"`
	} `yaml:"messages"`
	Setup        `yaml:",inline"`
	Expect       Expectation  `yaml:"expect"`
	KnownFailure knownFailure `yaml:"known_failure"`

	node    *plan.Node
	request simulate.Request
}

// Expectation holds what a case asks for, under Flink's field names. An empty field asks nothing.
type Expectation struct {
	SelectedModel       string   `yaml:"selected_model"`
	FinalModel          string   `yaml:"final_model"`
	Source              string   `yaml:"decision_source"`
	FallbackModelsTried []string `yaml:"fallback_models_tried"`
	RetryCount          *int     `yaml:"retry_count"`
	Reason              string   `yaml:"reason"`
	Status              string   `yaml:"status"`
}

// UnmarshalYAML takes a bare name for the selected model.
func (e *Expectation) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&e.SelectedModel)
	}
	type fields Expectation
	return node.Decode((*fields)(e))
}

// IsSuite reports whether a file found in a folder is a suite, by its name.
func IsSuite(path string) bool {
	name := strings.ToLower(path)
	return strings.HasSuffix(name, ".test.yaml") || strings.HasSuffix(name, ".test.yml")
}

// Pos is where the suite starts.
func (s *Suite) Pos() plan.Pos { return s.document.Pos }

// Parse reads a suite.
func Parse(source plan.Source) (*Suite, error) {
	s := &Suite{Path: source.Name}
	var err error
	if s.document, err = config.ParseDocument(source, "suite", s); err != nil {
		return nil, err
	}
	if s.Cases == nil && s.CasesFrom == nil {
		return nil, &plan.Error{Pos: s.Pos(), Message: "the suite has no cases", Hint: "add cases, or cases_from with a labelled file"}
	}
	for i, node := range s.document.Get("cases").Elements() {
		if err := s.Cases[i].prepare(node); err != nil {
			return nil, err
		}
	}
	return s, nil
}

var roles = []string{"system", "user", "assistant", "tool"}

// prepare builds the case's request.
func (c *Case) prepare(node *plan.Node) error {
	c.node = node
	args, request := node.Get("prompt_args"), &c.request
	if c.Text != nil && c.Messages != nil || c.Text == nil && c.Messages == nil && args == nil {
		return &plan.Error{Pos: node.Pos, Message: "a case takes either text or messages"}
	}
	if c.Text != nil {
		request.Messages = []simulate.Message{simulate.NewMessage(simulate.User, *c.Text)}
	}
	for i, message := range c.Messages {
		role := strings.ToLower(message.Role)
		if !slices.Contains(roles, role) {
			return &plan.Error{Pos: node.Get("messages").Items[i].Get("role").Pos, Message: fmt.Sprintf("unknown role %q", message.Role), Hint: suggest.Hint(role, roles)}
		}
		request.Messages = append(request.Messages, simulate.NewMessage(simulate.Role(role), message.Content))
	}
	request.PromptArgs = map[string]any{}
	for _, arg := range args.Entries() {
		value, err := arg.Value.MarshalJSON()
		if err != nil {
			return &plan.Error{Pos: arg.Value.Pos, Message: err.Error()}
		}
		request.PromptArgs[arg.Key.Text], request.PromptArgOrder = json.RawMessage(value), append(request.PromptArgOrder, arg.Key.Text)
	}
	if schema := node.Get("output_schema"); schema != nil {
		var err error
		if request.OutputSchema, err = schema.MarshalJSON(); err != nil {
			return &plan.Error{Pos: schema.Pos, Message: err.Error()}
		}
	}
	c.Name = cmp.Or(c.Name, request.LastUserMessage().Text(), fmt.Sprintf("the case at line %d", node.Pos.Line))
	request.ID = c.Name
	return nil
}
