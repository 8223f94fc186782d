package scaffold

import (
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"routerctl/plan"
)

const setupsKey = "chat_model_setups"

// canInsertInto reports whether lines can be added to a file's chat models as it stands.
// Aliases must be written out, since the file is about to be read by Java, which has none.
func canInsertInto(file *plan.File) bool {
	var document yaml.Node
	if file.Aliases != nil || yaml.Unmarshal([]byte(file.Text), &document) != nil || len(document.Content) == 0 {
		return false
	}
	root := document.Content[0]
	_, agents := lookUp(root, "agents")
	for _, scope := range append([]*yaml.Node{root}, agents.Content...) {
		_, setups := lookUp(scope, setupsKey)
		emptyRouters, _ := lookUp(scope, "model_routers")
		if (scope.Style|setups.Style)&yaml.FlowStyle != 0 || emptyRouters != nil {
			return false
		}
	}
	return true
}

// insert adds the twin, any judge and the router after the section that declares
// the model. It only adds lines, so the user's comments and layout stay.
func (r *Routed) insert(text string, agent *plan.Agent, model *plan.Resource, cheaper string) (string, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", err
	}
	scope := document.Content[0]
	if !model.Shared {
		_, agents := lookUp(scope, "agents")
		scope = entryNamed(agents, agent.Name)
	}
	key, setups := lookUp(scope, setupsKey)
	original := entryNamed(setups, model.Name)
	if len(original.Content) == 0 {
		return "", errors.New("the model's entry is not plain YAML: start from what routerctl convert --to yaml prints")
	}

	// The deployment's model, which Azure's setups may name, is not the twin's.
	dropped := []string{"model_of_azure_deployment"}
	added := []*yaml.Node{twinOf(original, r.Twin, cheaper, dropped)}
	if r.Judge != "" {
		added = append(added, twinOf(original, r.Judge, cheaper, slices.Concat(dropped, bound)))
	}
	var models strings.Builder
	encoder := yaml.NewEncoder(&models)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(added), encoder.Close()); err != nil {
		return "", err
	}
	router, err := fill("router.yaml", r)
	if err != nil {
		return "", err
	}

	lines := slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
	end := endOfSection(lines, key)
	lines = slices.Insert(lines, end, indent(models.String(), setups.Column-1), indent(router, key.Column-1))
	return strings.Join(lines, ""), nil
}

// twinOf copies a model's entry under another name and for another model, less some arguments.
func twinOf(original *yaml.Node, name, id string, dropped []string) *yaml.Node {
	twin := &yaml.Node{Kind: yaml.MappingNode, Style: original.Style}
	twin.Content = []*yaml.Node{scalar("name"), scalar(name)}
	if key, _ := lookUp(original, "model"); key == nil {
		twin.Content = append(twin.Content, scalar("model"), scalar(id))
	}
	for pair := range slices.Chunk(original.Content, 2) {
		key, value := pair[0].Value, *pair[1]
		if key == "model" {
			value = *scalar(id)
		}
		if key != "name" && !slices.Contains(dropped, key) {
			value.LineComment = ""
			twin.Content = append(twin.Content, scalar(key), &value)
		}
	}
	return twin
}

func scalar(value string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: value}
	if yamlString(value) != value {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// lookUp returns a mapping's key and value: nil and an empty node if it has none.
func lookUp(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	value = &yaml.Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if mapping.Kind == yaml.MappingNode && pair[0].Value == name {
			key, value = pair[0], pair[1]
		}
	}
	return key, value
}

func entryNamed(list *yaml.Node, name string) *yaml.Node {
	for _, entry := range list.Content {
		if _, value := lookUp(entry, "name"); value.Value == name {
			return entry
		}
	}
	return &yaml.Node{}
}

// endOfSection returns the index after the last line that belongs to a key's list.
func endOfSection(lines []string, key *yaml.Node) int {
	margin := key.Column - 1
	end := linesUpTo(lines, key)
	for i := end; i < len(lines); i++ {
		content := strings.TrimSpace(lines[i])
		isItem := content == "-" || strings.HasPrefix(content, "- ")
		switch {
		case content == "":
		case indentOf(lines[i]) > margin, indentOf(lines[i]) == margin && isItem:
			end = i + 1
		case !strings.HasPrefix(content, "#"):
			return end
		}
	}
	return end
}

// linesUpTo counts the lines up to and including a node's. YAML's own
// count is higher where a text holds one of Unicode's line breaks.
func linesUpTo(lines []string, node *yaml.Node) int {
	counted := 0
	for i, line := range lines {
		for _, lineBreak := range []string{"\n", "\u0085", "\u2028", "\u2029"} {
			counted += strings.Count(line, lineBreak)
		}
		if counted >= node.Line {
			return i + 1
		}
	}
	return len(lines)
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func indent(text string, columns int) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString(strings.Repeat(" ", columns))
		}
		out.WriteString(line)
	}
	return out.String()
}
