package plan_test

import (
	"fmt"
	"slices"
	"testing"

	"routerctl/plan"
)

func TestProfilesAreFoundByEachOfTheirNames(t *testing.T) {
	labels := map[string]string{
		"PR1042": "pr1042", "0.4": "0.4", "0.4.0": "0.4", "2026-12": "2026-12 (unreleased)",
	}
	for name, want := range labels {
		profile, err := plan.ProfileNamed(name)
		if err != nil || profile.Label() != want {
			t.Errorf("%s: got %q, %v; want %q", name, profile.Label(), err, want)
		}
	}
	if _, err := plan.ProfileNamed("0.5"); err == nil {
		t.Error("0.5 is taken for a profile")
	}
}

func TestADocumentGetsTheProfileThatWroteIt(t *testing.T) {
	const (
		api    = "org.apache.flink.agents.api.chat.model.routing.ModelRouter"
		later  = "org.apache.flink.agents.plan.routing.ModelRouter"
		java   = `"language": "java",`
		rules  = `"strategy_type": "rule_based"`
		tiers  = `"escalation_tiers": ["a", "b"]`
		decide = `"strategy_type": "decision_model"`
		policy = `"error-handling-strategy": "RETRY"`
	)
	descriptor := func(language, class, args string) string {
		const form = `{%s "target_module": "", "target_clazz": %q, "arguments": {%s}}`
		return fmt.Sprintf(form, language, class, args)
	}
	serialized := func(descriptor, options string) string {
		const form = `{"resource_providers": {"model_router": {"r": {"descriptor": %s}}},
			"config": {"conf_data": {%s}}}`
		return fmt.Sprintf(form, descriptor, options)
	}
	for _, test := range []struct {
		name, text string
		want       []string
	}{
		{"no language", descriptor("", api, rules), []string{"pr1042", "2026-12"}},
		{"0.4's class", descriptor(java, api, rules), []string{"0.4", "2026-12"}},
		{"a later class", descriptor(java, later, rules), []string{"2026-12"}},
		{"a later class and no language", descriptor("", later, rules), []string{"2026-12"}},
		{"tiers", descriptor(java, api, tiers), []string{"2026-12"}},
		{"a decision model", descriptor("", api, decide), []string{"2026-12"}},
		{"a Python router", descriptor(`"language": "python",`, api, rules), []string{"2026-12"}},
		{"a plan", serialized(descriptor(java, api, rules), ""), []string{"0.4", "2026-12"}},
		{"a leftover policy", serialized(descriptor(java, api, rules), policy), []string{"0.4", "pr1042"}},
		{"a policy", serialized(descriptor("", api, rules), policy), []string{"pr1042"}},
		{"bare arguments", "{" + rules + "}", []string{"2026-12"}},
		{"an agent file", "model_routers: [{name: r, type: java, clazz: " + api + "}]", []string{"2026-12"}},
	} {
		job := plan.Parse(plan.Source{Name: test.name, Data: []byte(test.text)})
		var got []string
		for _, profile := range job.DefaultProfiles() {
			got = append(got, profile.Name)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
		if got := job.Routers()[0].DefaultProfile().Name; got != test.want[0] {
			t.Errorf("%s: its router gets %s, want %s", test.name, got, test.want[0])
		}
	}
}
