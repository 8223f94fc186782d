package simulate

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"routerctl/plan"
)

// retryLimit bounds the work that one failing request can cause. With Flink's
// doubling waits, twenty retries already take twelve days.
const retryLimit = 1000

// policy is what a job does about failures.
type policy struct {
	retries  int
	interval time.Duration
	// ignore drops a failed request; failsJob makes it the end of the job.
	ignore, failsJob bool
}

func newPolicy(profile plan.Profile, settings map[string]string) (policy, error) {
	retries, err := wholeNumber(profile, settings, plan.OptionMaxRetries)
	if err != nil {
		return policy{}, err
	}
	if retries > retryLimit {
		return policy{}, fmt.Errorf("max-retries is %d; routerctl simulates at most %d", retries, retryLimit)
	}
	seconds, err := wholeNumber(profile, settings, plan.OptionRetryWait)
	if err != nil {
		return policy{}, err
	}
	p := policy{retries: retries, interval: time.Duration(seconds) * time.Second}
	if !profile.FailurePolicy {
		return p, nil
	}
	switch name := settings[plan.OptionFailurePolicy]; strings.ToUpper(strings.TrimSpace(name)) {
	case "", plan.PolicyFail:
		p.retries, p.failsJob = 0, true
	case plan.PolicyRetry:
		p.failsJob = true
	case plan.PolicyIgnore:
		p.retries, p.ignore = 0, true
	default:
		return policy{}, fmt.Errorf("error-handling-strategy is %q: use FAIL, RETRY or IGNORE", name)
	}
	return p, nil
}

// wholeNumber reads an option in which a negative value means 0.
func wholeNumber(profile plan.Profile, settings map[string]string, name string) (int, error) {
	text, ok := settings[name]
	if !ok {
		text, _ = profile.OptionDefault(name)
	}
	number, err := strconv.ParseInt(strings.TrimSpace(text), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("%s is %q: it takes a whole number", name, text)
	}
	return max(0, int(number)), nil
}

// longestWait stands for any wait too long to add up: about 146 years.
const longestWait = time.Duration(math.MaxInt64 / 2)

// wait returns the pause before a retry, counted from 1.
func (p policy) wait(retry int) time.Duration {
	return time.Duration(min(math.Ldexp(float64(p.interval), retry-1), float64(longestWait/2)))
}
