package validate

import (
	"math"
	"strconv"
	"strings"

	"routerctl/plan"
)

// MaxPlanSize is the size of the largest plan that deploys. Flink ships a plan
// with Java's writeUTF, which takes this many bytes of modified UTF-8.
const MaxPlanSize = 65_535

// PlanSize returns the bytes that Flink ships for a serialized plan, whatever
// the layout and the escapes of the file that it was read from.
func PlanSize(root *plan.Node) int {
	size := len(`{"actions":,"resource_providers":,"config":{"conf_data":}}`) +
		objectSize(root.Get("actions")) +
		objectSize(root.Get("resource_providers")) +
		objectSize(root.Get("config").Get("conf_data"))
	if index := root.Get("actions_by_event"); index != nil {
		// Flink Agents 0.3 writes this, and no name.
		return size + len(`"actions_by_event":,`) + valueSize(index)
	}
	return size + len(`"agent_name":,`) + valueSize(root.Get("agent_name"))
}

// objectSize measures a map that Flink writes even if it is absent.
func objectSize(node *plan.Node) int {
	if node.Is(plan.Null) {
		return len("{}")
	}
	return valueSize(node)
}

// valueSize measures a value as Jackson writes it, in modified UTF-8.
func valueSize(node *plan.Node) int {
	switch {
	case node.Is(plan.Null):
		return len("null")
	case node.Kind == plan.String:
		return len(`""`) + textSize(node.Text, 1)
	case node.Kind == plan.Number:
		return numberSize(node.Text)
	case node.Kind == plan.Bool:
		return len(node.Text)
	}
	commas := max(len(node.Items)+len(node.Fields)-1, 0)
	size := len("[]") + commas
	for _, item := range node.Items {
		size += valueSize(item)
	}
	for _, field := range node.Fields {
		size += len(`"":`) + textSize(field.Key.Text, 1) + valueSize(field.Value)
	}
	return size
}

// textSize measures a text inside a JSON string. At depth 2 that JSON is itself
// inside a string, as a Java prompt is, so each backslash doubles.
func textSize(text string, depth int) int {
	size := 0
	for _, c := range text {
		switch {
		case c == '"' || c == '\\':
			size += 2 * depth
		case c == '\n' || c == '\r' || c == '\t' || c == '\b' || c == '\f':
			size += depth + len("n")
		case c < ' ':
			size += depth + len("u0000")
		case c < 0x80:
			size++
		case c < 0x800:
			size += 2
		case c <= 0xFFFF:
			size += 3
		default:
			// Modified UTF-8 writes each half of a surrogate pair on its own.
			size += 6
		}
	}
	return size
}

// numberSize measures a number in Java's spelling, such as 0.5, 100.0 or 1.0E-5.
func numberSize(written string) int {
	if !strings.ContainsAny(written, ".eE") {
		return len(written)
	}
	value, _ := strconv.ParseFloat(written, 64)
	format := byte('e')
	if magnitude := math.Abs(value); magnitude == 0 || magnitude >= 1e-3 && magnitude < 1e7 {
		format = 'f'
	}
	digits, exponent, scientific := strings.Cut(strconv.FormatFloat(value, format, -1, 64), "e")
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	if scientific {
		power, _ := strconv.Atoi(exponent)
		digits += "E" + strconv.Itoa(power)
	}
	return len(digits)
}
