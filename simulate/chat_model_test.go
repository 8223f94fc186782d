package simulate_test

import "testing"

func TestAnInlinePromptFailsEveryCall(t *testing.T) {
	const (
		inline = "prompt: {template: Be brief.}"
		router = "fallback: true, strategy_type: rule_based, strategy_args: {rules: {pro: sql}}"
	)
	request := chat(user("hi"))
	runRows(t, []row{
		{name: "in Java, with retries", router: router, lite: inline, request: request,
			retries: 1, policy: "RETRY", want: want{"calls": "lite lite mid", "final": "mid"}},
		{name: "in Python, at once", router: router, lite: inline + ", type: python", request: request,
			retries: 1, policy: "RETRY", want: want{"calls": "lite mid", "final": "mid"}},
	})
}
