package validate

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"routerctl/internal/flink"
	"routerctl/internal/secret"
	"routerctl/internal/suggest"
	"routerctl/plan"
)

var (
	undeclaredReference = &Check{
		Code:     "undeclared-reference",
		Severity: Warning,
		Doc: "A chat model has no connection, or names a connection, prompt or tool that is " +
			"not declared. It fails on first use. Models of your own classes are checked only " +
			"when a router uses them, and prompts and tools are not checked where an MCP " +
			"server may supply them.",
	}
	implicitPython = &Check{
		Code:     "implicit-python",
		Severity: Warning,
		Doc: "A chat model or connection in a Java job has no `type`, which means `python` " +
			"even there. Write `type: python` if that is meant. The same goes for a router " +
			"without `type` in a file whose actions are all Java, or that has no actions and " +
			"only Java chat models.",
	}
	foreignArgument = &Check{
		Code:     "foreign-argument",
		Severity: Warning,
		Doc: "A model or connection has an argument that its class ignores, because that name " +
			"is the other language's or another provider's. A shared connection that no model " +
			"uses is left alone.",
	}
	unexpandedVariable = &Check{
		Code:     "unexpanded-variable",
		Severity: Warning,
		Doc: "An argument holds `${NAME}`. Flink never expands variables, so the provider gets " +
			"those very characters. Where your deployment fills them in, turn the check off.",
	}
	literalKey = &Check{
		Code:     "literal-key",
		Severity: Warning,
		Doc: "An API key, token or password is written in the plan, where everyone who can " +
			"read the repository has it. It is known by its argument's name, by a provider's " +
			"prefix such as `sk-`, or by its place in a URL. Placeholders such as `EMPTY` are " +
			"left alone. routerctl masks keys in all that it prints.",
	}
)

var resourceArguments = checker{
	Stage: agentLints,
	Reports: []*Check{
		undeclaredReference, implicitPython, foreignArgument, ignoredArgument,
		unexpandedVariable,
	},
	Run: lintResources,
}

func lintResources(p *pass) {
	routed := map[string]bool{}
	for _, router := range p.agent.Routers {
		routed[router.Strategy.JudgeModel] = true
		for _, candidate := range router.Candidates {
			routed[candidate.Name] = true
		}
	}
	hasMCP, connected := false, map[string]bool{}
	for _, resource := range p.agent.Resources {
		hasMCP = hasMCP || resource.Type == "mcp_server"
		connected[resource.Args.Get("connection").Str()] = true
	}
	for _, resource := range p.agent.Resources {
		section := flink.SectionFor(string(resource.Type))
		if section == nil || !section.Descriptors || section.Recent || section.Key == "subagents" {
			continue
		}
		if resource.Type == plan.ChatModel && (resource.Provider != "" || routed[resource.Name]) {
			lintReferences(p, resource, hasMCP)
		}
		idle := resource.Shared && resource.Type == plan.ChatModelConnection && !connected[resource.Name]
		if !lintLanguage(p, resource) && !idle {
			lintForeignArguments(p, resource)
		}
		lintMisspeltArguments(p, resource)
		if resource.Type != plan.ModelRouter {
			lintVariables(p, resource.Args)
		} else if resource.Args.Get("strategy_type").Str() == string(plan.Custom) {
			// Other strategies take patterns and templates, in which ${ may be meant.
			lintVariables(p, resource.Args.Get("strategy_args"))
		}
	}
}

func lintReferences(p *pass, model *plan.Resource, hasMCP bool) {
	require := func(kind plan.ResourceType, name *plan.Node) {
		if name.Is(plan.String) && p.resource(kind, name.Text) == nil {
			p.reportUndeclared(undeclaredReference, kind, name)
		}
	}
	if model.Args.Get("connection").Is(plan.Null) && model.Provider != "" {
		p.missing(undeclaredReference, nameOf(model), model.Args, []string{"connection"},
			"connection", "the chat model has no connection").
			orHint("name one of the chat model connections")
	}
	require(plan.ChatModelConnection, model.Args.Get("connection"))
	if hasMCP {
		return
	}
	// On a judge, to bind them at all is the fault.
	if prompt := model.Args.Field("prompt"); !p.explained[prompt.Key] {
		require(plan.PromptResource, prompt.Value)
	}
	tools := model.Args.Field("tools")
	for _, tool := range tools.Value.Elements() {
		if !p.explained[tools.Key] && tool.Text != "load_skill" && tool.Text != "bash" {
			require(plan.ToolResource, tool)
		}
	}
}

