package live

import (
	"errors"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"routerctl/plan"
	"routerctl/simulate"
)

var (
	whichModel = &simulate.Question{
		Name: "model", Instructions: "Pick one.", Input: "USER: hi",
		Options: []simulate.Option{{Value: "pro", Description: "code"}, {Value: "mid", Description: "chat"}},
	}
	isItGood = &simulate.Question{Name: "quality", Instructions: "Good?", Input: "USER: hi"}
)

// The same choice in both protocols.
const (
	openAIChoice = `{"model":"x","answers":[{"type":"choice","name":"model","choice":"pro","confidence":0.6,` +
		`"probabilities":[{"value":"pro","probability":0.8},{"value":"mid","probability":0.2}]}],"usage":{"input_tokens":31,"output_tokens":2}}`
	typeSafeChoice = `{"model":"x","answers":{"model":{"type":"choice","choice":"pro","confidence":0.6,` +
		`"probabilities":{"pro":0.8,"mid":0.2}}},"usage":{"input_tokens":31,"output_tokens":2}}`
)

func decisionRouter(t *testing.T, protocol string) *plan.Router {
	return routerOf(t, `
agents:
  - name: a
    decision_model_connections: [{name: c, clazz: `+protocol+`}]
    decision_model_setups: [{name: dm, clazz: `+protocol+`, connection: c, model: x}]
    model_routers: [{name: r, clazz: router, type: java, candidates: [pro, mid], strategy_type: decision_model, strategy_args: {decision_model: dm}}]`)
}

func deciding(question *simulate.Question) *simulate.Call {
	return &simulate.Call{DurableID: "decide:r", Model: "dm", Purpose: simulate.ForDecision, Question: question}
}

func decide(t *testing.T, protocol, reply string, question *simulate.Question) (simulate.Answer, received, error) {
	t.Helper()
	s := serve(t, replying(http.StatusOK, reply))
	models := newRig(t, s, Options{Live: true, Getenv: environment}).models(t, decisionRouter(t, protocol))
	answer, err := models.Decide(t.Context(), deciding(question))
	wantRequests(t, s, 1)
	return answer, s.seen()[0], err
}

func TestDecisionProtocols(t *testing.T) {
	choice := simulate.Answer{Type: simulate.Choice, Choice: "pro", Confidence: new(0.6), Probabilities: map[string]float64{"pro": 0.8, "mid": 0.2}}
	likely := simulate.Answer{Type: simulate.Predicate, Probability: 0.9}
	choice.Usage = &simulate.Usage{Input: 31, Output: 2}
	var uncounted simulate.Provenance
	const noTokens = `"usage":{"input_tokens":0,"output_tokens":0}}`
	for _, test := range []struct {
		protocol, reply, body string
		question              *simulate.Question
		want                  simulate.Answer
	}{
		{
			openAI, openAIChoice, `{"model":"x","input":"USER: hi","questions":[{"name":"model","type":"choice","instructions":"Pick one.",
				"choices":[{"value":"pro","description":"code"},{"value":"mid","description":"chat"}]}]}`, whichModel, choice,
		},
		{
			openAI, `{"model":"x","answers":[{"type":"predicate","name":"quality","probability":0.9}],` + noTokens,
			`{"model":"x","input":"USER: hi","questions":[{"name":"quality","type":"predicate","instructions":"Good?"}]}`,
			isItGood, simulate.Answer{Provenance: uncounted, Type: simulate.Predicate, Probability: 0.9},
		},
		{
			openAI, `{"model":"x","answers":[{"type":"refusal","name":"quality"}],` + noTokens,
			`{"model":"x","input":"USER: hi","questions":[{"name":"quality","type":"predicate","instructions":"Good?"}]}`,
			isItGood, simulate.Answer{Provenance: uncounted, Type: simulate.Refusal},
		},
		{
			typeSafe, typeSafeChoice,
			`{"model":"x","state":"USER: hi","questions":{"model":{"type":"choice","instructions":"Pick one.","criteria":{"pro":"code","mid":"chat"}}}}`, whichModel, choice,
		},
		{
			typeSafe, `{"model":"x","answers":{"quality":{"type":"noul","noul":0.9}},"usage":{}}`,
			`{"model":"x","state":"USER: hi","questions":{"quality":{"type":"noul","instructions":"Good?"}}}`, isItGood, likely,
		},
	} {
		got, sent, err := decide(t, test.protocol, test.reply, test.question)
		got.Origin, got.Latency = "", 0
		if err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, %v, want %+v", test.reply, got, err, test.want)
		}
		wantJSON(t, sent.body, test.body)
		url, variable := "api.openai.com/v1/decisions", "OPENAI_API_KEY"
		if test.protocol == typeSafe {
			url, variable = "api.typesafe.ai/v1/systemone", "TYPESAFE_API_KEY"
		}
		if sent.url != url || sent.header.Get("Authorization") != "Bearer "+environment(variable) {
			t.Errorf("sent to %s with %v", sent.url, sent.header)
		}
	}
}

func TestOptionsKeepTheirOrder(t *testing.T) {
	if got, err := encode(criteria(whichModel.Options)); err != nil || string(got) != `{"pro":"code","mid":"chat"}`+"\n" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestR75AnInvalidDecisionIsAFailedCall(t *testing.T) {
	for name, edits := range map[string][]string{
		"omits a probability":    {`,{"value":"mid","probability":0.2}`, ``, `,"mid":0.2`, ``},
		"chooses ultra":          {`"choice":"pro"`, `"choice":"ultra"`},
		"lacks the answer model": {`"name":"model"`, `"name":"other"`, `{"model":{`, `{"other":{`},
		"has no answers":         {`"answers"`, `"other"`},
		"has another answer":     {`"answers":[`, `"answers":[{"type":"refusal","name":"x"},`, `"answers":{`, `"answers":{"x":{},`},
		"has another option":     {`0.2}]`, `0.2},{"value":"x","probability":0}]`, `"mid":0.2`, `"mid":0.2,"x":0`},
		"is a predicate":         {`"type":"choice","name"`, `"type":"predicate","probability":1,"name"`, `"type":"choice"`, `"type":"noul","noul":1`},
		"goes over 1":            {`0.8`, `1.5`},
		"has a null probability": {`0.8`, `null`},
		"quotes a number":        {`0.8`, `"0.8"`},
		"has a bad confidence":   {`0.6`, `-0.1`},
	} {
		for protocol, reply := range map[string]string{openAI: openAIChoice, typeSafe: typeSafeChoice} {
			answer, _, err := decide(t, protocol, strings.NewReplacer(edits...).Replace(reply), whichModel)
			if _, failed := errors.AsType[*failure](err); !failed || answer.Type != "" || answer.Usage == nil {
				t.Errorf("%s reply that %s: got %+v, %v", protocol, name, answer, err)
			}
		}
	}
}
