package cmd

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"routerctl/plan"
	"routerctl/schema"
)

// wholeTree returns the root command with what cobra adds as it runs.
func wholeTree() *cobra.Command {
	root := (&app{}).rootCommand()
	root.InitDefaultHelpCmd()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	return root
}

func TestEveryCommandHasAStepAndEveryFlagATopic(t *testing.T) {
	root := wholeTree()
	exists := map[string]bool{}
	for _, step := range commandsByStep(root) {
		for _, command := range step.items {
			exists["command "+command.Name()] = true
			if step.title == unplaced {
				t.Errorf("%s has no step: add it to steps in help.go", command.Name())
			}
		}
	}
	for _, command := range append(root.Commands(), root) {
		for _, topic := range flagsByTopic(command) {
			for _, flag := range topic.items {
				exists["flag "+flag.Name] = true
				exists["flag "+command.Name()+"/"+flag.Name] = true
				if topic.title == unplaced {
					t.Errorf("%s --%s has no topic: add it to topics in help.go", command.Name(), flag.Name)
				}
			}
		}
	}
	for kind, headings := range map[string][]heading{"command": steps, "flag": topics} {
		for _, heading := range headings {
			for name := range strings.FieldsSeq(heading.names) {
				if !exists[kind+" "+name] {
					t.Errorf("%q lists the %s %s, which does not exist", heading.title, kind, name)
				}
			}
		}
	}
}

// jsonOutputs has a command line for each kind of JSON that routerctl writes. The lines run in order.
var jsonOutputs = []struct{ schema, line string }{
	{"inspect", "inspect conversations.jsonl --format json"},
	{"grade", "grade helpdesk.yaml conversations.jsonl --config grade/routerctl.yaml --grader referee"},
	{"learn", "learn helpdesk.yaml tickets.csv --label team --out learnt --format json"},
	{"summary", "simulate helpdesk.yaml conversations.jsonl --format json"},
	{"run", "simulate helpdesk.yaml conversations.jsonl --format jsonl | tee run.jsonl"},
	{"compare", "compare helpdesk.yaml --transcripts conversations.jsonl --format json"},
	{"validate", "validate helpdesk.yaml --format json"},
	{"diff", "diff helpdesk.yaml helpdesk-edited.yaml --format json"},
	{"test", "test helpdesk.test.yaml --format json"},
	{"explain", "explain helpdesk.yaml refund --format json"},
	{"summary", "report run.jsonl --format json"},
	{"run", "report run.jsonl --format jsonl"},
	{"drift", "report run.jsonl --against run.jsonl --format json"},
	{"plan", "convert helpdesk.yaml --to json"},
}

func TestEveryJSONOutputFitsASchema(t *testing.T) {
	t.Parallel()
	dir := exampleFolder(t) + "/fixtures"
	var tried []string
	for _, output := range jsonOutputs {
		words := strings.Fields(output.line)
		if at := slices.Index(words, "--format"); at >= 0 {
			tried = append(tried, words[0]+" "+words[at+1])
		}
		text, exitCode := shell(t, dir, "{ routerctl "+output.line+"; } 2>/dev/null")
		if exitCode != exitDone || text == "" {
			t.Fatalf("%s: exit code %d, and %d bytes", output.line, exitCode, len(text))
		}
		documents := []string{text}
		if output.schema == "run" || output.schema == "grade" {
			documents = slices.Collect(strings.Lines(text))
		}
		for _, document := range documents {
			node, err := plan.ParseNode("output.json", []byte(document))
			if err != nil {
				t.Fatalf("%s: %v", output.line, err)
			}
			for _, fault := range schema.Check(output.schema, node) {
				t.Errorf("%s: %v", output.line, fault)
			}
		}
	}
	for _, command := range wholeTree().Commands() {
		flag := command.Flags().Lookup("format")
		if flag == nil {
			continue
		}
		for _, format := range flag.Value.(*choice).choices {
			if strings.HasPrefix(format, "json") && !slices.Contains(tried, command.Name()+" "+format) {
				t.Errorf("%s --format %s has no schema in jsonOutputs", command.Name(), format)
			}
		}
	}
}
