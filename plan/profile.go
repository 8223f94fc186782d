package plan

import (
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/flink"
)

// Profile is the behaviour of one version of Flink Agents, a field for each
// difference. Get one from ProfileNamed or Job.DefaultProfile.
type Profile struct {
	Name string
	// FailurePolicy: error-handling-strategy decides whether calls are retried
	// and what a failure does. Without it a failure is a failed response.
	FailurePolicy bool
	// DefaultMaxRetries applies where the job does not set max-retries.
	DefaultMaxRetries int
	// NonCandidateAbstains: a decision for a non-candidate goes to the default instead of failing.
	NonCandidateAbstains bool
	// ChecksFinishReason: a reply ended by length or content_filter is a failed call.
	ChecksFinishReason bool
	// ContentBlocks: judges see tool calls, tool result headers and media.
	ContentBlocks bool
	// FallbackNamesLatestFailure: a Java fallback event names the last model that failed, not the first pick.
	FallbackNamesLatestFailure bool
	// DecisionModels: the decision_model strategy exists.
	DecisionModels bool
	// Escalation: the escalation arguments exist.
	Escalation bool
	// WrapsContextCap: max_context_chars is cut to 32 bits instead of being refused when too large.
	// No profile does that.
	WrapsContextCap bool
	// PythonMCPInJava: a Java job's agent file may declare a Python MCP server.
	PythonMCPInJava bool
	// ReservesSubagentTools: no tool's name may start with _subagent_.
	ReservesSubagentTools bool

	// Unreleased: the behaviour is newer than any release.
	Unreleased bool
	// RoutersNeedLoader: Flink refuses model_routers in an agent file, so a job
	// loads such a file with the class that routerctl loader prints.
	RoutersNeedLoader bool
	// JavaRoutersOnly: a Python router is refused.
	JavaRoutersOnly bool
	// KnownNamesOnly: an agent file's keys and aliases are those of one release.
	// It refuses listen_to, sections of later versions, and what Aliases leaves out.
	KnownNamesOnly bool
	// PythonRefusesUnknownArguments: a Python chat connection or setup fails on an unknown argument.
	PythonRefusesUnknownArguments bool
	// DescriptorLanguage: Flink writes a descriptor's language, and requires it. Else it refuses one.
	DescriptorLanguage bool
	// RouterInAPI: a compiled plan names the Java router class of Flink's API, not of its plan module.
	RouterInAPI bool
	// RetryWaitInSeconds: routerctl's response events have total_retry_wait_sec, not _ms.
	RetryWaitInSeconds bool
	// RoutingBlockWithoutEscalation: their model_routing has no keys about escalation.
	RoutingBlockWithoutEscalation bool
	// StructuredOutputInResponse: a successful one has the key structured_output.
	StructuredOutputInResponse bool
	// DefaultAnthropicModel serves an Anthropic setup that names no model.
	DefaultAnthropicModel string
}

var (
	pr1042 = Profile{
		Name:                  "pr1042",
		FailurePolicy:         true,
		DefaultMaxRetries:     3,
		RouterInAPI:           true,
		DefaultAnthropicModel: "claude-sonnet-4-20250514",
	}
	release04 = Profile{
		Name:                          "0.4",
		NonCandidateAbstains:          true,
		ChecksFinishReason:            true,
		ContentBlocks:                 true,
		PythonMCPInJava:               true,
		ReservesSubagentTools:         true,
		RoutersNeedLoader:             true,
		JavaRoutersOnly:               true,
		KnownNamesOnly:                true,
		PythonRefusesUnknownArguments: true,
		DescriptorLanguage:            true,
		RouterInAPI:                   true,
		RetryWaitInSeconds:            true,
		RoutingBlockWithoutEscalation: true,
		StructuredOutputInResponse:    true,
		DefaultAnthropicModel:         "claude-sonnet-4-6",
	}
	newest = Profile{
		Name:                       "2026-12",
		NonCandidateAbstains:       true,
		ChecksFinishReason:         true,
		ContentBlocks:              true,
		FallbackNamesLatestFailure: true,
		DecisionModels:             true,
		Escalation:                 true,
		PythonMCPInJava:            true,
		ReservesSubagentTools:      true,
		Unreleased:                 true,
		DescriptorLanguage:         true,
		DefaultAnthropicModel:      "claude-sonnet-4-6",
	}
)

// ProfileNames lists the profiles, oldest first.
func ProfileNames() []string { return []string{pr1042.Name, release04.Name, newest.Name} }

// ProfileNamed returns the profile of that name. 0.4.0 is a name of 0.4.
func ProfileNamed(name string) (Profile, error) {
	if name == "0.4.0" {
		return release04, nil
	}
	for _, profile := range []Profile{pr1042, release04, newest} {
		if strings.EqualFold(name, profile.Name) {
			return profile, nil
		}
	}
	names := strings.Join(ProfileNames(), ", ")
	return Profile{}, fmt.Errorf("unknown Flink profile %q: use one of %s", name, names)
}

// LatestRelease returns the profile of the newest released Flink Agents.
func LatestRelease() Profile { return release04 }

// Label names the profile in text for people, such as "2026-12 (unreleased)".
func (p Profile) Label() string {
	if p.Unreleased {
		return p.Name + " (unreleased)"
	}
	return p.Name
}

// JavaRouterClass returns the class of a Java router in a compiled plan.
func (p Profile) JavaRouterClass() string {
	if p.RouterInAPI {
		return flink.APIRouter
	}
	return flink.JavaRouter
}

// Aliases lists the short names that an agent file may give as the class of a provider.
func (p Profile) Aliases(kind ResourceType, language Language) []string {
	aliases := flink.Aliases(string(kind), string(language))
	if p.KnownNamesOnly {
		return slices.DeleteFunc(aliases, flink.OutsideRelease)
	}
	return aliases
}
