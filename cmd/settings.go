package cmd

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"routerctl/internal/workspace"
	"routerctl/plan"
)

// settings are the global flags, which are laid over routerctl.yaml.
type settings struct {
	configPath   string
	flink        string
	jdk          string
	allowedPaths []string
}

func (s *settings) addFlags(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&s.configPath, "config", "", "the `FILE` to use instead of the nearest routerctl.yaml")
	flags.StringArrayVar(&s.allowedPaths, "allow-path", nil,
		"show and change this outside file or folder `PATH`, where the repository leads to it (repeatable)")

	const flinkUsage = "the Flink Agents behaviour; by default the one that wrote the plan, " +
		"or else the unreleased newest"
	choiceFlag(root, flags, &s.flink, "flink", flinkUsage, plan.ProfileNames()...)
	flink := flags.Lookup("flink")
	flink.Value = profileChoice{flink.Value}

	var jdks []string
	for _, jdk := range plan.JDKs() {
		jdks = append(jdks, strconv.Itoa(jdk))
	}
	jdkUsage := fmt.Sprintf("the Java whose regular expressions are meant, by default %d", plan.DefaultJDK)
	choiceFlag(root, flags, &s.jdk, "jdk", jdkUsage, jdks...)
}

// profileChoice also takes a profile's other spellings, such as 0.4.0.
type profileChoice struct{ pflag.Value }

func (c profileChoice) Set(name string) error {
	if profile, err := plan.ProfileNamed(name); err == nil {
		name = profile.Name
	}
	return c.Value.Set(name)
}

// workspace returns the files around the working folder, with routerctl.yaml read.
func (a *app) workspace() (*workspace.Workspace, error) {
	if a.files != nil {
		return a.files, nil
	}
	var err error
	a.files, err = workspace.Open(a.workspaceOptions())
	return a.files, err
}

func (a *app) workspaceOptions() workspace.Options {
	jdk, _ := strconv.Atoi(a.jdk) // 0 without the flag
	return workspace.Options{
		ConfigPath:   a.configPath,
		Flink:        a.flink,
		JDK:          jdk,
		AllowedPaths: a.allowedPaths,
		Stdin:        a.stdin,
		Notice:       a.Notice,
	}
}

// typedPaths lists all on a command line that may name a file, so that no command can forget
// one. It leaves out what the workspace opens itself, and may use without showing it.
func typedPaths(command *cobra.Command, args []string) (paths []string) {
	if !slices.Contains([]string{"validate", "fmt", "test", "diff", cobra.ShellCompRequestCmd}, command.Name()) {
		paths = slices.Clone(args)
	}
	neverShown := []string{"config", "prices", "allow-path", "classpath", "python-path"}
	command.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains(neverShown, flag.Name) {
			return
		}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			paths = append(paths, list.GetSlice()...)
		} else if flag.Value.Type() == "string" {
			paths = append(paths, flag.Value.String())
		}
	})
	return paths
}

// loadPlans reads a plan for each name: a file, a folder, - or git's REV:PATH.
func (a *app) loadPlans(ctx context.Context, names ...string) ([]*plan.Job, error) {
	files, err := a.workspace()
	if err != nil {
		return nil, err
	}
	jobs := make([]*plan.Job, len(names))
	for i, name := range names {
		if jobs[i], err = files.Plan(ctx, name); err != nil {
			return nil, err
		}
	}
	return jobs, nil
}