// lintLanguage reports whether the resource is Python only for want of a type.
func lintLanguage(p *pass, resource *plan.Resource) bool {
	if p.file.Shape != plan.AgentFile || resource.Node.Get("type") != nil || p.hasFault(resource.Node) {
		return false
	}
	chat := resource.Type == plan.ChatModel || resource.Type == plan.ChatModelConnection
	if chat && p.file.Language == plan.Java ||
		resource.Type == plan.ModelRouter && p.file.Language == plan.Python && p.looksLikeJava() {
		p.report(implicitPython, nameOf(resource),
			"%s %q has no type, so it is Python", noun(resource.Type), resource.Name).
			hint("add type: java, or type: python if that is meant")
		return true
	}
	return false
}

// looksLikeJava reports whether all that shows the job's language, but for its routers, is Java.
func (p *pass) looksLikeJava() bool {
	if slices.ContainsFunc(scopesOf(p.file.Root), func(scope *plan.Node) bool {
		return len(scope.Get("actions").Elements()) > 0
	}) {
		return hasOnlyJavaActions(p.file.Root)
	}
	models := map[plan.Language]bool{}
	for _, resource := range p.agent.Resources {
		if resource.Type == plan.ChatModel {
			models[resource.Language] = true
		}
	}
	return models[plan.Java] && !models[plan.Python]
}

// lintMisspeltArguments finds a near miss of a common argument that is itself absent.
func lintMisspeltArguments(p *pass, resource *plan.Resource) {
	common := flink.CommonArguments(string(resource.Type), string(resource.Language), resource.Provider)
	for _, field := range resource.Args.Entries() {
		key := field.Key.Text
		if common == nil || slices.Contains(common, key) || p.explained[field.Key] {
			continue
		}
		// A longer name, such as iam_url beside url, is another argument.
		meant := suggest.Nearest(key, common)
		if meant != "" && len(key) <= len(meant)+2 && resource.Args.Get(meant) == nil {
			p.report(ignoredArgument, field.Key, "the %s ignores the argument %q", noun(resource.Type), key).
				hint("did you mean %q?", meant)
		}
	}
}

func lintForeignArguments(p *pass, resource *plan.Resource) {
	language := string(resource.Language)
	foreign := flink.OtherLanguageArguments(string(resource.Type), language, resource.Provider)
	address := ""
	if resource.Type == plan.ChatModelConnection {
		address = flink.URLArgument(language, resource.Provider)
	}
	for _, field := range resource.Args.Entries() {
		key := field.Key.Text
		instead, ignored := foreign[key]
		if address != "" && key != address &&
			slices.Contains([]string{"base_url", "api_base_url", "api_base", "endpoint", "url"}, key) {
			instead, ignored = address, true
		}
		if !ignored || field.Value.Kind == plan.Null || p.explained[field.Key] {
			continue
		}
		found := p.report(foreignArgument, field.Key,
			"the %s %s %s ignores %q", language, resource.Provider, noun(resource.Type), key)
		found.hint("only the other language reads it")
		if instead != "" {
			found.hint("it reads %q", instead)
		}
	}
}

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[A-Za-z_][^}]*\}`) })

func lintVariables(p *pass, node *plan.Node) {
	if strings.Contains(node.Str(), "${") {
		if span := variable().FindStringIndex(node.Text); span != nil && !p.explained[node] {
			p.report(unexpandedVariable, node, "Flink does not expand variables").
				hint("fill the value in before Flink reads the file, or set it in code").
				inside(span[0], span[1])
		}
	}
	for _, item := range node.Elements() {
		lintVariables(p, item)
	}
	for _, field := range node.Entries() {
		// In a prompt, ${price} is a dollar sign and a placeholder.
		if field.Key.Text != "prompt" && field.Key.Text != "instructions" {
			lintVariables(p, field.Value)
		}
	}
}

var literalKeys = checker{
	Stage:   eachFile,
	Reports: []*Check{literalKey},
	Run:     lintKeys,
}

func lintKeys(p *pass) {
	secret.Each(p.file.Root, func(field plan.Field, credential string) {
		if field.Value.Kind != plan.String || secret.IsPlaceholder(credential) {
			return
		}
		subject := field.Key.Text
		if !secret.IsName(subject) {
			subject = "a credential in " + subject
		}
		p.report(literalKey, field.Value, "%s is written in the plan in clear text", subject).
			hint("replace the key, and supply the new one from the environment or from code")
	})
}
