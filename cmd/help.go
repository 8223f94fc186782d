package cmd

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const helpWidth = 100

// A heading gathers commands or flags in --help and in the reference.
type heading struct {
	title string
	// names are separated by spaces. COMMAND/NAME takes one command's flag before a later heading does.
	names string
}

// steps places every command.
var steps = []heading{
	{"What is in my traffic, and what does it cost?", "inspect"},
	{"Where would a cheaper model do?", "grade"},
	{"Which router should I use?", "init learn simulate compare"},
	{"Will it deploy, and is the deployed one this one?", "validate loader extract"},
	{"What does my colleague's edit do?", "diff test explain"},
	{"Is it still working?", "report"},
	{"Other tools", "fmt convert checks schema completion version help"},
}

// topics places every flag.
var topics = []heading{
	{"The new project", "from init/model cheaper init/strategy init/package"},
	{"The job", "extract/classpath class timeout"},
	{"The request", "arg file id turn"},
	{"Grading", "grader instruction expected reference recorded-by sample seed margin"},
	{"Learning", "out strategy max-terms saving learn/max-quality-drop"},
	{"Plans", "router agent together ignore set"},
	{"Comparing", "against base restore sticky"},
	{"Traffic", "transcripts turns since until all-requests shard jobs"},
	{"Reading transcripts", "input-format text records role conversation"},
	{"Cost and quality", "prices model label score scores labels strong-share"},
	{"Fake models", "reply fail"},
	{"Live models", "live journal allow-host rate max-calls max-cost"},
	{"Custom executors", "executor classpath python-path exec exec-env"},
	{"Output", "format to package all-rows all-failures diff-replies cases max-cases known-failures diff"},
	{"Gates", "strict check exit-code min-coverage max-changed max-abstain max-cost-increase " +
		"max-quality-drop max-drift"},
	{"Every command", "flink jdk config allow-path help version"},
}

// unplaced heads what no heading names, so that help hides nothing. A test keeps it empty.
const unplaced = "Others"

// A section is a heading with those of its commands or flags that exist, in the heading's order.
type section[T any] struct {
	title string
	items []T
}

// arrange deals the named commands or flags of one command to their headings.
func arrange[T any](headings []heading, command string, items map[string]T) []section[T] {
	var sections []section[T]
	left := maps.Clone(items)
	for _, heading := range headings {
		current := section[T]{title: heading.title}
		for name := range strings.FieldsSeq(heading.names) {
			name = strings.TrimPrefix(name, command+"/")
			if item, exists := left[name]; exists {
				current.items = append(current.items, item)
				delete(left, name)
			}
		}
		sections = append(sections, current)
	}
	rest := section[T]{title: unplaced}
	for _, name := range slices.Sorted(maps.Keys(left)) {
		rest.items = append(rest.items, left[name])
	}
	return slices.DeleteFunc(append(sections, rest), func(s section[T]) bool { return s.items == nil })
}

func commandsByStep(root *cobra.Command) []section[*cobra.Command] {
	named := map[string]*cobra.Command{}
	for _, command := range root.Commands() {
		if !command.Hidden {
			named[command.Name()] = command
		}
	}
	return arrange(steps, root.Name(), named)
}

func flagsByTopic(command *cobra.Command) []section[*pflag.Flag] {
	named := map[string]*pflag.Flag{}
	add := func(flag *pflag.Flag) {
		if !flag.Hidden {
			named[flag.Name] = flag
		}
	}
	command.InheritedFlags().VisitAll(add)
	command.LocalFlags().VisitAll(add)
	return arrange(topics, command.Name(), named)
}

// printUsage writes what follows a command's description in its help.
func printUsage(command *cobra.Command) error {
	var usage strings.Builder
	if command.HasSubCommands() {
		writeSteps(&usage, command)
	} else {
		fmt.Fprintf(&usage, "Usage:\n  %s\n", command.UseLine())
	}
	if command.HasExample() {
		fmt.Fprintf(&usage, "\nExamples:\n%s\n", command.Example)
	}
	for _, topic := range flagsByTopic(command) {
		flags := pflag.NewFlagSet(topic.title, pflag.ContinueOnError)
		flags.SortFlags = false
		for _, flag := range topic.items {
			flags.AddFlag(flag)
		}
		fmt.Fprintf(&usage, "\n%s:\n%s", topic.title, flags.FlagUsagesWrapped(helpWidth))
	}
	_, err := io.WriteString(command.OutOrStderr(), usage.String())
	return err
}

func writeSteps(usage io.Writer, root *cobra.Command) {
	fmt.Fprintf(usage, "Usage:\n  %[1]s COMMAND [flags]\n  %[1]s COMMAND --help\n", root.Name())
	for _, step := range commandsByStep(root) {
		fmt.Fprintf(usage, "\n%s\n", step.title)
		for _, command := range step.items {
			fmt.Fprintf(usage, "  %-*s %s\n", command.NamePadding(), command.Name(), command.Short)
		}
	}
}
