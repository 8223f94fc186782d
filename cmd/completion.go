package cmd

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"routerctl/internal/convert"
	"routerctl/internal/replay"
	"routerctl/internal/suggest"
	"routerctl/internal/suite"
	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/validate"
)

//go:generate go test -run TestCompletionFilesAreCurrent -update

func init() { commands = append(commands, newCompletion) }

func newCompletion(a *app) *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh, fish or powershell",
		Long: `Completion prints the script with which a shell completes commands, flags, formats, check codes,
and the routers and models of the plan on the command line. To load it in every session:

  bash        add to ~/.bashrc:  source <(routerctl completion bash)
  zsh         add to ~/.zshrc, after compinit:  source <(routerctl completion zsh)
  fish        routerctl completion fish > ~/.config/fish/completions/routerctl.fish
  powershell  add to $PROFILE:  routerctl completion powershell | Out-String | Invoke-Expression`,
		Example:           "  routerctl completion bash",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: always(func() []string { return shells }).onlyArgument,
		RunE: func(command *cobra.Command, args []string) error {
			switch root, shell := command.Root(), strings.Join(args, ""); shell {
			case "bash":
				return root.GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return root.GenZshCompletion(a.stdout)
			case "fish":
				return root.GenFishCompletion(a.stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(a.stdout)
			default:
				return fmt.Errorf("name a shell: %s", suggest.Hint(shell, shells))
			}
		},
	}
}

// offers returns the values that a flag or argument may take, given the arguments before it.
type offers func(command *cobra.Command, args []string) []string

// completeFlags completes flags by name, in whichever command has them. A choiceFlag completes itself.
func (a *app) completeFlags(root *cobra.Command) {
	inPlan := func(list func(*plan.Job) []string) offers {
		return func(command *cobra.Command, args []string) []string { return list(a.jobInHand(command, args)) }
	}
	periods := always(func() []string { return []string{"today", "yesterday", "7d", "30d"} })
	// COMMAND/NAME comes before NAME, as among the topics of help.
	completions := map[string]cobra.CompletionFunc{
		"router":        inPlan(routerNames).word,
		"agent":         inPlan(func(job *plan.Job) []string { return convert.AgentNames(job.Agents) }).word,
		"extract/agent": cobra.NoFileCompletions,
		"reply":         inPlan(modelNames).assignment,
		"fail":          inPlan(modelNames).word,
		"live":          inPlan(modelNames).commaList,
		"grade/reply":   inPlan(a.graderNames).assignment,
		"grade/fail":    inPlan(a.graderNames).word,
		"grade/live":    inPlan(a.graderNames).commaList,
		"grader":        inPlan(a.graderNames).word,
		"reference":     inPlan(candidateNames).word,
		"recorded-by":   inPlan(candidateNames).word,
		"score":         inPlan(candidateNames).assignment,
		"init/model":    inPlan(chatModelNames).word,
		"since":         periods.word,
		"until":         periods.word,
		"set":           always(plan.OptionNames).assignment,
		"ignore":        always(validate.Codes).commaList,
	}
	for _, command := range root.Commands() {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			complete, known := completions[command.Name()+"/"+flag.Name]
			if !known {
				complete = completions[flag.Name]
			}
			if complete == nil && !takesPath(flag) {
				complete = cobra.NoFileCompletions
			}
			if _, taken := command.GetFlagCompletionFunc(flag.Name); complete != nil && !taken {
				_ = command.RegisterFlagCompletionFunc(flag.Name, complete)
			}
		})
	}
}

// takesPath reports whether help names a flag's value as a file or folder, which a shell completes itself.
func takesPath(flag *pflag.Flag) bool {
	value, _ := pflag.UnquoteUsage(flag)
	return slices.Contains([]string{"FILE", "PATH", "DIR", "PLAN", "OLD", "RUN", "TRANSCRIPT"}, value)
}

func always(list func() []string) offers {
	return func(*cobra.Command, []string) []string { return list() }
}

func (o offers) word(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return matching(o(command, args), "", "", typed), cobra.ShellCompDirectiveNoFileComp
}

func (o offers) assignment(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return matching(o(command, args), "", "=", typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func (o offers) commaList(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return matching(o(command, args), typed[:strings.LastIndexByte(typed, ',')+1], "", typed), cobra.ShellCompDirectiveNoFileComp
}

func (o offers) onlyArgument(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return o.word(command, args, typed)
}

func matching(values []string, before, after, typed string) (words []string) {
	for _, value := range values {
		if word := before + value + after; strings.HasPrefix(word, typed) && isPlainWord(value) {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// isPlainWord keeps a plan's text from reaching a shell as anything but one word.
func isPlainWord(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:+@", r)
	})
}

// jobInHand joins the agents of the plans on the command line, or else of those
// in routerctl.yaml. What cannot be read offers nothing.
func (a *app) jobInHand(command *cobra.Command, args []string) *plan.Job {
	if from := command.Flags().Lookup("from"); from != nil {
		args = []string{from.Value.String()}
	} else if strings.Contains(command.Use, " PLAN ") {
		// The rest are transcripts and texts.
		args = args[:min(len(args), 1)]
	}
	joined := &plan.Job{}
	files, err := a.workspace()
	if err != nil {
		return joined
	}
	var paths []string
	for _, path := range args {
		if suite.IsSuite(path) {
			if tests, err := files.ReadSuite(workspace.File{Path: path}); err == nil {
				path = tests.Plan
			}
		}
		if info, err := os.Stat(path); err == nil && path != "-" && (info.Mode().IsRegular() || info.IsDir()) {
			paths = append(paths, path)
		}
	}
	if paths == nil && files.Config.Path == "" {
		return joined
	}
	groups, _ := files.Jobs(paths)
	for _, group := range groups {
		if job, err := files.Load(group); err == nil && job.Withheld == nil {
			joined.Agents = append(joined.Agents, job.Agents...)
		}
	}
	return joined
}

// routerNames gives each router's name, and its path where the name is not enough.
func routerNames(job *plan.Job) (names []string) {
	paths := map[string][]string{}
	for _, router := range job.Routers() {
		if !slices.Contains(paths[router.Name], router.Path()) {
			paths[router.Name] = append(paths[router.Name], router.Path())
		}
	}
	for _, router := range job.Routers() {
		if len(paths[router.Name]) == 1 {
			names = append(names, router.Name)
		} else {
			names = append(names, router.Path())
		}
	}
	return names
}

func modelNames(job *plan.Job) (names []string) {
	for _, router := range job.Routers() {
		names = append(names, replay.Models(router)...)
	}
	return names
}

func candidateNames(job *plan.Job) (names []string) {
	for _, router := range job.Routers() {
		names = append(names, router.CandidateNames()...)
	}
	return names
}

func chatModelNames(job *plan.Job) (names []string) {
	for _, agent := range job.Agents {
		for _, resource := range agent.Resources {
			if resource.Type == plan.ChatModel {
				names = append(names, resource.Name)
			}
		}
	}
	return names
}

// graderNames gives every model that grade can call: the plan's, and those under endpoints.
func (a *app) graderNames(job *plan.Job) []string {
	names := slices.Concat(chatModelNames(job), modelNames(job))
	files, err := a.workspace()
	if err != nil {
		return names
	}
	return slices.AppendSeq(names, maps.Keys(files.Config.Endpoints))
}
