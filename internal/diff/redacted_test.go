package diff

import (
	"fmt"
	"testing"

	"routerctl/plan"
)

func TestExtractsPlaceholderEqualsAKeyAndNothingElse(t *testing.T) {
	job := func(argument string) *plan.Job {
		return plan.Parse(plan.Source{Name: "plan.yaml", Data: fmt.Appendf(nil, `
chat_model_connections: [{name: c, clazz: com.acme.Connection, type: java, %s}]
chat_model_setups: [{name: m, clazz: com.acme.Setup, type: java, connection: c}]
model_routers: [{name: r, clazz: router, type: java, candidates: [m], strategy_type: rule_based}]
`, argument)})
	}
	for _, test := range []struct {
		written, extracted string
		same               bool
	}{
		{`api_key: abc`, `api_key: <redacted>`, true},
		{`api_key: "${KEY}"`, `api_key: <redacted>`, true},
		{`password: 123456`, `password: <redacted>`, true},
		{`headers: {X-Gateway-Key: abc}`, `headers: {X-Gateway-Key: <redacted>}`, true},
		{`credentials: {id: a, pin: 1}`, `credentials: {id: <redacted>, pin: <redacted>}`, true},
		{`url: "https://me:hunter2@a.test/v1"`, `url: "https://me:<redacted>@a.test/v1"`, true},
		{`url: "https://me:hunter2@a.test/v1"`, `url: "https://me:<redacted>@b.test/v1"`, false},
		{`model: gpt-4o`, `model: <redacted>`, false},
		{`timeout: 1`, `timeout: 1, api_key: <redacted>`, false},
		{`api_key: abc`, `api_key: abd`, false},
	} {
		written, extracted := job(test.written), job(test.extracted)
		changes := append(Changes(written, extracted, Options{}), Changes(extracted, written, Options{})...)
		if same := len(changes) == 0; same != test.same {
			t.Errorf("%s against %s: changes %v, want same = %v", test.written, test.extracted, changes, test.same)
		}
	}
}
