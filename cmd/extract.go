package cmd

import (
	"errors"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"routerctl/internal/extract"
	"routerctl/internal/render"
)

func init() { commands = append(commands, newExtract) }

func newExtract(a *app) *cobra.Command {
	var options extract.Options
	command := &cobra.Command{
		Use:   "extract JAR [-- ARG...]",
		Short: "Print the plan that a job's jar would deploy",
		Long: `Extract runs the job's main as far as execute, starts no cluster, and prints the agent's plan as
JSON, with <redacted> in the place of keys. It needs a JDK, and Flink's lib folder.

The job's code runs with your rights and environment. If the plan has a router, main runs twice,
to find rules whose priority changes between JVM starts.

It exits 1, after printing the plan, if there are such rules or the plan is too large to deploy.`,
		Example: `  routerctl extract job.jar --classpath "$FLINK_HOME/lib" > deployed.json
  routerctl extract job.jar --class com.example.Job -- --topic requests
  routerctl extract job.jar | routerctl diff plan.yaml - --exit-code`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"jar"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(command *cobra.Command, args []string) error {
			ours := command.ArgsLenAtDash()
			if ours < 0 {
				ours = len(args)
			}
			if ours != 1 {
				return errors.New("extract takes one jar, and the job's own arguments after --\n" +
					"run 'routerctl extract --help' for usage")
			}
			if options.Timeout <= 0 {
				return errors.New("--timeout must be more than zero, as in --timeout 2m")
			}
			options.Jar, options.Args = args[0], args[1:]
			result, err := extract.Plan(command.Context(), options)
			if err != nil {
				return err
			}
			return a.printExtracted(result)
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&options.Classpath, "classpath", nil,
		"find Flink on this `PATH` of jars and folders of jars (repeatable), by default $FLINK_HOME/lib")
	flags.StringVar(&options.Class, "class", "", "the `MAIN` class, by default the one in the jar's manifest")
	flags.StringVar(&options.Agent, "agent", "", "the agent's `NAME` or number, where the job applies several")
	flags.DurationVar(&options.Timeout, "timeout", 30*time.Second, "how long main may take to reach execute")
	return command
}

func (a *app) printExtracted(result extract.Result) error {
	err := a.print(func(out render.Terminal) error {
		_, err := io.WriteString(out, result.JSON)
		return err
	})
	for _, message := range slices.Concat(result.Notes, result.Faults) {
		a.notice("%s", message)
	}
	if err == nil && len(result.Faults) > 0 {
		return errNo
	}
	return err
}
