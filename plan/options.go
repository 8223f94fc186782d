package plan

import (
	"fmt"
	"slices"
	"strconv"
)

// The job options that bear on routing.
const (
	OptionFailurePolicy = "error-handling-strategy"
	OptionMaxRetries    = "max-retries"
	OptionRetryWait     = "retry-wait-interval"
)

// The values of OptionFailurePolicy.
const (
	PolicyFail   = "FAIL"
	PolicyRetry  = "RETRY"
	PolicyIgnore = "IGNORE"
)

// OptionNames lists the job options that bear on routing in any profile.
func OptionNames() []string {
	return []string{OptionFailurePolicy, OptionMaxRetries, OptionRetryWait}
}

// FailurePolicies lists the values of OptionFailurePolicy.
func FailurePolicies() []string { return []string{PolicyFail, PolicyRetry, PolicyIgnore} }

// OptionDefault returns the value of an option that a job does not set.
// It reports false if the profile has no such option.
func (p Profile) OptionDefault(name string) (string, bool) {
	switch {
	case name == OptionMaxRetries:
		return strconv.Itoa(p.DefaultMaxRetries), true
	case name == OptionRetryWait:
		return "1", true
	case name == OptionFailurePolicy && p.FailurePolicy:
		return PolicyFail, true
	}
	return "", false
}

// DefaultJDK is the Java that a job runs on unless its user says otherwise.
const DefaultJDK = 17

// JDKs lists the versions of Java that routerctl knows, oldest first.
func JDKs() []int { return []int{11, 17, 21, 25} }

// ResolveJDK returns the JDK, or DefaultJDK for 0. It refuses one that JDKs does not list.
func ResolveJDK(jdk int) (int, error) {
	switch {
	case jdk == 0:
		return DefaultJDK, nil
	case !slices.Contains(JDKs(), jdk):
		return 0, fmt.Errorf("unknown JDK %d: use one of %v", jdk, JDKs())
	}
	return jdk, nil
}
