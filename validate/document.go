package validate

import (
	"slices"

	"routerctl/internal/flink"
	"routerctl/plan"
	"routerctl/schema"
)

var (
	badSyntax = &Check{
		Code:     "syntax",
		Severity: Error,
		Doc: "The file is empty, or is not valid YAML or JSON. Nothing else in it can be " +
			"checked.",
	}
	tooLarge = &Check{
		Code:     "too-large",
		Severity: Error,
		Doc: "The file is past one of routerctl's limits on size, nesting, alias expansion or " +
			"the number of candidates. Flink may accept it, but it was not checked.",
	}
	notAPlan = &Check{
		Code:     "not-a-plan",
		Severity: Error,
		Doc: "A file that was named on the command line has none of the four shapes of a plan. " +
			"In a folder such a file is passed over.",
	}
	unknownKey = &Check{
		Code:     "unknown-key",
		Severity: Error,
		Doc: "A key that Flink's loader does not know. Outside a resource's arguments, any " +
			"such key stops the file from loading.",
	}
	missingKey = &Check{
		Code:     "missing-key",
		Severity: Error,
		Doc:      "A key that Flink's loader needs is absent.",
	}
	badValue = &Check{
		Code:     "bad-value",
		Severity: Error,
		Doc:      "A value has the wrong type, or is not one of those that its key takes.",
	}
	recentSection = &Check{
		Code:     "recent-section",
		Severity: Warning,
		Doc: "A section that only the newest Flink Agents has. Other versions refuse the file, " +
			"and routerctl does not check the section's entries. " +
			"Under `0.4` it is an error.",
	}
	listenTo = &Check{
		Code:     "listen-to",
		Severity: Warning,
		Doc: "An action uses `listen_to`, which Flink Agents 0.3 reads. Every version with " +
			"routers calls it `trigger_conditions` and refuses the old name. " +
			"Under `0.4` it is an error.",
	}
	repeatedKey = &Check{
		Code:     "repeated-key",
		Severity: Warning,
		Doc: "A map has the same key twice, and Flink silently keeps only the last value. " +
			"Among rules, one pattern is lost: a candidate has one rule, so join its patterns " +
			"with `|`.",
	}
	secondDocument = &Check{
		Code:     "second-document",
		Severity: Warning,
		Doc: "A YAML file holds a second document after `---`. Flink's Java loader ignores it. " +
			"The Python loader refuses the file, so in a Python job this is an error.",
	}
	yamlAlias = &Check{
		Code:     "yaml-alias",
		Severity: Warning,
		Doc: "A Java job's agent file uses a YAML alias. Flink's Java loader does not expand " +
			"it: `*base` is the string `base`, and `<<` merges nothing. routerctl reads the " +
			"file the same way.",
	}
)

var readableFile = checker{
	Stage:   eachFile,
	Reports: []*Check{badSyntax, tooLarge, notAPlan},
	Run:     checkReadable,
}

// checkReadable stops the checks of a file that holds no plan.
func checkReadable(p *pass) {
	switch file := p.file; {
	case file.Err != nil && file.Err.Limit:
		p.report(tooLarge, at(file.Err.Pos), "%s", file.Err.Message)
	case file.Err != nil:
		p.report(badSyntax, at(file.Err.Pos), "%s", file.Err.Message).hint("%s", file.Err.Hint)
	case file.Root.Kind == plan.Null:
		p.report(badSyntax, file.Root, "the file is empty")
	case file.Shape == "":
		p.report(notAPlan, file.Root, "this is not a Flink Agents plan").
			hint("a plan has agents, model_routers, resource_providers, target_clazz or candidates at its top level")
	default:
		return
	}
	p.stopped = true
}

var fileShape = checker{
	Stage:   eachFile,
	Reports: []*Check{unknownKey, missingKey, badValue, recentSection},
	Run:     checkShape,
}

func checkShape(p *pass) {
	part := map[plan.Shape]string{
		plan.AgentFile:  "agentFile",
		plan.AgentPlan:  "agentPlan",
		plan.Descriptor: "descriptor",
	}[p.file.Shape]
	if part == "" {
		return
	}
	faults := schema.Check("plan#"+part, p.file.Root)
	if faults == nil {
		return
	}
	java, nulls := isJavaJob(p.file), optionalNulls(p.file.Root)
	for _, fault := range faults {
		check, node := badValue, fault.Node
		switch {
		case fault.Kind == schema.UnknownKey && isRecent(node.Text, p.file.Shape) && p.Profile.KnownNamesOnly:
			p.report(recentSection, node, "Flink %s has no %q", p.Profile.Name, node.Text).level(Error).
				hint("remove it; only later builds have it")
			continue
		case fault.Kind == schema.UnknownKey && isRecent(node.Text, p.file.Shape):
			p.report(recentSection, node,
				"%q is newer than the Flink Agents that routerctl follows", node.Text).
				hint("its entries are not checked, and older versions refuse it")
			continue
		case fault.Kind == schema.UnknownKey:
			check = unknownKey
		case fault.Kind == schema.MissingKey:
			check = missingKey
		case java && (nulls[node] || fault.Kind == schema.WrongType && node.Written != "" && fault.Hint != ""):
			// The Java loader takes null for absent, and any scalar for a string.
			continue
		}
		p.report(check, node, "%s", fault.Message).hint("%s", fault.Hint)
	}
	p.noteUnreadNames()
}

