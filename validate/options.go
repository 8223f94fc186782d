package validate

import (
	"errors"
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

var retryOptions = checker{
	Stage:   agentLints,
	Reports: []*Check{ignoredOption, badOption},
	Run:     lintOptions,
}

func lintOptions(p *pass) {
	if p.agent.Parent != nil {
		return
	}
	for _, option := range p.agent.Config.Entries() {
		switch key := option.Key.Text; key {
		case plan.OptionFailurePolicy:
			lintPolicy(p, option)
		case plan.OptionMaxRetries, plan.OptionRetryWait:
			lintRetryOption(p, option)
		default:
			meant := strings.ToLower(strings.ReplaceAll(key, "_", "-"))
			if slices.Contains(plan.OptionNames(), meant) {
				p.report(ignoredOption, option.Key, "Flink has no option %q", key).
					hint("did you mean %q?", meant)
			}
		}
	}
}

func (p *pass) policy() string {
	return strings.ToUpper(p.agent.Options[plan.OptionFailurePolicy])
}

func lintPolicy(p *pass, option plan.Field) {
	switch {
	case !p.Profile.FailurePolicy:
		p.report(ignoredOption, option.Key, "Flink %s has no %s", p.Profile.Name, option.Key.Text).
			hint("remove it; max-retries alone decides")
	case !slices.Contains(plan.FailurePolicies(), p.policy()):
		p.report(badOption, option.Value, "unknown %s %q", option.Key.Text, option.Value.Text).
			hint("%s", suggest.Hint(p.policy(), plan.FailurePolicies()))
	}
}

func lintRetryOption(p *pass, option plan.Field) {
	key := option.Key.Text
	// Flink gives the value's text to Integer.parseInt, so even 2.0 fails.
	_, err := strconv.ParseInt(option.Value.Text, 10, 32)
	neverRetries := slices.Contains([]string{"", plan.PolicyFail, plan.PolicyIgnore}, p.policy())
	switch {
	case errors.Is(err, strconv.ErrRange):
		p.report(badOption, option.Value, "%s does not fit a Java int", key)
	case err != nil:
		p.wrongType(badOption, option.Value, key, "a whole number")
	case p.Profile.FailurePolicy && neverRetries:
		p.report(ignoredOption, option.Key, "%s has no effect unless error-handling-strategy is RETRY", key).
			hint("set that, or remove this")
	}
}
