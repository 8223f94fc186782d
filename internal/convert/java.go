package convert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"routerctl/internal/flink"
	"routerctl/plan"
)

// javaSource is a class under construction. Users' text enters it through javaString alone, never a comment.
type javaSource struct {
	javaPackage string
	imports     map[string]bool
	// statements fill the maps that the builder calls take.
	statements []string
	variables  map[string]int
}

func (c *converter) javaCode() (string, error) {
	if c.Package != "" {
		if err := flink.CheckJavaPackage(c.Package); err != nil {
			return "", fmt.Errorf("--package: %w", err)
		}
	}
	router, err := c.routerToBuild(plan.Java)
	if err != nil {
		return "", err
	}
	source := &javaSource{javaPackage: c.Package, imports: map[string]bool{}, variables: map[string]int{}}
	source.use("org.apache.flink.agents.api.resource.ResourceDescriptor")
	calls := []string{call(source.use(routingPackage+".ModelRouter")+".of", mapped(router.CandidateNames(), javaString)...)}
	for _, candidate := range router.Candidates {
		if candidate.Description != "" {
			calls = append(calls, call(".describe", javaString(candidate.Name), javaString(candidate.Description)))
		}
	}
	if !router.Args.Get("strategy_type").Is(plan.Null) {
		calls = append(calls, call(".strategy", source.strategy(router.Strategy)))
	}
	if router.DefaultModel != "" {
		calls = append(calls, call(".defaultModel", javaString(router.DefaultModel)))
	}
	calls = append(calls, call(".fallback", strconv.FormatBool(router.Fallback)))
	if len(router.Escalation.Tiers) > 0 {
		calls = append(calls, call(".escalation", source.escalation(router.Escalation)))
	}
	return source.class(router.Name, append(calls, ".build();")), nil
}

func (s *javaSource) class(routerName string, calls []string) string {
	var out strings.Builder
	access := ""
	if s.javaPackage != "" {
		// The job may be in another package.
		access = "public "
		fmt.Fprintf(&out, "package %s;\n\n", s.javaPackage)
	}
	for _, class := range slices.Sorted(maps.Keys(s.imports)) {
		fmt.Fprintf(&out, "import %s;\n", class)
	}
	name := javaClassName(routerName)
	fmt.Fprintf(&out, "\n// Register it with addResource(%s.NAME, ResourceType.MODEL_ROUTER, %[1]s.descriptor()).\n", name)
	fmt.Fprintf(&out, "%sfinal class %s {\n", access, name)
	fmt.Fprintf(&out, "    %sstatic final String NAME = %s;\n\n", access, javaString(routerName))
	fmt.Fprintf(&out, "    %sstatic ResourceDescriptor descriptor() {\n", access)
	for _, statement := range s.statements {
		fmt.Fprintf(&out, "        %s\n", statement)
	}
	fmt.Fprintf(&out, "        return %s\n    }\n}\n", strings.Join(calls, "\n                "))
	return out.String()
}

// use imports a class and returns its short name.
func (s *javaSource) use(class string) string {
	s.imports[class] = true
	return class[strings.LastIndexByte(class, '.')+1:]
}

func (s *javaSource) strategy(strategy plan.Strategy) string {
	factory := s.use(routingPackage + ".Strategies")
	var code string
	switch strategy.Type {
	case plan.RuleBased:
		return call(factory+".rules", s.orderedMap("rules", "String", strategy.Args.Get("rules")))
	case plan.Custom:
		return call(factory+".custom", javaString(strategy.ExecutorClass), s.orderedMap("args", "Object", strategy.Args))
	case plan.LLMJudge:
		code = call(factory+".llm", javaStrings(strategy.JudgeModel, strategy.PromptTemplate)...)
	case plan.DecisionRouting:
		code = call(factory+".decision", javaStrings(strategy.DecisionModel, strategy.Instructions)...)
	}
	if strategy.MinProbability != nil {
		code += call(".withMinProbability", javaDouble(*strategy.MinProbability))
	}
	if strategy.MaxContextChars > 0 {
		code += call(".withMaxContextChars", strconv.Itoa(strategy.MaxContextChars))
	}
	return code
}

func (s *javaSource) escalation(escalation plan.Escalation) string {
	calls := []string{call(s.use(routingPackage+".Escalation")+".tiers", mapped(escalation.Tiers, javaString)...)}
	for _, signal := range escalation.Signals {
		factory := s.use(routingPackage + ".QualitySignals")
		if signal.Class != "" {
			calls = append(calls, call(".when", call(factory+".custom", javaString(signal.Class), s.orderedMap("signalArgs", "Object", signal.Args))))
			continue
		}
		arguments := slices.Insert(javaStrings(signal.DecisionModel, signal.Instructions), 1, javaDouble(signal.MinProbability))
		calls = append(calls, call(".when", call(factory+".decision", arguments...)))
	}
	if escalation.MaxHops < len(escalation.Tiers)-1 {
		calls = append(calls, call(".maxEscalations", strconv.Itoa(escalation.MaxHops)))
	}
	return strings.Join(calls, "\n                        ")
}