// optionalNulls returns the nulls of an agent file that stand under a key which may be left out.
func optionalNulls(root *plan.Node) map[*plan.Node]bool {
	nulls := map[*plan.Node]bool{}
	add := func(owner *plan.Node, required ...string) {
		for _, field := range owner.Entries() {
			if field.Value.Kind == plan.Null && !slices.Contains(required, field.Key.Text) {
				nulls[field.Value] = true
			}
		}
	}
	for _, scope := range scopesOf(root) {
		add(scope, "name")
		for _, section := range scope.Entries() {
			for _, entry := range section.Value.Items {
				add(entry, "name", "clazz", "agent", "trigger_conditions", "listen_to")
				for _, message := range entry.Get("messages").Elements() {
					add(message, "content")
				}
			}
		}
	}
	return nulls
}

// noteUnreadNames remembers the names that a faulty section or a misspelt
// "name" was meant to declare. To miss them again at each use would say nothing new.
func (p *pass) noteUnreadNames() {
	if p.unread == nil {
		p.unread = map[string]bool{}
	}
	for _, scope := range append(scopesOf(p.file.Root), p.file.Root.Get("resource_providers")) {
		for _, section := range scope.Entries() {
			faulty := p.explained[section.Value] ||
				p.explained[section.Key] && !isRecent(section.Key.Text, p.file.Shape)
			for _, entry := range append([]*plan.Node{section.Value}, section.Value.Items...) {
				for _, field := range entry.Fields {
					switch {
					case faulty && entry == section.Value && field.Value.Kind == plan.Map:
						p.unread[field.Key.Text] = true
					case faulty && field.Key.Text == "name",
						p.explained[field.Key] && nearestKey(field.Key.Text, []string{"name"}) != "":
						p.unread[field.Value.Text] = true
					}
				}
			}
		}
	}
}

func isRecent(key string, shape plan.Shape) bool {
	section := flink.SectionNamed(key)
	if shape == plan.AgentPlan {
		section = flink.SectionFor(key)
	}
	return section != nil && section.Recent
}

var repeatedKeys = checker{
	Stage:   eachFile,
	Reports: []*Check{repeatedKey},
	Run:     checkRepeatedKeys,
}

func checkRepeatedKeys(p *pass) {
	var walk func(node *plan.Node, key string)
	walk = func(node *plan.Node, key string) {
		for _, lost := range node.Overwritten[:min(len(node.Overwritten), maxSuggestions)] {
			kept := node.Field(lost.Key.Text).Key
			if key == "rules" {
				p.report(repeatedKey, lost.Key,
					"this rule for %q is lost: a later one has the same key", lost.Key.Text).
					hint("join the patterns with | in one rule").
					related(kept.Pos, "only this one counts")
			} else {
				p.report(repeatedKey, lost.Key, "this %q is lost: the key is repeated", lost.Key.Text).
					related(kept.Pos, "only this one counts")
			}
		}
		for _, item := range node.Items {
			walk(item, "")
		}
		for _, field := range node.Fields {
			walk(field.Value, field.Key.Text)
		}
	}
	walk(p.file.Root, "")
}

var yamlFeatures = checker{
	Stage:   eachFile,
	Reports: []*Check{secondDocument, yamlAlias},
	Run:     checkYAML,
}

func checkYAML(p *pass) {
	if next := p.file.NextDocument; next != nil {
		if p.file.Language == plan.Python {
			p.report(secondDocument, next, "Flink's Python loader refuses a second YAML document").
				level(Error).hint("remove this line, or give the document a file of its own")
		} else if next.Kind != plan.Null {
			p.report(secondDocument, next, "this second YAML document is ignored").
				hint("give it a file of its own")
		}
	}
	if p.file.Aliases != nil && isJavaJob(p.file) {
		for _, alias := range p.file.Aliases {
			p.report(yamlAlias, alias, "Flink's Java loader reads *%s as the string %[1]q", alias.Text).
				hint("write the value out")
		}
	}
}

// isJavaJob reports whether it is Flink's Java loader that reads an agent file.
func isJavaJob(file *plan.File) bool {
	return file.Language == plan.Java ||
		file.Shape == plan.AgentFile && file.Language == "" && hasOnlyJavaActions(file.Root)
}

// hasOnlyJavaActions is the best sign of a Java job that a file without routers gives.
func hasOnlyJavaActions(root *plan.Node) bool {
	var actions []*plan.Node
	for _, scope := range scopesOf(root) {
		actions = append(actions, scope.Get("actions").Elements()...)
	}
	return actions != nil && !slices.ContainsFunc(actions, func(action *plan.Node) bool {
		return action.Kind == plan.Map && action.Get("type").Str() != string(plan.Java)
	})
}

// scopesOf returns the top level of an agent file, then its agents.
func scopesOf(root *plan.Node) []*plan.Node {
	return append([]*plan.Node{root}, root.Get("agents").Elements()...)
}

// foldAliases makes one message of an unexpanded alias and the error that it causes.
func (p *pass) foldAliases() {
	aliases := map[plan.Pos]*finding{}
	for _, found := range p.found {
		if found.Code == yamlAlias.Code {
			aliases[found.Pos] = found
		}
	}
	for _, found := range p.found {
		alias := aliases[found.Pos]
		if merge := found.node.Get("<<"); merge != nil && found.Code == missingKey.Code {
			alias = aliases[merge.Pos]
		}
		if alias != nil && found != alias {
			found.Hint, alias.silenced = alias.Message+"; write the value out", true
		}
	}
}
