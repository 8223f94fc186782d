package cmd

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/schema"
)

// compareGenerated compares, or with -update writes, the part of a reference page that follows its marker.
func compareGenerated(t *testing.T, name, generated string) {
	t.Helper()
	const marker = "<!-- The rest is generated: go test ./cmd -run Reference -update -->\n"
	page := filepath.Join(testenv.Root(), "docs", "reference", name)
	old, _ := os.ReadFile(page)
	introduction, _, found := strings.Cut(string(old), marker)
	if !found {
		t.Fatalf("%s has lost its marker", page)
	}
	compareGolden(t, page, introduction+marker+generated)
}

var escapeCell = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`).Replace

func TestTheReferenceOfCommands(t *testing.T) {
	root := (&app{}).rootCommand()
	var page strings.Builder
	page.WriteString("\n| Step | Commands |\n|---|---|\n")
	var ordered []*cobra.Command
	for _, step := range commandsByStep(root) {
		var links []string
		for _, command := range step.items {
			links = append(links, fmt.Sprintf("[%s](#%[1]s)", command.Name()))
		}
		fmt.Fprintf(&page, "| %s | %s |\n", step.title, strings.Join(links, ", "))
		ordered = append(ordered, step.items...)
	}
	shared := sharedFlags(ordered)
	for _, command := range ordered {
		writeCommand(&page, command, shared)
	}
	page.WriteString("\n## Shared flags\n")
	for _, topic := range arrange(topics, "", shared) {
		fmt.Fprintf(&page, "\n### %s\n", topic.title)
		writeFlags(&page, topic.items)
	}
	compareGenerated(t, "commands.md", page.String())
}

// sharedFlags gives, by name, the first flag that several commands have with the same help.
func sharedFlags(commands []*cobra.Command) map[string]*pflag.Flag {
	shared := map[string]*pflag.Flag{}
	seen := map[string]bool{}
	for _, command := range commands {
		for _, topic := range flagsByTopic(command) {
			for _, flag := range topic.items {
				// A command's formats belong beside it, even where another has the same.
				if seen[flagRow(flag)] && shared[flag.Name] == nil && flag.Name != "format" {
					shared[flag.Name] = flag
				}
				seen[flagRow(flag)] = true
			}
		}
	}
	return shared
}

func writeCommand(page *strings.Builder, command *cobra.Command, shared map[string]*pflag.Flag) {
	fmt.Fprintf(page, "\n## %s\n\n```text\nrouterctl %s\n\n%s\n```\n",
		command.Name(), command.Use, cmp.Or(command.Long, command.Short+"."))
	var own []*pflag.Flag
	var links strings.Builder
	for _, topic := range flagsByTopic(command) {
		var names []string
		for _, flag := range topic.items {
			switch {
			case command.InheritedFlags().Lookup(flag.Name) != nil:
			case shared[flag.Name] != nil && flagRow(shared[flag.Name]) == flagRow(flag):
				names = append(names, "`--"+flag.Name+"`")
			default:
				own = append(own, flag)
			}
		}
		if names != nil {
			anchor := strings.ReplaceAll(strings.ToLower(topic.title), " ", "-")
			fmt.Fprintf(&links, "- [%s](#%s): %s\n", topic.title, anchor, strings.Join(names, ", "))
		}
	}
	writeFlags(page, own)
	if links.Len() > 0 {
		page.WriteString("\n" + links.String())
	}
}

func writeFlags(page *strings.Builder, flags []*pflag.Flag) {
	if len(flags) > 0 {
		page.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	}
	for _, flag := range flags {
		page.WriteString(flagRow(flag))
	}
}

// flagRow takes a flag's spelling and default from pflag, so that they are those of --help.
func flagRow(flag *pflag.Flag) string {
	alone := pflag.NewFlagSet(flag.Name, pflag.ContinueOnError)
	alone.AddFlag(flag)
	spelling, meaning, _ := strings.Cut(strings.TrimSpace(alone.FlagUsages()), "   ")
	return fmt.Sprintf("| `%s` | %s |\n", spelling, escapeCell(strings.TrimSpace(meaning)))
}

func parsedSchema(t *testing.T, name string) *plan.Node {
	t.Helper()
	source, err := schema.Source(name)
	if err != nil {
		t.Fatal(err)
	}
	node, err := plan.ParseNode(name, source)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestTheReferenceOfSchemas(t *testing.T) {
	table := "\n| Name | Describes |\n|---|---|\n"
	for _, name := range schema.Names() {
		table += fmt.Sprintf("| [`%s`](../../schema/%[1]s.schema.json) | %s |\n",
			name, parsedSchema(t, name).Get("title").Str())
	}
	compareGenerated(t, "schemas.md", table)
}

func TestTheReferenceOfConfigurationKeys(t *testing.T) {
	const header = "\n| Key | Value | Meaning |\n|---|---|---|\n"
	keys := keyLister{t: t, root: parsedSchema(t, "config"), listed: map[string]bool{}}
	var top, sections strings.Builder
	for _, property := range keys.root.Get("properties").Entries() {
		name := property.Key.Text
		rows := keys.rows(name, property.Value)
		if len(rows) > 1 {
			fmt.Fprintf(&sections, "\n### %s\n%s%s", name, header, strings.Join(rows[1:], ""))
			rows[0] = strings.Replace(rows[0], "`"+name+"`", fmt.Sprintf("[`%s`](#%[1]s)", name), 1)
		}
		top.WriteString(rows[0])
	}
	compareGenerated(t, "configuration.md", header+top.String()+sections.String())
}

// keyLister makes table rows of a schema's keys.
type keyLister struct {
	t    *testing.T
	root *plan.Node
	// listed keeps a fake's keys from being repeated under its cases.
	listed map[string]bool
}

func (l keyLister) rows(path string, key *plan.Node) []string {
	if definition, refers := strings.CutPrefix(key.Get("$ref").Str(), "#/definitions/"); refers {
		key = l.root.Get("definitions").Get(definition)
	}
	meaning := key.Get("description").Str()
	if meaning == "" {
		l.t.Errorf("%s has no description in the schema", path)
	}
	identity := filepath.Ext(path) + meaning
	if l.listed[identity] {
		return nil
	}
	l.listed[identity] = true
	rows := []string{fmt.Sprintf("| `%s` | %s | %s |\n", path, valueOf(key), escapeCell(meaning))}
	for step, holder := range map[string]*plan.Node{".": key, ".NAME.": key.Get("additionalProperties"), "[].": key.Get("items")} {
		// Only one of the three has properties.
		for _, property := range holder.Get("properties").Entries() {
			rows = append(rows, l.rows(path+step+property.Key.Text, property.Value)...)
		}
	}
	return rows
}

// valueOf gives a key's choices, or else its first type.
func valueOf(key *plan.Node) string {
	var choices []string
	for _, choice := range key.Get("enum").Elements() {
		choices = append(choices, "`"+choice.Text+"`")
	}
	if choices != nil {
		return strings.Join(slices.Compact(choices), ", ")
	}
	kind := key.Get("type")
	if several := kind.Elements(); len(several) > 0 {
		kind = several[0]
	}
	inYAML := map[string]string{"object": "map", "array": "list", "string": "text"}
	return cmp.Or(inYAML[kind.Str()], kind.Str())
}
