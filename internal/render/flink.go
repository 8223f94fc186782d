package render

import (
	"strings"

	"routerctl/plan"
)

// flinkVersions words the names of profiles, which JSON joins with commas, for people.
func flinkVersions(names string) string {
	var versions []string
	for name := range strings.SplitSeq(names, ",") {
		version := "Flink " + name
		if profile, _ := plan.ProfileNamed(name); profile.Unreleased {
			version = "unreleased " + version
		}
		versions = append(versions, version)
	}
	return strings.Join(versions, " and ")
}
