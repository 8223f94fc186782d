package extract

import (
	"fmt"
	"slices"
	"strings"

	"routerctl/plan"
)

// orderFaults names each router whose rules or candidates stand in another
// order in the mirrored run, and so would in some JVMs.
func orderFaults(job, mirrored *plan.Job) []string {
	again := map[string]*plan.Router{}
	for _, router := range mirrored.Routers() {
		again[router.Path()] = router
	}
	var faults []string
	for _, router := range job.Routers() {
		other := again[router.Path()]
		if other == nil {
			continue
		}
		if reordered(ruleNames(router), ruleNames(other)) {
			faults = append(faults, fmt.Sprintf(
				"router %s: the priority of its rules (%s) changes between JVM starts, as the order of Map.of does\n"+
					"put them one by one into a LinkedHashMap, the most important first",
				router.Path(), strings.Join(ruleNames(router), ", ")))
		}
		if reordered(candidateNames(router), candidateNames(other)) {
			faults = append(faults, fmt.Sprintf(
				"router %s: the order of its candidates changes between JVM starts, as that of Set.of does\n"+
					"list them in the order in which they should fall back", router.Path()))
		}
	}
	slices.Sort(faults)
	return faults
}

func reordered(a, b []string) bool {
	sameNames := slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
	return sameNames && !slices.Equal(a, b)
}

// ruleNames reads the arguments, which the first routers, with their strategy_clazz, also have.
func ruleNames(router *plan.Router) (names []string) {
	for _, rule := range router.Args.Get("strategy_args").Get("rules").Entries() {
		names = append(names, rule.Key.Text)
	}
	return names
}

func candidateNames(router *plan.Router) (names []string) {
	for _, candidate := range router.Args.Get("candidates").Elements() {
		names = append(names, candidate.Text)
	}
	return names
}
