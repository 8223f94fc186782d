package convert

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"gopkg.in/yaml.v3"

	"routerctl/plan"
)

// YAMLText writes a value so that YAML 1.1 and 1.2 parsers all read it back the same.
// What they disagreed on in the source stays as it was written.
func YAMLText(root *plan.Node) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(yamlNode(root)); err != nil {
		return "", err
	}
	err := encoder.Close()
	return out.String(), err
}

func yamlNode(node *plan.Node) *yaml.Node {
	written := &yaml.Node{Kind: yaml.ScalarNode, Value: node.Text}
	if isDisputed(node) {
		written.Value = cmp.Or(node.Written, node.Text)
		return written
	}
	switch node.Kind {
	case plan.Null:
		written.Value = "null"
	case plan.Number:
		written.Value = yamlNumber(node.Text)
	case plan.String:
		return yamlString(node.Text)
	case plan.List:
		written = &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range node.Items {
			written.Content = append(written.Content, yamlNode(item))
		}
		if isShort(node) {
			written.Style = yaml.FlowStyle
		}
	case plan.Map:
		written = &yaml.Node{Kind: yaml.MappingNode}
		for _, field := range node.Fields {
			key := yamlString(field.Key.Text)
			if field.Key.Kind != plan.String {
				key = &yaml.Node{Kind: yaml.ScalarNode, Value: field.Key.Text}
			}
			written.Content = append(written.Content, key, yamlNode(field.Value))
		}
	}
	return written
}

// isShort reports whether a list reads well on one line.
func isShort(list *plan.Node) bool {
	const longest = 60
	length := 0
	for _, item := range list.Items {
		if length += len(item.Text) + len(", "); item.Is(plan.List) || item.Is(plan.Map) || strings.Contains(item.Text, "\n") || isDisputed(item) {
			return false
		}
	}
	return length <= longest
}

// yamlNumber respells a JSON number for YAML 1.1, where an exponent needs a sign and a point before it.
func yamlNumber(number string) string {
	mantissa, exponent, found := strings.Cut(strings.ToLower(number), "e")
	if !found {
		return number
	}
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	if exponent[0] != '-' {
		exponent = "+" + strings.TrimPrefix(exponent, "+")
	}
	return mantissa + "e" + exponent
}

func yamlString(value string) *yaml.Node {
	unprintable := strings.ContainsFunc(value, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	var style yaml.Style
	switch lines := strings.Contains(value, "\n"); {
	case unprintable, lines && (value[0] == ' ' || value[0] == '\n' || strings.HasSuffix(value, "\n\n")):
		style = yaml.DoubleQuotedStyle
	case lines:
		style = yaml.LiteralStyle
	case !isPlainlyText(value):
		// In single quotes a backslash is itself, so a pattern reads as it runs.
		style = yaml.SingleQuotedStyle
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value, Style: style}
}

// isPlainlyText reports whether no parser takes the value for a number, date, boolean or null.
// The encoder adds the quotes that syntax needs.
func isPlainlyText(value string) bool {
	first := []rune(cmp.Or(value, " "))[0]
	return unicode.IsLetter(first) && !strings.ContainsAny(value, `\|`) &&
		!slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(value))
}
