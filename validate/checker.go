package validate

import (
	"slices"
	"strings"
)

// checker looks at one part of a job. It knows nothing of what runs it.
type checker struct {
	Stage stage
	// Reports lists the kinds of finding that Run may give. docs/reference/checks.md is
	// written from the Doc of each and from cmd/testdata/validate/checks/CODE.yaml.
	Reports []*Check
	Run     func(*pass)
}

// stage says when a checker runs, and on what.
type stage int

const (
	eachFile stage = iota
	wholeJob
	eachAgent
	// eachRouter finds what stops a router from running. It must be cheap.
	eachRouter
	// routerLints and agentLints find no errors, so ErrorsOnly skips them.
	routerLints
	agentLints
	// deployment looks at the whole job for what keeps it from deploying, although
	// its routers are sound. ErrorsOnly skips it, so that they can still be tried.
	deployment
	// configuration looks at routerctl.yaml.
	configuration
	afterAll
)

func (s stage) bearsOnRouting() bool {
	return s != routerLints && s != agentLints && s != deployment
}

// checkers lists every checker. Those of one stage run in this order, which
// matters: a later one keeps quiet about what an earlier one has explained.
var checkers = []checker{
	readableFile,
	fileShape,
	repeatedKeys,
	yamlFeatures,
	fileEntries,
	literalKeys,

	jobNames,

	agentProviders,
	routerNames,
	subagentCycles,

	readableRouter,
	routerLanguage,
	escalationArguments,
	candidateList,
	defaultModel,
	candidateDescriptions,
	fallbackFlag,
	routerStrategy,

	routerArguments,
	escalationReach,
	declaredCandidates,
	patternFlaws,
	ruleReach,
	unfinishedLints,
	candidateReach,
	candidateBindings,
	promptText,
	judgeInput,

	retryOptions,
	inlinePrompts,
	pythonModels,
	resourceArguments,

	serializedForm,
	routerSections,
	planSizes,
	modelFiles,
	unreleasedFeatures,
	routerPresence,

	configuredNames,

	ignoreComments,
}

// checksOf lists what the checkers report, by code.
func checksOf(checkers []checker) []Check {
	var all []Check
	for _, checker := range checkers {
		for _, check := range checker.Reports {
			all = append(all, *check)
		}
	}
	slices.SortFunc(all, func(a, b Check) int { return strings.Compare(a.Code, b.Code) })
	return slices.Compact(all)
}

func codesOf(checkers []checker) []string {
	var codes []string
	for _, check := range checksOf(checkers) {
		codes = append(codes, check.Code)
	}
	return codes
}
