package suite

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/convert"
	"routerctl/internal/secret"
	"routerctl/plan"
	"routerctl/simulate"
)

// Draft is a suite to be written. Plan and Router may be empty.
type Draft struct {
	Plan, Router string
	Cases        []DraftCase
}

// DraftCase is a request, and the model that must be selected for it.
type DraftCase struct {
	// Request gives its messages' texts and its prompt arguments, in which keys are masked.
	Request      simulate.Request
	Expect       string
	KnownFailure bool
}

// YAML returns the text of the suite.
func (d *Draft) YAML() (string, error) {
	root := object(field("version", &plan.Node{Kind: plan.Number, Text: "1"}))
	if d.Plan != "" {
		root.Fields = append(root.Fields, field("plan", scalar(d.Plan)))
	}
	if d.Router != "" {
		root.Fields = append(root.Fields, field("router", scalar(d.Router)))
	}
	cases := &plan.Node{Kind: plan.List}
	for i := range d.Cases {
		c, err := d.Cases[i].node()
		if err != nil {
			return "", err
		}
		cases.Items = append(cases.Items, c)
	}
	root.Fields = append(root.Fields, field("cases", cases))
	written, err := convert.YAMLText(root)
	return "# These are real requests. Read them before you commit this file.\n" + written, err
}

func (c *DraftCase) node() (*plan.Node, error) {
	written := object(messagesField(c.Request.Messages))
	if len(c.Request.PromptArgs) > 0 {
		args, err := argsNode(&c.Request)
		if err != nil {
			return nil, err
		}
		written.Fields = append(written.Fields, field("prompt_args", args))
	}
	written.Fields = append(written.Fields, field("expect", scalar(c.Expect)))
	if c.KnownFailure {
		written.Fields = append(written.Fields, field("known_failure", &plan.Node{Kind: plan.Bool, Text: "true"}))
	}
	return written, nil
}

func messagesField(messages []simulate.Message) plan.Field {
	if len(messages) == 1 && messages[0].Role == simulate.User {
		return field("text", scalar(masked(messages[0].Text())))
	}
	list := &plan.Node{Kind: plan.List}
	for _, message := range messages {
		role, content := scalar(string(message.Role)), scalar(masked(message.Text()))
		list.Items = append(list.Items, object(field("role", role), field("content", content)))
	}
	return field("messages", list)
}

func argsNode(request *simulate.Request) (*plan.Node, error) {
	args := object()
	for _, name := range slices.Concat(request.PromptArgOrder, slices.Sorted(maps.Keys(request.PromptArgs))) {
		value, present := request.PromptArgs[name]
		if !present || args.Get(name) != nil {
			continue
		}
		// A list is JSON to the parser, which a bare string is not.
		data, err := json.Marshal([]any{value})
		if err != nil {
			return nil, err
		}
		list, err := plan.ParseNode("prompt_args.json", data)
		if err != nil {
			return nil, err
		}
		args.Fields = append(args.Fields, field(name, list.Items[0]))
	}
	maskValues("", args)
	return args, nil
}

func maskValues(name string, node *plan.Node) {
	if node.Is(plan.String) {
		node.Text = masked(node.Text)
		if secret.IsName(name) {
			node.Text = secret.Stars(node.Text)
		}
	}
	for _, item := range node.Items {
		maskValues(name, item)
	}
	for _, entry := range node.Fields {
		maskValues(entry.Key.Text, entry.Value)
	}
}

func masked(text string) string { return secret.MaskText(strings.ToValidUTF8(text, "\uFFFD")) }

func scalar(text string) *plan.Node { return &plan.Node{Kind: plan.String, Text: text} }

func field(key string, value *plan.Node) plan.Field {
	return plan.Field{Key: scalar(key), Value: value}
}

func object(fields ...plan.Field) *plan.Node { return &plan.Node{Kind: plan.Map, Fields: fields} }
