package classifier

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Input is what a classifier reads of a request.
type Input struct {
	// Text is the last user message.
	Text string
	// Args are the prompt arguments that have any text, by name.
	Args []Arg
	// Messages counts the request's messages.
	Messages int
}

// Arg is a prompt argument as text. One inside an object is named "outer.inner".
type Arg struct {
	Name, Text string
}

// maxDepth is how far objects inside prompt arguments are followed.
const maxDepth = 4

// NewInput reads a request's last user message, prompt arguments and number of messages.
func NewInput(text string, promptArgs map[string]any, messages int) Input {
	return Input{Text: text, Args: appendArgs(nil, "", promptArgs, 1), Messages: messages}
}

// Length counts the characters of the message and the arguments.
func (in Input) Length() int {
	length := utf8.RuneCountInString(in.Text)
	for _, arg := range in.Args {
		length += utf8.RuneCountInString(arg.Text)
	}
	return length
}

func appendArgs(args []Arg, prefix string, values map[string]any, depth int) []Arg {
	if len(values) == 0 || depth > maxDepth {
		return args
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		var text string
		switch value := plain(values[name]).(type) {
		case map[string]any:
			args = appendArgs(args, prefix+name+".", value, depth+1)
		case []any:
			var joined strings.Builder
			for _, item := range value {
				joined.WriteString(scalarText(plain(item)) + " ")
			}
			text = joined.String()
		default:
			text = scalarText(value)
		}
		if text != "" {
			args = append(args, Arg{Name: prefix + name, Text: text})
		}
	}
	return args
}

// plain returns a value as encoding/json would decode it, or nil.
func plain(value any) any {
	switch value.(type) {
	case nil, string, bool, float64, map[string]any, []any:
		return value
	}
	var decoded any
	encoded, err := json.Marshal(value)
	if err != nil || json.Unmarshal(encoded, &decoded) != nil {
		return nil
	}
	return decoded
}

// scalarText spells a number in hundredths at most, since JDKs print doubles differently.
func scalarText(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case bool:
		return strconv.FormatBool(value)
	case float64:
		const largest = 1e15
		if !(math.Abs(value) < largest) {
			return ""
		}
		hundredths := int64(math.RoundToEven(math.Abs(value) * 100))
		text := strconv.FormatInt(hundredths/100, 10)
		if hundredths%100 != 0 {
			text += "." + strconv.FormatInt(100+hundredths%100, 10)[1:]
		}
		if value < 0 {
			return "-" + text
		}
		return text
	}
	return ""
}
