package replay

import (
	"encoding/json"

	"routerctl/simulate"
)

// LongestArgument returns the prompt argument that most likely holds a request's text.
// Of two that are as long, it takes the first by name.
func LongestArgument(request *simulate.Request) (name, text string) {
	for key, argument := range request.PromptArgs {
		own := ArgumentText(argument)
		if len(own) > len(text) || len(own) == len(text) && key < name {
			name, text = key, own
		}
	}
	return name, text
}

// ArgumentText is a prompt argument's text, or else its JSON.
func ArgumentText(argument any) string {
	switch argument := argument.(type) {
	case nil:
		return ""
	case string:
		return argument
	case json.RawMessage:
		return string(argument)
	}
	text, _ := json.Marshal(argument) // it was read from JSON
	return string(text)
}
