package extract

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const needsFlink = "name Flink's lib folder, with flink-agents-dist in it, by --classpath or by setting FLINK_HOME"

// report is what the host said of a job. Host.java has the other end.
type report struct {
	// The stages that it reached, in order.
	started, running, executed, done bool
	noFlink, hung                    bool
	// plans are the agents' plans as JSON, and mirrored those of the second run.
	plans, mirrored []string
	// causes is the chain of an exception, outermost first.
	causes []string
	// frame is where the job's own code threw or hung.
	frame string
	// status is how the JVM ended, and output the end of what the job printed.
	status, output string
}

func readReport(lines string) *report {
	r := &report{}
	for line := range strings.SplitSeq(lines, "\n") {
		line, ours := strings.CutPrefix(line, "routerctl ")
		if !ours {
			continue
		}
		kind, text, _ := strings.Cut(strings.ReplaceAll(line, "\x00", "\n"), " ")
		switch kind {
		case "started":
			r.started = true
		case "running":
			r.running = true
		case "executed":
			r.executed = true
		case "done":
			r.done = true
		case "no-flink":
			r.noFlink = true
		case "plan":
			r.plans = append(r.plans, text)
		case "mirrored":
			r.mirrored = append(r.mirrored, text)
		case "cause":
			r.causes = append(r.causes, text)
		case "hung":
			r.hung = true
			r.frame = text
		case "frame":
			r.frame = cmp.Or(r.frame, text)
		}
	}
	return r
}

// failure says why main did not reach execute, and what to do about it.
func (r *report) failure(options Options) error {
	const passArguments = "pass the job its arguments after --, and set the variables that it reads"
	switch {
	case !r.started:
		return fmt.Errorf("java could not run extract's host%s\n%s", r.lastWords(), needsJDK)
	case r.noFlink:
		return errors.New("the classpath has no Flink\n" + needsFlink)
	case r.hung:
		return fmt.Errorf("main did not reach execute within %v%s\n"+
			"start what it waits for, or allow it longer with --timeout", options.Timeout, r.where())
	case !r.done:
		return fmt.Errorf("main ended the JVM (%s) before execute%s\n%s", r.status, r.lastWords(), passArguments)
	case r.causedBy("UnsupportedClassVersionError"):
		return fmt.Errorf("the job needs a newer Java:%s\nset JAVA_HOME to the JDK that built it", r.exception())
	case !r.running && r.causedBy("ProgramInvocationException") && !r.causedBy("NoClassDefFoundError"):
		return fmt.Errorf("%s has no main to run:%s\nname the class that has main, with its package, by --class",
			options.Jar, r.exception())
	case r.causedBy("NoClassDefFoundError"), r.causedBy("ClassNotFoundException"):
		return fmt.Errorf("the job needs a class that is not on the classpath:%s\n%s; add other jars with --classpath",
			r.exception(), needsFlink)
	case r.causedBy("extract starts no cluster"), r.causedBy("Environment cannot be used when submitting"):
		return errors.New("main makes a local or remote environment of its own, and extract starts no cluster\n" +
			"get it from StreamExecutionEnvironment.getExecutionEnvironment()")
	case r.causedBy("The program plan could not be fetched"):
		return fmt.Errorf("main returned without calling execute%s\n"+
			"end it with execute(), outside any catch of Throwable; if it stopped early, %s",
			r.lastWords(), passArguments)
	}
	return fmt.Errorf("main failed before execute:%s\nfix that, or %s", r.exception(), passArguments)
}

func (r *report) causedBy(words string) bool {
	return slices.ContainsFunc(r.causes, func(cause string) bool { return strings.Contains(cause, words) })
}

// exception shows the chain of causes, less the wrapper that Flink puts around what main throws.
func (r *report) exception() string {
	causes := r.causes
	for r.running && len(causes) > 1 && strings.Contains(causes[0], "ProgramInvocationException") {
		causes = causes[1:]
	}
	return indented(strings.Join(causes, "\ncaused by ")) + r.where()
}

func (r *report) where() string {
	if r.frame == "" {
		return ""
	}
	return indented("at " + r.frame)
}

// lastWords shows the end of what was printed, less a logger's complaints about its own setup.
func (r *report) lastWords() string {
	const mostLines = 8
	lines := slices.DeleteFunc(strings.Split(r.output, "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "SLF4J")
	})
	if len(lines) == 0 {
		return ""
	}
	return ", after printing:" + indented(strings.Join(lines[max(0, len(lines)-mostLines):], "\n"))
}

func indented(text string) string {
	return strings.ReplaceAll("\n"+strings.ReplaceAll(text, "\r", ""), "\n", "\n  ")
}
