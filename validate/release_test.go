package validate

import (
	"fmt"
	"strings"
	"testing"

	"routerctl/internal/flink"
	"routerctl/plan"
)

func codesIn(found []Diagnostic) string {
	var codes []string
	for _, d := range found {
		codes = append(codes, string(d.Severity)+" "+d.Code)
	}
	return strings.Join(codes, ", ")
}

// routedFile is a sound agent file. Its verbs take the router's type and the models' further arguments.
const routedFile = `
model_routers:
  - {name: r, clazz: router, type: %[1]s, candidates: [a, b], default_model: a,
     strategy_type: rule_based, strategy_args: {rules: {b: sql}}}
chat_model_setups:
  - {name: a, clazz: acme.Model, type: %[1]s, model: acme-1, %[2]s}
  - {name: b, clazz: acme.Model, type: %[1]s, model: acme-2, %[3]s}
tools:
  - {name: t, function: 'acme:t'}
  - {name: u, function: 'acme:u'}
prompts:
  - {name: shop, messages: [{role: system, content: 'Serve {shop}.'}]}
  - {name: copy, messages: [{role: system, content: 'Serve {shop}.'}]}
  - {name: polite, messages: [{role: system, content: 'Please serve {shop}.'}]}
  - {name: brief, messages: [{role: system, content: 'Be brief.'}]}
  - {name: review, text: 'Rate {input}'}
`

func routed(language, a, b string) string { return fmt.Sprintf(routedFile, language, a, b) }

func TestProfiles(t *testing.T) {
	const (
		tongyi    = "chat_model_connections: [{name: c, clazz: tongyi}]"
		listening = "actions: [{name: a, function: 'a:b', listen_to: [input]}]"
		reranking = "agents: []\nrerank_models: []"
	)
	java, python := routed("java", "", ""), routed("python", "", "")
	release := plan.LatestRelease()
	for _, tc := range []struct {
		name, text string
		options    Options
		want       string
	}{
		{"no loader", java, Options{Profile: release}, "error needs-loader"},
		{"loader", java, Options{Profile: release, Loader: true}, ""},
		{"a dry run needs no loader", java, Options{Profile: release, ErrorsOnly: true}, ""},
		{"Python", python, Options{Profile: release, Loader: true}, "error unsupported-feature"},
		{"removed alias", tongyi, Options{Profile: release}, "error unknown-class"},
		{"an alias with a period", "agents: []\nchat_model_connections: [{name: c, clazz: ollama.}]",
			Options{Profile: release}, "error unknown-class"},
		{"old key", listening, Options{Profile: release}, "error listen-to"},
		{"later section", reranking, Options{Profile: release}, "error recent-section"},
		{"a chosen profile", java, Options{}, ""},
		{"no chosen profile", java, Options{NoteUnreleased: true}, "note not-in-release"},
		{"no chosen profile, a loader", java, Options{NoteUnreleased: true, Loader: true}, ""},
		{"no loader helps Python", python, Options{NoteUnreleased: true}, "note not-in-release"},
		{"alias outside the release", tongyi, Options{NoteUnreleased: true}, "note no-router, note not-in-release"},
		{"unknown JDK", java, Options{JDK: 8}, "error bad-value"},
	} {
		if got := codesIn(Job(parse("f", []byte(tc.text)), tc.options)); got != tc.want {
			t.Errorf("%s: got %q, want %q", tc.name, got, tc.want)
		}
	}
}

