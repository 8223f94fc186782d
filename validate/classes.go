package validate

import (
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/classpath"
	"routerctl/internal/suggest"
	"routerctl/plan"
)

var (
	classNotFound = &Check{
		Code:     "class-not-found",
		Severity: Error,
		Doc: "A custom executor or quality signal is not on the classpath or Python path. Java " +
			"needs the binary name, `Outer$Inner`, and Python a class at the top level of its " +
			"module.",
	}
	unusableClass = &Check{
		Code:     "unusable-class",
		Severity: Error,
		Doc: "A custom executor or quality signal is not a class that Flink accepts. It must " +
			"implement Flink's interface, and have a public constructor that takes a map or " +
			"nothing. A signal must also be public and concrete.",
	}
	unportedStrategy = &Check{
		Code:     "unported-strategy",
		Severity: Error,
		Doc: "A custom executor implements `RoutingStrategy`, the extension point before PR " +
			"1042. That name is now a final class, so the executor cannot be loaded.",
	}
	uncreatableExecutor = &Check{
		Code:     "uncreatable-executor",
		Severity: Warning,
		Doc: "A Java executor is abstract or not public. Flink builds the plan, and then fails " +
			"every request when it creates the executor.",
	}
	unusedArguments = &Check{
		Code:     "unused-arguments",
		Severity: Warning,
		Doc: "Arguments are given to a class that has no map constructor. It is created " +
			"without them, and nothing in it reads them from the strategy.",
	}
	uncheckedClass = &Check{
		Code:     "unchecked-class",
		Severity: Note,
		Doc: "A custom executor or quality signal could not be fully checked. An ancestor is " +
			"not on the path, or only running a Python module would show what the class is.",
	}
	classTooNew = &Check{
		Code:     "class-too-new",
		Severity: Error,
		Doc: "A custom class, or an ancestor of it, was compiled for a newer Java than `--jdk`. " +
			"The job fails with `UnsupportedClassVersionError` when it builds the plan.",
	}
	standInOnly = &Check{
		Code:     "stand-in-only",
		Severity: Note,
		Doc: "A custom executor is known only by its `stand_in` in `routerctl.yaml`. The job " +
			"needs the class itself. Where a classpath was given and lacks it, this is a warning.",
	}
	builtInExecutor = &Check{
		Code:     "built-in-executor",
		Severity: Warning,
		Doc: "The plan names one of routerctl's built-in executors, which no Flink job has. It " +
			"can be simulated, but not deployed. To try one on a real plan, make it the " +
			"`stand_in` of your class in `routerctl.yaml`.",
	}
)

// Classes is the code of a job, which is read and never run. It is safe for concurrent use.
type Classes struct {
	java, python *classpath.Path
	// mayShow is nil if a hint may draw on any file.
	mayShow func(path string) bool
}

// OpenClasses opens a classpath (jars, folders and "dir/*") and a Python path. Either may be empty.
func OpenClasses(javaPath, pythonPath []string) (*Classes, error) {
	java, err := classpath.OpenJob(javaPath)
	if err != nil {
		return nil, fmt.Errorf("classpath: %w", err)
	}
	python, err := classpath.Open(pythonPath)
	if err != nil {
		java.Close()
		return nil, fmt.Errorf("the Python path: %w", err)
	}
	return &Classes{java: java, python: python}, nil
}

// LimitHints keeps out of hints the archives, folders and files that mayShow refuses.
// Classes are still found in them. Call it before the first use.
func (c *Classes) LimitHints(mayShow func(path string) bool) { c.mayShow = mayShow }

// Close releases the open archives.
func (c *Classes) Close() {
	c.java.Close()
	c.python.Close()
}

func (u classUse) subject() string {
	if u.signal {
		return fmt.Sprintf("quality signal %q", u.name.Text)
	}
	return fmt.Sprintf("custom executor %q", u.name.Text)
}

// findBuiltIn, like findClass, returns true if it has said all there is to say about the class.
func findBuiltIn(p *pass, use classUse) bool {
	switch name := use.name.Text; {
	case use.signal || !strings.HasPrefix(name, classpath.BuiltInPrefix):
		return false
	case slices.Contains(classpath.BuiltIns(), name):
		p.report(builtInExecutor, use.name, "Flink has no class %q: it is built into routerctl", name).
			hint("before you deploy, name your own class here, and make this its stand_in in routerctl.yaml")
	case slices.Contains(p.Executors, name):
		return false
	default:
		p.report(unregisteredExecutor, use.name, "routerctl has no built-in executor %q", name).
			hint("%s", suggest.Hint(name, classpath.BuiltIns()))
	}
	return true
}

