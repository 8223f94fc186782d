package cmd

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"routerctl/internal/inspect"
	"routerctl/internal/scaffold"
	"routerctl/internal/session"
	"routerctl/internal/workspace"
	"routerctl/plan"
)

// suggestReplay gives a report the commands that replay its transcripts: through
// the project's router, or else through one that init writes.
func (a *app) suggestReplay(command *cobra.Command, transcripts []string, report *inspect.Report) {
	var planFile string
	var more []string
	own := a.findProject(report.Routers)
	if own == nil {
		dir := unusedName("router")
		planFile = dir + "/" + scaffold.Plan
		start := slices.Concat([]string{"routerctl init", dir}, typedFlags(command, isVersionFlag))
		report.Next = append(report.Next, strings.Join(start, " "))
		if a.files.Config.Path == "" {
			more = append(more, "--config", dir+"/routerctl.yaml")
		}
	} else {
		planFile = own.planFile
		if !own.alone {
			more = append(more, "--router", shellWord(own.router.Path()))
		}
	}
	if report.Addressed && (own == nil || !slices.Contains(report.Routers, own.router.Name)) {
		more = append(more, "--all-requests")
	}
	replay := []string{"routerctl simulate", shellPath(planFile)}
	for _, path := range transcripts {
		if !session.IsPipe(path) {
			replay = append(replay, shellPath(path))
		} else if !report.Piped {
			replay, report.Piped = append(replay, workspace.Stdin), true
		}
	}
	shapesReplay := func(flag string) bool { return flag != "format" && flag != "model" && flag != "jobs" }
	replay = slices.Concat(replay, typedFlags(command, shapesReplay), more)
	report.Next = append(report.Next, strings.Join(replay, " "))
}

func isVersionFlag(name string) bool { return name == "flink" || name == "jdk" }

// project is a router in one of the plans of routerctl.yaml.
type project struct {
	planFile string
	router   *plan.Router
	// alone is true if its job has no other router.
	alone bool
}

// findProject prefers a router that the logs name. What cannot be read offers nothing.
func (a *app) findProject(logged []string) (first *project) {
	if len(a.files.Config.Plans) == 0 {
		return nil
	}
	jobs, _ := a.files.Jobs(nil)
	for _, files := range jobs {
		job, err := a.files.Load(files)
		if err != nil || job.Withheld != nil || job.Job == nil {
			continue
		}
		routers := job.Routers()
		for _, router := range routers {
			found := &project{planFile: files[0].Path, router: router, alone: len(routers) == 1}
			if slices.Contains(logged, router.Name) {
				return found
			}
			first = cmp.Or(first, found)
		}
	}
	return first
}

func unusedName(stem string) string {
	name := stem
	for n := 2; ; n++ {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
		name = fmt.Sprint(stem, "-", n)
	}
}

// typedFlags repeats the wanted flags of the command line.
func typedFlags(command *cobra.Command, wanted func(name string) bool) (words []string) {
	command.Flags().Visit(func(flag *pflag.Flag) {
		if !wanted(flag.Name) {
			return
		}
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			words = append(words, "--"+flag.Name, shellWord(value))
		}
	})
	return words
}
