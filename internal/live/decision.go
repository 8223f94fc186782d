package live

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"routerctl/internal/journal"
	"routerctl/simulate"
)

func (t *target) decisionRequest(question *simulate.Question) *request {
	body, write, read := maps.Clone(t.params), writeOpenAIQuestion, readOpenAIAnswer
	if t.protocol == typeSafe {
		write, read = writeTypeSafeQuestion, readTypeSafeAnswer
	}
	write(body, question)
	return &request{target: t, body: body, parse: func(body []byte) journal.Result {
		var reply decisionReply
		if err := decode(body, &reply); err != nil {
			return journal.Result{Err: err}
		}
		var result journal.Result
		if usage := reply.Usage; usage != nil {
			result.Usage = usageOf(usage.Input, usage.Output, breakdown(usage.In, usage.Out))
		}
		answer, err := read(&reply, question.Name)
		if err == nil {
			err = checkAnswer(answer, question)
		}
		if err != nil {
			result.Err = &failure{message: fmt.Sprintf("invalid decision: %.300s", err), lasting: reply.Answers != nil}
		} else {
			result.Answer = answer
		}
		return result
	}}
}

// decisionReply is what the replies of both protocols share.
type decisionReply struct {
	Model   *string
	Answers json.RawMessage
	Usage   *struct {
		Input  *int          `json:"input_tokens"`
		Output *int          `json:"output_tokens"`
		In     inputDetails  `json:"input_tokens_details"`
		Out    outputDetails `json:"output_tokens_details"`
	}
}

func writeOpenAIQuestion(body object, question *simulate.Question) {
	asked := object{"name": question.Name, "type": simulate.Predicate, "instructions": question.Instructions}
	var choices []object
	for _, option := range question.Options {
		choice := object{"value": option.Value}
		if option.Description != "" {
			choice["description"] = option.Description
		}
		choices = append(choices, choice)
	}
	if choices != nil {
		asked["type"], asked["choices"] = simulate.Choice, choices
	}
	body["input"], body["questions"] = question.Input, []object{asked}
}

func readOpenAIAnswer(reply *decisionReply, name string) (*simulate.Answer, error) {
	var answers []struct {
		Type                    simulate.AnswerType
		Name, Choice            string
		Probability, Confidence *float64
		Probabilities           []struct {
			Value       string
			Probability *float64
		}
	}
	switch {
	case reply.Model == nil || reply.Usage == nil || reply.Usage.Input == nil || reply.Usage.Output == nil:
		return nil, errors.New("the reply lacks its model or usage")
	case json.Unmarshal(reply.Answers, &answers) != nil:
		return nil, errors.New("answers is missing, or holds a value of the wrong type")
	case len(answers) != 1 || answers[0].Name != name:
		return nil, fmt.Errorf("the reply must answer the question %q and no other", name)
	}
	given := answers[0]
	probabilities := map[string]*float64{}
	for _, option := range given.Probabilities {
		if _, twice := probabilities[option.Value]; twice {
			return nil, fmt.Errorf("%q has two probabilities", option.Value)
		}
		probabilities[option.Value] = option.Probability
	}
	return newAnswer(given.Type, given.Choice, probabilities, given.Confidence, given.Probability)
}

// criteria is a JSON object that keeps the order of the options.
type criteria []simulate.Option

func (c criteria) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, option := range c {
		if i > 0 {
			out = append(out, ',')
		}
		value, _ := json.Marshal(option.Value)
		description, _ := json.Marshal(option.Description)
		if option.Description == "" {
			description = []byte("null")
		}
		out = fmt.Appendf(out, "%s:%s", value, description)
	}
	return append(out, '}'), nil
}

func writeTypeSafeQuestion(body object, question *simulate.Question) {
	asked := object{"type": "noul", "instructions": question.Instructions}
	if len(question.Options) > 0 {
		asked["type"], asked["criteria"] = simulate.Choice, criteria(question.Options)
	}
	body["state"], body["questions"] = question.Input, object{question.Name: asked}
}

func readTypeSafeAnswer(reply *decisionReply, name string) (*simulate.Answer, error) {
	var answers map[string]*struct {
		Type, Choice     string
		Noul, Confidence *float64
		Probabilities    map[string]*float64
	}
	if json.Unmarshal(reply.Answers, &answers) != nil {
		return nil, errors.New("answers is missing, or holds a value of the wrong type")
	}
	switch given := answers[name]; {
	case given == nil || len(answers) != 1:
		return nil, fmt.Errorf("the reply must answer the question %q and no other", name)
	case given.Type == "noul":
		return newAnswer(simulate.Predicate, "", nil, nil, given.Noul)
	case given.Type == "choice":
		return newAnswer(simulate.Choice, given.Choice, given.Probabilities, given.Confidence, nil)
	default:
		return nil, fmt.Errorf("an answer of type %q", given.Type)
	}
}

// newAnswer checks that an answer has the numbers that its type needs.
func newAnswer(of simulate.AnswerType, choice string, probabilities map[string]*float64, confidence, probability *float64) (*simulate.Answer, error) {
	inRange := func(value *float64) bool { return value != nil && *value >= 0 && *value <= 1 }
	answer := &simulate.Answer{Type: of}
	switch of {
	case simulate.Predicate:
		if !inRange(probability) {
			return nil, errors.New("the probability is missing or not from 0 to 1")
		}
		answer.Probability = *probability
	case simulate.Choice:
		if !inRange(confidence) {
			return nil, errors.New("the confidence is missing or not from 0 to 1")
		}
		answer.Choice, answer.Confidence, answer.Probabilities = choice, confidence, map[string]float64{}
		for _, option := range slices.Sorted(maps.Keys(probabilities)) {
			if !inRange(probabilities[option]) {
				return nil, fmt.Errorf("the probability of %q is missing or not from 0 to 1", option)
			}
			answer.Probabilities[option] = *probabilities[option]
		}
	}
	return answer, nil
}

// checkAnswer checks that an answer fits its question, as Flink's two connections do.
func checkAnswer(answer *simulate.Answer, question *simulate.Question) error {
	want := simulate.Predicate
	if len(question.Options) > 0 {
		want = simulate.Choice
	}
	if answer.Type == simulate.Refusal {
		return nil
	}
	if answer.Type != want {
		return fmt.Errorf("an answer of type %q to a %s", answer.Type, want)
	}
	for _, option := range question.Options {
		if _, ok := answer.Probabilities[option.Value]; !ok {
			return fmt.Errorf("no probability for %q", option.Value)
		}
	}
	if len(answer.Probabilities) > len(question.Options) {
		return errors.New("a probability for something that is not an option")
	}
	if _, ok := answer.Probabilities[answer.Choice]; !ok && want == simulate.Choice {
		return fmt.Errorf("the choice %q is not an option", answer.Choice)
	}
	return nil
}
