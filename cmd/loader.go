package cmd

import (
	"io"

	"github.com/spf13/cobra"

	"routerctl/internal/loader"
	"routerctl/internal/render"
)

func init() { commands = append(commands, newLoader) }

func newLoader(a *app) *cobra.Command {
	var javaPackage string
	command := &cobra.Command{
		Use:   "loader",
		Short: "Print the Java class with which a 0.4 job loads an agent file's routers",
		Long: `Flink Agents 0.4 refuses an agent file that has model_routers. Loader prints AgentLoader.java,
which a job calls in place of loadYaml to load such a file from its jar or from disk:

  routerctl.AgentLoader.load(agentsEnv, "plan.yaml");

Save it among the job's sources, and put "loader: true" in routerctl.yaml.`,
		Example: `  routerctl loader --package com.example > AgentLoader.java`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			source, err := loader.Source(javaPackage)
			if err != nil {
				return err
			}
			return a.print(func(out render.Terminal) error {
				_, err := io.WriteString(out, source)
				return err
			})
		},
	}
	command.Flags().StringVar(&javaPackage, "package", loader.DefaultPackage, "the class's Java package `NAME`")
	return command
}