// orderedMap declares a variable that holds a map, and returns its name. Map.of would lose the order.
func (s *javaSource) orderedMap(name, valueClass string, node *plan.Node) string {
	variable := name
	if s.variables[name]++; s.variables[name] > 1 {
		variable += strconv.Itoa(s.variables[name])
	}
	s.statements = append(s.statements, fmt.Sprintf("%s<String, %s> %s = new %s<>();", s.use("java.util.Map"), valueClass, variable, s.use("java.util.LinkedHashMap")))
	for _, field := range node.Entries() {
		put := call(variable+".put", javaString(field.Key.Text), s.value(name, field.Value)) + ";"
		s.statements = append(s.statements, put)
	}
	return variable
}

func (s *javaSource) value(name string, node *plan.Node) string {
	switch class := javaClassOf(node); class {
	case "java.util.LinkedHashMap":
		return s.orderedMap(name, "Object", node)
	case "java.util.ArrayList":
		items := mapped(node.Items, func(item *plan.Node) string { return s.value(name, item) })
		return call(s.use("java.util.Arrays")+".<Object>asList", items...)
	case "java.lang.String":
		return javaString(node.Text)
	case "java.lang.Long":
		return node.Text + "L"
	case "java.math.BigInteger":
		return call("new "+s.use(class), javaString(node.Text))
	case "java.lang.Double":
		value, _ := node.Float()
		return javaDouble(value)
	case "":
		// The cast keeps a lone null from being taken for a whole array of arguments.
		return "(Object) null"
	}
	return node.Text
}

// javaClassOf returns the class that Flink's Java parser gives a value, and "" for null.
func javaClassOf(node *plan.Node) string {
	if node.Kind != plan.Number {
		return map[plan.Kind]string{
			plan.Bool: "java.lang.Boolean", plan.String: "java.lang.String", plan.List: "java.util.ArrayList", plan.Map: "java.util.LinkedHashMap",
		}[node.Kind]
	}
	if strings.ContainsAny(node.Text, ".eE") {
		return "java.lang.Double"
	}
	if _, err := strconv.ParseInt(node.Text, 10, 32); err == nil {
		return "java.lang.Integer"
	}
	if _, err := strconv.ParseInt(node.Text, 10, 64); err == nil {
		return "java.lang.Long"
	}
	return "java.math.BigInteger"
}

func javaDouble(value float64) string {
	digits := strconv.FormatFloat(value, 'g', -1, 64)
	if !strings.ContainsAny(digits, ".eI") {
		digits += ".0"
	}
	return cmp.Or(map[string]string{"+Inf": "Double.POSITIVE_INFINITY", "-Inf": "Double.NEGATIVE_INFINITY"}[digits], digits)
}

// javaStrings writes a required argument, and an optional one if it is set.
func javaStrings(required, optional string) []string {
	if optional == "" {
		return []string{javaString(required)}
	}
	return []string{javaString(required), javaString(optional)}
}

// javaString writes an expression in ASCII, so the compiler's encoding does not matter.
func javaString(value string) string {
	// A class file holds 65,535 bytes of one constant, and up to three for each UTF-16 unit.
	const longest = 65535 / 3
	units := utf16.Encode([]rune(value))
	if len(units) <= longest {
		return javaLiteral(units)
	}
	return call("String.join", append([]string{`""`}, mapped(slices.Collect(slices.Chunk(units, longest)), javaLiteral)...)...)
}

func javaLiteral(units []uint16) string {
	out := []byte{'"'}
	for _, unit := range units {
		switch short := strings.IndexRune("\"\\\n\r\t", rune(unit)); {
		case short >= 0:
			// Java replaces \u escapes before it reads the literal, so none may stand for these.
			// A doubled backslash starts no such escape.
			out = append(out, '\\', `"\nrt`[short])
		case unit < ' ' || unit > '~':
			out = fmt.Appendf(out, `\u%04x`, unit)
		default:
			out = append(out, byte(unit))
		}
	}
	return string(append(out, '"'))
}

// javaClassName makes a name that none of the imported classes has.
func javaClassName(routerName string) string {
	const longest = 60
	var name string
	for _, word := range strings.FieldsFunc(routerName, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	if name == "" || unicode.IsDigit(rune(name[0])) {
		name = "Router" + name
	}
	return name[:min(len(name), longest)] + "Declaration"
}
