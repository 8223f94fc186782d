package validate

import (
	"slices"
	"strconv"
	"strings"

	"routerctl/internal/suggest"
	"routerctl/plan"
)

var (
	ignoredOption = &Check{
		Code:     "ignored-option",
		Severity: Warning,
		Doc: "A job option has no effect. In `pr1042`, `max-retries` and `retry-wait-interval` " +
			"need `error-handling-strategy: RETRY`. Later versions always retry, and have no " +
			"`error-handling-strategy`.",
	}
	badOption = &Check{
		Code:     "bad-option",
		Severity: Warning,
		Doc: "A retry option has a value that Flink cannot read. The plan loads, and the first " +
			"chat request fails.",
	}
)

// jobOptions lists the options that bear on routing.
func jobOptions() []string {
	return []string{"error-handling-strategy", "max-retries", "retry-wait-interval"}
}

var retryOptions = checker{
	Stage:   agentLints,
	Reports: []*Check{ignoredOption, badOption},
	Run:     lintOptions,
}

func lintOptions(p *pass) {
	if p.agent.Parent != nil {
		return
	}
	policies := []string{"FAIL", "RETRY", "IGNORE"}
	policy := strings.ToUpper(p.agent.Options["error-handling-strategy"])
	for _, option := range p.agent.Config.Entries() {
		switch key, value := option.Key.Text, option.Value; key {
		case "error-handling-strategy":
			if !p.Profile.FailurePolicy {
				p.report(ignoredOption, option.Key, "Flink %s has no error-handling-strategy", p.Profile.Name).
					hint("remove it; max-retries alone decides")
			} else if !slices.Contains(policies, policy) {
				p.report(badOption, value, "unknown error-handling-strategy %q", value.Text).
					hint("%s", suggest.Hint(policy, policies))
			}
		case "max-retries", "retry-wait-interval":
			if _, err := strconv.Atoi(value.Text); err != nil && value.Kind != plan.Number {
				p.wrongType(badOption, value, key, "a whole number")
			} else if p.Profile.FailurePolicy && (policy == "" || policy == "FAIL" || policy == "IGNORE") {
				p.report(ignoredOption, option.Key, "%s has no effect unless error-handling-strategy is RETRY", key).
					hint("set that, or remove this")
			}
		default:
			if meant := strings.ToLower(strings.ReplaceAll(key, "_", "-")); slices.Contains(jobOptions(), meant) {
				p.report(ignoredOption, option.Key, "Flink has no option %q", key).
					hint("did you mean %q?", meant)
			}
		}
	}
}