func findClass(p *pass, use classUse) bool {
	if p.Classes == nil {
		return false
	}
	path, place := p.Classes.java, "classpath"
	check, hint := checkJavaClass, (*classpath.Path).JavaHint
	if p.router.Language == plan.Python {
		path, place = p.Classes.python, "Python path"
		check, hint = checkPythonClass, (*classpath.Path).PythonHint
	}
	if path == nil {
		return false
	}
	found, err := check(p, use)
	if err != nil {
		p.report(unusableClass, use.name, "%s cannot be loaded: %v", use.subject(), err).
			hint("build it again")
	}
	if found || err != nil {
		return true
	}
	var absent *finding
	if slices.Contains(p.StandIns, use.name.Text) {
		absent = p.report(standInOnly, use.name,
			"%s has a stand-in, but is not on the %s", use.subject(), place).
			level(Warning)
	} else if slices.Contains(p.Executors, use.name.Text) {
		absent = p.report(uncheckedClass, use.name,
			"%s is registered, but is not on the %s", use.subject(), place)
	} else {
		absent = p.report(classNotFound, use.name, "%s is not on the %s", use.subject(), place)
	}
	if p.maySuggest() {
		absent.Hint = hint(path.Only(p.Classes.mayShow), use.name.Text)
	}
	absent.orHint("add what holds it to the " + place)
	return true
}

func checkJavaClass(p *pass, use classUse) (bool, error) {
	class, err := p.Classes.java.JavaOn(use.name.Text, p.JDK)
	if class == nil {
		return false, err
	}
	// The JVM that tries the class need not be the job's, so this stops no dry run.
	if class.JDK > p.JDK && !p.skips(deployment) {
		p.report(classTooNew, use.name, "%s needs Java %d, but the job runs on JDK %d",
			use.subject(), class.JDK, p.JDK).
			hint("compile %s with --release %d, or give the job's Java with --jdk", class.Newest, p.JDK)
	}
	required := classpath.JavaExecutor
	if use.signal {
		required = classpath.JavaSignal
	}
	switch {
	case class.Is(classpath.JavaOldStrategy):
		p.report(unportedStrategy, use.name,
			"%s implements RoutingStrategy, which is no longer an interface", use.subject()).
			hint("implement CustomRoutingExecutor, whose route takes the strategy and the context")
		return true, nil
	case len(class.Missing) > 0:
		p.report(uncheckedClass, use.name,
			"%s was not fully checked: its ancestor %s is not on the classpath", use.subject(),
			class.Missing[0]).
			hint("add the jar that holds it to the classpath")
	case !class.Is(required):
		p.report(unusableClass, use.name, "%s does not implement %s", use.subject(),
			required[strings.LastIndexByte(required, '.')+1:]).
			hint("implement %s", required)
		return true, nil
	}
	switch {
	case class.MapConstructor:
	case class.Inner:
		p.report(unusableClass, use.name,
			"%s is an inner class, which cannot be created by name", use.subject()).
			hint("make it static")
	case !class.PlainConstructor:
		p.report(unusableClass, use.name,
			"%s has no public constructor that takes a Map or nothing", use.subject()).
			hint("add one whose only parameter is a Map<String, Object>")
	case use.signal || !class.ReadsArguments:
		lintUnusedArguments(p, use)
	}
	fault, public := uncreatableExecutor, class.Accessible
	if use.signal {
		fault, public = unusableClass, class.Public
	}
	if class.Abstract {
		p.report(fault, use.name, "%s is abstract, so Flink cannot create it", use.subject()).
			hint("name a concrete class")
	} else if !public {
		p.report(fault, use.name, "%s is not public, so Flink cannot create it", use.subject()).
			hint("make the class public")
	}
	return true, nil
}

func checkPythonClass(p *pass, use classUse) (bool, error) {
	class, err := p.Classes.python.Python(use.name.Text)
	switch {
	case class == nil || err != nil:
		return false, err
	case class.Unchecked != "":
		p.report(uncheckedClass, use.name, "%s was not checked: %s", use.subject(), class.Unchecked).
			hint("simulate --exec imports and runs it")
	case !class.Executor:
		p.report(unusableClass, use.name, "%s is not a subclass of CustomRoutingExecutor", use.subject()).
			hint("derive it from %s", classpath.PythonExecutor)
	case len(class.Abstract) > 0:
		p.report(unusableClass, use.name, "%s is abstract", use.subject()).
			hint("implement %s", strings.Join(class.Abstract, " and "))
	case class.MapConstructor:
	case !class.PlainConstructor:
		p.report(unusableClass, use.name, "%s cannot be called with one dict or with nothing", use.subject()).
			hint("write __init__(self, args)")
	case !class.ReadsArguments:
		lintUnusedArguments(p, use)
	}
	return true, nil
}

func lintUnusedArguments(p *pass, use classUse) {
	if arguments := use.args.Entries(); len(arguments) > 0 {
		p.report(unusedArguments, arguments[0].Key,
			"%s has no map constructor, so it is created without these arguments", use.subject()).
			hint("add a constructor that takes the map, or remove them")
	}
}
