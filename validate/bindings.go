package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"routerctl/plan"
)

var (
	inlinePrompt = &Check{
		Code:     "inline-prompt",
		Severity: Warning,
		Doc: "A chat model's `prompt` is a `Prompt` object instead of a prompt's name. The plan " +
			"deploys, but the object reaches the workers as a plain map, and every call to the " +
			"model fails.",
	}
	unevenCandidates = &Check{
		Code:     "uneven-candidates",
		Severity: Warning,
		Doc: "A candidate lacks a prompt, a prompt's placeholder, a tool or a skill that " +
			"another one binds. These belong to the model and not to the request, so such a " +
			"candidate is sent less, or nothing at all. Prompts that differ only in their " +
			"wording get a note.",
	}
	rulesMissPromptText = &Check{
		Code:     "rules-miss-prompt-text",
		Severity: Warning,
		Doc: "A candidate's prompt fills the user's message from `prompt_args`, which no rule " +
			"can see. Rules search only the request's own last user message, so if the text " +
			"travels as an argument, as in Flink's own examples, every request takes the " +
			"default. Where the job also sends the text as a message, silence the finding.",
	}
)

var inlinePrompts = checker{
	Stage:   agentLints,
	Reports: []*Check{inlinePrompt},
	Run:     lintInlinePrompts,
}

func lintInlinePrompts(p *pass) {
	for _, model := range p.agent.Resources {
		prompt := model.Args.Field("prompt")
		if model.Type == plan.ChatModel && prompt.Value.Is(plan.Map) && !p.explained[prompt.Key] {
			p.report(inlinePrompt, prompt.Key,
				"chat model %q has an inline prompt, so every call to it fails", model.Name).
				hint("declare the prompt as a resource of its own, and give its name here")
		}
	}
}

// binding is what a candidate's chat model adds to every request.
type binding struct {
	// item is the candidate's place in the router's list.
	item  *plan.Node
	model *plan.Resource
	// prompt is nil if there is none, or if the plan does not show it.
	prompt []plan.PromptMessage
}

func (b binding) hasPrompt() bool { return !b.model.Args.Get("prompt").Is(plan.Null) }

// bindings returns those of the candidates that are declared.
func (p *pass) bindings() []binding {
	var all []binding
	for _, item := range p.router.Args.Get("candidates").Elements() {
		if model := p.resource(plan.ChatModel, item.Str()); model != nil {
			prompt, _ := p.agent.BoundPrompt(model)
			all = append(all, binding{item, model, prompt})
		}
	}
	return all
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\w+\}`) })

// placeholders lists what prompt_args fill in a prompt, once for each prompt of a job.
func (p *pass) placeholders(prompt []plan.PromptMessage) []string {
	if len(prompt) == 0 {
		return nil
	}
	names, known := p.promptPlaceholders[&prompt[0]]
	if !known {
		for _, message := range prompt {
			names = append(names, placeholder().FindAllString(message.Content, -1)...)
		}
		p.promptPlaceholders[&prompt[0]] = names
	}
	return names
}

var candidateBindings = checker{
	Stage:   routerLints,
	Reports: []*Check{unevenCandidates},
	Run:     lintBindings,
}

func lintBindings(p *pass) {
	if p.routerFailed {
		return
	}
	all := p.bindings()
	lintBoundPrompts(p, all)
	for _, key := range []string{"tools", "skills"} {
		namesOf := func(b binding) []string {
			var names []string
			for _, item := range b.model.Args.Get(key).Elements() {
				names = append(names, item.Text)
			}
			return names
		}
		for _, gap := range gapsAmong(all, namesOf) {
			p.report(unevenCandidates, gap.lacking.item, "candidate %q lacks the %s %q, which %q binds",
				gap.lacking.model.Name, strings.TrimSuffix(key, "s"), gap.name, gap.having.model.Name).
				hint("give every candidate the same %s, or a request that needs them fails on this one", key).
				related(gap.having.model.Args.Field(key).Key.Pos, "bound here")
		}
	}
}

func lintBoundPrompts(p *pass, all []binding) {
	first := slices.IndexFunc(all, binding.hasPrompt)
	if first < 0 {
		return
	}
	var shown []binding
	for _, b := range all {
		if !b.hasPrompt() {
			reportBareCandidate(p, b, all[first])
		} else if b.prompt != nil {
			shown = append(shown, b)
		}
	}
	gaps := gapsAmong(shown, func(b binding) []string { return p.placeholders(b.prompt) })
	for _, gap := range gaps {
		p.report(unevenCandidates, gap.lacking.item,
			"the prompt of candidate %q lacks %s, so it is never sent what %q gets there",
			gap.lacking.model.Name, gap.name, gap.having.model.Name).
			hint("bind the same prompt to every candidate").
			related(promptPos(gap.having), "the other prompt is bound here")
	}
	differs := func(b binding) bool { return !slices.Equal(b.prompt, shown[0].prompt) }
	if other := slices.IndexFunc(shown, differs); other >= 0 && gaps == nil {
		p.report(unevenCandidates, shown[other].item, "candidates %q and %q bind different prompts",
			shown[0].model.Name, shown[other].model.Name).level(Note).
			hint("make sure that both ask for the same answer")
	}
}

func reportBareCandidate(p *pass, bare, bound binding) {
	effect := "it gets the request's messages alone"
	if names := p.placeholders(bound.prompt); names != nil {
		effect = "it is never sent what fills " + names[0]
	}
	p.report(unevenCandidates, bare.item, "candidate %q lacks the prompt that %q binds, so %s",
		bare.model.Name, bound.model.Name, effect).
		hint("bind the same prompt to every candidate").
		related(promptPos(bound), "bound here")
}

func promptPos(b binding) plan.Pos { return b.model.Args.Field("prompt").Key.Pos }

// gap is a name that one candidate has and another lacks.
type gap struct {
	name            string
	having, lacking binding
}

// gapsAmong returns the first gap of each candidate that has one.
func gapsAmong(all []binding, namesOf func(binding) []string) []gap {
	var union []string
	owners := map[string]binding{}
	for _, b := range all {
		for _, name := range namesOf(b) {
			if _, seen := owners[name]; !seen {
				owners[name] = b
				union = append(union, name)
			}
		}
	}
	var gaps []gap
	for _, b := range all {
		own := map[string]bool{}
		for _, name := range namesOf(b) {
			own[name] = true
		}
		if i := slices.IndexFunc(union, func(name string) bool { return !own[name] }); i >= 0 {
			gaps = append(gaps, gap{name: union[i], having: owners[union[i]], lacking: b})
		}
	}
	return gaps
}

var promptText = checker{
	Stage:   routerLints,
	Reports: []*Check{rulesMissPromptText},
	Run:     lintPromptText,
}

func lintPromptText(p *pass) {
	if len(p.router.Strategy.Rules) == 0 {
		return
	}
	for _, b := range p.bindings() {
		name := userPlaceholder(b.prompt)
		if name == "" {
			continue
		}
		p.report(rulesMissPromptText, p.router.Strategy.Args.Field("rules").Key,
			"rules cannot see prompt_args, which fill %s in the prompt of %q", name, b.model.Name).
			hint("send the text to route on as the request's last user message, " +
				"or use llm_judge or a custom executor, which see prompt_args")
		return
	}
}

// userPlaceholder returns the first placeholder of a prompt's user messages, or "".
func userPlaceholder(prompt []plan.PromptMessage) string {
	for _, message := range prompt {
		if message.Role != "user" {
			continue
		}
		if name := placeholder().FindString(message.Content); name != "" {
			return name
		}
	}
	return ""
}
