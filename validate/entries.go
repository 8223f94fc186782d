package validate

import (
	"cmp"
	"slices"
	"strings"

	"routerctl/internal/flink"
	"routerctl/plan"
)

var (
	badPrompt = &Check{
		Code:     "bad-prompt",
		Severity: Error,
		Doc:      "A prompt has both `text` and `messages`, or neither.",
	}
	emptySkills = &Check{
		Code:     "empty-skills",
		Severity: Error,
		Doc:      "A skills entry names no source to load skills from.",
	}
	badFunction = &Check{
		Code:     "bad-function",
		Severity: Error,
		Doc: "A tool or action has no usable `function`. It is `module:name` or " +
			"`class:method`. A Java tool also needs `parameter_types`, which the Python " +
			"loader refuses on a Python tool.",
	}
	reservedName = &Check{
		Code:     "reserved-name",
		Severity: Error,
		Doc: "A tool's name starts with `_subagent_`, which Flink keeps for the tools that " +
			"call sub-agents.",
	}
	wrongLanguage = &Check{
		Code:     "wrong-language",
		Severity: Error,
		Doc: "A resource is of a language that its job cannot load. A router must be of its " +
			"job's language, and a Python job takes Java only for chat models, embedding " +
			"models and vector stores.",
	}
	unknownClass = &Check{
		Code:     "unknown-class",
		Severity: Error,
		Doc: "`clazz` is neither an alias for the entry's section and language nor a full " +
			"class name. Python refuses the file. Java loads it and fails on first use, so " +
			"there this is a warning.",
	}
)

var fileEntries = checker{
	Stage: eachFile,
	Reports: []*Check{
		badPrompt, emptySkills, badFunction, listenTo,
		wrongLanguage, unknownClass,
	},
	Run: checkEntries,
}

// checkEntries finds what Flink's loaders refuse in an agent file beyond its shape.
func checkEntries(p *pass) {
	if p.file.Shape != plan.AgentFile {
		return
	}
	for _, scope := range scopesOf(p.file.Root) {
		for _, field := range scope.Entries() {
			section := flink.SectionNamed(field.Key.Text)
			for _, entry := range field.Value.Items {
				if entry.Kind != plan.Map || p.hasFault(entry) {
					continue
				}
				switch {
				case field.Key.Text == "actions":
					checkAction(p, entry)
				case field.Key.Text == "prompts":
					checkPrompt(p, entry)
				case field.Key.Text == "skills":
					checkSkills(p, entry)
				case field.Key.Text == "tools":
					checkTool(p, entry)
				case section != nil && !section.Recent && entry.Get("clazz").Is(plan.String):
					checkDescriptorEntry(p, section, entry)
				}
			}
		}
	}
}

// hasFault reports whether a key or value of the entry has a finding already.
func (p *pass) hasFault(entry *plan.Node) bool {
	return slices.ContainsFunc(entry.Entries(), func(field plan.Field) bool {
		return p.explained[field.Key] || p.explained[field.Value]
	})
}

// nameNode is where a fault of a whole entry is shown.
func nameNode(entry *plan.Node) *plan.Node { return cmp.Or(entry.Get("name"), entry) }

func languageOf(entry *plan.Node) plan.Language {
	return cmp.Or(plan.Language(entry.Get("type").Str()), plan.Python)
}

func checkPrompt(p *pass, entry *plan.Node) {
	text := entry.Get("text") != nil && entry.Get("text").Text != ""
	switch messages := len(entry.Get("messages").Elements()) > 0; {
	case text && messages:
		p.report(badPrompt, entry.Field("messages").Key, "the prompt has both text and messages").
			hint("keep one of them")
	case !text && !messages:
		p.report(badPrompt, nameNode(entry), "the prompt has neither text nor messages")
	}
}

func checkSkills(p *pass, entry *plan.Node) {
	if !slices.ContainsFunc(entry.Fields, func(field plan.Field) bool { return len(field.Value.Items) > 0 }) {
		p.report(emptySkills, nameNode(entry), "the skills entry has no source").
			hint("add paths, urls, url_sources, classpath or package")
	}
}

func checkAction(p *pass, entry *plan.Node) {
	checkFunction(p, entry, "action")
	if key := entry.Field("listen_to").Key; key != nil {
		found := p.report(listenTo, key, "only Flink Agents 0.3 and older read listen_to").
			hint("rename it to trigger_conditions")
		if p.Profile.KnownNamesOnly {
			found.level(Error)
		}
	}
}

