package transcript

import (
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// gradedTokens reads the counts that routerctl grade writes beside a request's
// scores. It returns nil for any other record.
func gradedTokens(record value) map[string]simulate.Usage {
	byModel := record.Get("tokens")
	if byModel.Kind() != jsonscan.Object || record.Get("scores").Kind() != jsonscan.Object {
		return nil
	}
	const most = 1 << 40
	tokens := map[string]simulate.Usage{}
	for model, counts := range byModel.Members() {
		if counts.IsSet() && counts.Kind() != jsonscan.Object {
			return nil
		}
		input, hasInput := counts.Get("input").Float()
		output, hasOutput := counts.Get("output").Float()
		if hasInput && hasOutput && min(input, output) >= 0 && max(input, output) <= most {
			tokens[strings.Clone(model)] = simulate.Usage{Input: int(input), Output: int(output)}
		}
	}
	return tokens
}