func TestAPlanThatItsOwnFlinkRefusesIsNotPassedInSilence(t *testing.T) {
	const (
		form = `{actions: {}, resource_providers: {model_router: {r: {name: r, type: model_router,
  __resource_provider_type__: JavaResourceProvider, descriptor: {%s target_module: '', target_clazz: %s,
  arguments: {candidates: [a, b], strategy_type: rule_based, strategy_args: {rules: {b: x}}, %s}}}}}}`
		java  = "language: java,"
		tiers = "escalation_tiers: [a, b]"
	)
	for _, tc := range []struct {
		language, class, more string
		want                  Severity
	}{
		{java, flink.APIRouter, "", ""},
		{java, flink.JavaRouter, tiers, ""},
		{java, flink.APIRouter, tiers, Warning},
		{"", flink.APIRouter, tiers, Note},
		{"", flink.JavaRouter, "", Note},
	} {
		job := parse("f", fmt.Appendf(nil, form, tc.language, tc.class, tc.more))
		if got := levelOf(notInRelease.Code, job, Options{NoteUnreleased: true}); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestOnlyAnthropicsPythonSetupRefusesAdditionalKwargs(t *testing.T) {
	const form = "chat_model_setups: [{name: m, clazz: %s, model: x, additional_kwargs: {}}]"
	for class, want := range map[string]Severity{"anthropic": Warning, "openai": "", "ollama": ""} {
		job := parse("f", fmt.Appendf(nil, form, class))
		if got := levelOf(refusedArgument.Code, job, Options{Profile: plan.LatestRelease()}); got != want {
			t.Errorf("%s: got %q, want %q", class, got, want)
		}
	}
}

func TestARouterClassThatNoFlinkHas(t *testing.T) {
	const text = `{actions: {}, resource_providers: {model_router: {r: {name: r, type: model_router,
  __resource_provider_type__: JavaResourceProvider, descriptor: {target_clazz: zzz}}}}}`
	for _, name := range plan.ProfileNames() {
		profile, _ := plan.ProfileNamed(name)
		if got := levelOf(badRouterClass.Code, parse("f", []byte(text)), Options{Profile: profile}); got != Error {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBindings(t *testing.T) {
	const uneven = "warning uneven-candidates"
	for _, tc := range []struct{ a, b, want string }{
		{"prompt: shop", "prompt: copy", ""},
		{"tools: [t, u]", "tools: [u, t]", ""},
		{"", "prompt: shop", uneven},
		{"prompt: brief", "prompt: shop", uneven},
		{"prompt: polite", "prompt: shop", "note uneven-candidates"},
		{"tools: [t]", "tools: [u]", uneven + ", " + uneven},
		{"", "prompt: review", uneven + ", warning rules-miss-prompt-text"},
	} {
		job := parse("f", []byte(routed("java", tc.a, tc.b)))
		if got := codesIn(Job(job, Options{})); got != tc.want {
			t.Errorf("%q beside %q: got %q, want %q", tc.a, tc.b, got, tc.want)
		}
	}
}

func TestStaleNames(t *testing.T) {
	const stale = "warning stale-name"
	jobs := []*plan.Job{parse("f", []byte(routed("java", "", "")))}
	for config, want := range map[string]string{
		"fakes: {a: {}}\nlabels: {hard: b}\nprices: {models: {a: {}, acme-2: {}}}": "",
		"fakes: {old: {}}":                               stale,
		"labels: {a: old}":                               stale,
		"prices: {models: {old: {}}}":                    stale,
		"prices: {models: {gpt-4o: {}}}":                 "note stale-name",
		"fakes: {old: {}} # routerctl:ignore stale-name": "",
	} {
		source := plan.Source{Name: "routerctl.yaml", Data: []byte(config)}
		if got := codesIn(StaleNames(source, jobs, Options{})); got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}

func TestStandInWithAClasspath(t *testing.T) {
	classes, err := OpenClasses([]string{t.TempDir()}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer classes.Close()
	job := parse("f", []byte("{candidates: [a], strategy_type: custom, strategy_executor_class: a.B}"))
	options := Options{Executors: []string{"a.B"}, StandIns: []string{"a.B"}, Classes: classes}
	if got := codesIn(Job(job, options)); got != "warning stand-in-only" {
		t.Errorf("got %q", got)
	}
}