func checkTool(p *pass, entry *plan.Node) {
	checkFunction(p, entry, "tool")
	switch types := entry.Field("parameter_types"); {
	case languageOf(entry) == plan.Java && types.Value.Is(plan.Null):
		p.report(badFunction, nameNode(entry), "the Java tool has no parameter_types").
			hint("list the method's parameter classes, or [] for none")
	case languageOf(entry) == plan.Python && p.file.Language == plan.Python && !types.Value.Is(plan.Null):
		p.report(badFunction, types.Key, "a Python tool takes no parameter_types").
			hint("remove them, or add type: java")
	}
}

func checkFunction(p *pass, entry *plan.Node, noun string) {
	const form = "write module:name for Python, or class:method for Java"
	function := entry.Get("function")
	if function.Is(plan.Null) {
		p.report(badFunction, nameNode(entry), "the %s has no function", noun).hint(form)
	} else if owner, name, _ := strings.Cut(function.Text, ":"); owner == "" || name == "" ||
		strings.Contains(name, ":") {
		p.report(badFunction, function,
			"function %q is not two names with one colon between them", function.Text).
			hint(form)
	}
}

func checkDescriptorEntry(p *pass, section *flink.Section, entry *plan.Node) {
	job, language := p.file.Language, languageOf(entry)
	place := cmp.Or(entry.Get("type"), nameNode(entry))
	bridged := strings.HasPrefix(section.Type, "chat_") ||
		strings.HasPrefix(section.Type, "embedding_") || section.Type == "vector_store"
	switch {
	case section.Type == string(plan.ModelRouter) && language != job:
		p.report(wrongLanguage, place, "this router is %s, but the job's first router is %s", language, job).
			hint("a job loads routers of its own language only, and a type that is left out means python")
	case section.Type == "mcp_server" &&
		(language == plan.Java || job == plan.Java && !p.Profile.PythonMCPInJava):
		p.report(wrongLanguage, place, "an agent file cannot declare this MCP server for Java").
			hint("declare it in code")
	case job == plan.Python && language == plan.Java && !bridged:
		p.report(wrongLanguage, place, "a Python job cannot load Java %s", section.Key).
			hint("the job is Python because its router is; for a Java job give the router type: java")
	default:
		checkClassName(p, section, entry, language)
	}
}

func checkClassName(p *pass, section *flink.Section, entry *plan.Node, language plan.Language) {
	class := entry.Get("clazz")
	kind := plan.ResourceType(section.Type)
	aliases := p.Profile.Aliases(kind, language)
	if section.Type == string(plan.ModelRouter) {
		aliases = []string{"router"}
		if language == plan.Java {
			// Java replaces whatever class a router names.
			return
		}
	}
	isFullName := strings.Contains(class.Text, ".") && !strings.HasSuffix(class.Text, ".")
	if isFullName || slices.Contains(aliases, class.Text) {
		return
	}
	found := p.report(unknownClass, class, "%q is neither a full class name nor a %s alias in %s",
		class.Text, language, section.Key)
	other := plan.Java
	if language == plan.Java {
		other, found.Severity = plan.Python, Warning
	}
	if aliases != nil {
		found.Hint = p.didYouMean(class.Text, func() []string { return aliases })
	}
	if class.Text == "tongyi" && language == plan.Python {
		found.hint("it is now called dashscope")
	}
	if slices.Contains(p.Profile.Aliases(kind, other), class.Text) {
		hint := "it is an alias for type: " + string(other)
		if found.Hint != "" {
			hint += "; otherwise " + found.Hint
		}
		found.Hint = hint
	}
}

var agentProviders = checker{
	Stage:   eachAgent,
	Reports: []*Check{reservedName, wrongLanguage},
	Run:     checkProviders,
}

// checkProviders finds what Flink refuses in an agent's resources, whatever the document's shape.
func checkProviders(p *pass) {
	for _, resource := range p.agent.Resources {
		if resource.Type == plan.ToolResource && p.Profile.ReservesSubagentTools &&
			strings.HasPrefix(resource.Name, "_subagent_") {
			p.report(reservedName, nameOf(resource), "tool names that start with _subagent_ are reserved").
				hint("rename the tool")
		}
		language := resource.Node.Get("descriptor").Get("language")
		if language.Str() == string(plan.Python) &&
			resource.Node.Get("__resource_provider_type__").Str() == "JavaResourceProvider" {
			p.report(wrongLanguage, language, "a JavaResourceProvider cannot hold a Python descriptor").
				hint("use PythonResourceProvider")
		}
	}
}

// nameOf is where a resource's name is written.
func nameOf(resource *plan.Resource) *plan.Node {
	return &plan.Node{Kind: plan.String, Pos: resource.Pos, Text: resource.Name}
}
