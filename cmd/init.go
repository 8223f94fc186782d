package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"routerctl/internal/check"
	"routerctl/internal/convert"
	"routerctl/internal/loader"
	"routerctl/internal/render"
	"routerctl/internal/scaffold"
	"routerctl/validate"
)

func init() { commands = append(commands, newInit) }

type initFlags struct {
	from, javaPackage string
	routing           scaffold.Routing
}

func newInit(a *app) *cobra.Command {
	var f initFlags
	command := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Start a project with a plan, its tests and a transcript",
		Long: `Init writes a commented plan, a test suite, a small transcript, routerctl.yaml, the schemas with
which an editor completes them, and the Java class with which a job loads the plan. DIR is the
working folder by default. If any of these files exists, init writes none.

With --from, the plan is your own agent file or extracted plan, with a router added between one of
its models and a cheaper twin that binds the same prompt and tools.`,
		Example: `  routerctl init my-router
  routerctl init --strategy judge my-judge
  routerctl init --from examples/one-model.yaml routed`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(command *cobra.Command, args []string) error {
			project, err := f.project(command.Context(), a)
			if err != nil {
				return err
			}
			dir := filepath.Clean(cmp.Or(args...))
			written, err := scaffold.Write(dir, project)
			if err != nil {
				return err
			}
			return a.printProject(project, dir, written)
		},
	}
	flags := command.Flags()
	choiceFlag(command, flags, &f.routing.Strategy, "strategy",
		"how the router decides, by default rules", scaffold.Strategies()...)
	flags.StringVar(&f.javaPackage, "package", loader.DefaultPackage, "the loader's Java package `NAME`")
	flags.StringVar(&f.from, "from", "", "add a router to this `PLAN`, which has none")
	flags.StringVar(&f.routing.Model, "model", "", "with --from, the `NAME` of the chat model to route")
	flags.StringVar(&f.routing.Cheaper, "cheaper", "", "with --from, the provider's `ID` of the cheaper model")
	return command
}

func (f *initFlags) project(ctx context.Context, a *app) (project scaffold.Project, err error) {
	project = scaffold.Project{
		Strategy: cmp.Or(f.routing.Strategy, scaffold.Strategies()[0]),
		JDK:      a.jdk,
		Package:  f.javaPackage,
	}
	project.Flink, err = scaffold.FlinkFor(a.flink, project.Strategy)
	if err != nil {
		return project, err
	}
	if f.from == "" {
		if f.routing.Model != "" || f.routing.Cheaper != "" {
			return project, errors.New("--model and --cheaper need --from PLAN")
		}
		return project, nil
	}
	f.routing.Flink = project.Flink
	project.From, err = f.addRouter(ctx, a)
	return project, err
}

func (f *initFlags) addRouter(ctx context.Context, a *app) (*scaffold.Routed, error) {
	jobs, err := a.loadPlans(ctx, f.from)
	if err != nil {
		return nil, err
	}
	job, conf := jobs[0], a.files.Config
	checker, err := check.New(conf, validate.Options{Executors: convert.Classes(job), ErrorsOnly: true})
	if err != nil {
		return nil, err
	}
	if err := checker.Job(job, check.Profiles(conf, job)).Refusal(); err != nil {
		return nil, err
	}
	return scaffold.AddRouter(job, f.routing)
}

func (a *app) printProject(project scaffold.Project, dir string, written []string) error {
	var lines []string
	for _, path := range written {
		lines = append(lines, "wrote "+path)
	}
	if routed := project.From; routed != nil {
		for _, note := range routed.Notes {
			a.notice("%s", note)
		}
		redirect := fmt.Sprintf("Send the chat requests for %s to the router, %s.", routed.Model, routed.Router)
		lines = append(lines, "", redirect)
	}
	switch {
	case project.Flink.RoutersNeedLoader:
		lines = append(lines, "", "Pack "+scaffold.Plan+" into your job's jar, and load it in main:")
		for _, line := range loader.Call(project.Package, scaffold.Plan, project.Agent()) {
			lines = append(lines, "  "+line)
		}
	case project.Flink.Unreleased:
		a.notice("this project is for Flink %s", project.Flink.Label())
	default:
		a.notice("the agent files of PR 1042 have no routers: "+
			"give your job the code from routerctl convert %s --to java", scaffold.Plan)
	}
	lines = append(lines, "", "Next:")
	if dir != "." {
		lines = append(lines, "  cd "+shellPath(dir))
	}
	lines = append(lines,
		"  routerctl validate --strict",
		"  routerctl test",
		"  routerctl simulate "+scaffold.Plan+" "+scaffold.Transcript,
		"  routerctl explain "+scaffold.Plan+` "I want a refund"`,
	)
	return a.print(func(out render.Terminal) error {
		render.Lines(out, lines...)
		return nil
	})
}
