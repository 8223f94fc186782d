package cmd

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"routerctl/internal/check"
	"routerctl/internal/convert"
	"routerctl/internal/secret"
	"routerctl/plan"
	"routerctl/validate"
)

func init() { commands = append(commands, newConvert) }

func newConvert(a *app) *cobra.Command {
	var options convert.Options
	command := &cobra.Command{
		Use:   "convert PLAN --to TARGET",
		Short: "Write a plan as an agent file, as plan JSON, or as builder code",
		Long: `Convert writes a plan to standard output in another form:

  yaml    an agent file; Flink 0.4 needs 'routerctl loader' for the routers in it
  json    the serialized plan of one agent, for the Flink that --flink names
  java    the code that builds one router, as Flink 0.4 takes it
  python  the same in Python, which no released Flink takes

The strategy_clazz of the first routers becomes strategy_type. Whatever the target cannot
hold is named on standard error. Credentials are written as they stand in the plan.`,
		Example: `  routerctl convert fixtures/helpdesk.yaml --to json
  routerctl convert fixtures/helpdesk.yaml --to java --package com.example.jobs`,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 || options.To == "" {
				return errors.New("convert takes one plan, and --to yaml, json, java or python\n" +
					"run 'routerctl convert --help' for usage")
			}
			return a.convert(command.Context(), args[0], options)
		},
	}
	choiceFlag(command, command.Flags(), &options.To, "to",
		"the form to write", convert.YAML, convert.JSON, convert.Java, convert.Python)
	command.Flags().StringVar(&options.Router, "router", "",
		"the router's `NAME`, where there are several; for yaml and json it chooses the agent")
	command.Flags().StringVar(&options.Agent, "agent", "", "the agent's `NAME`, where there are several")
	command.Flags().StringVar(&options.Package, "package", "", "the Java package's `NAME`, for --to java")
	return command
}

func (a *app) convert(ctx context.Context, name string, options convert.Options) error {
	jobs, err := a.loadPlans(ctx, name)
	if err != nil {
		return err
	}
	job, conf := jobs[0], a.files.Config
	migrations := convert.Migrate(job)
	options.Migrated = len(migrations) > 0
	checker, err := check.New(conf, validate.Options{Executors: convert.Classes(job), ErrorsOnly: true})
	if err != nil {
		return err
	}
	profiles := check.Profiles(conf, job)
	for i, target := range profiles {
		profiles[i] = convert.SourceProfile(job, target, options.To)
	}
	checked := checker.Job(job, profiles)
	if err := checked.Refusal(); err != nil {
		return err
	}
	options.Validate = checked.Options
	options.Validate.ErrorsOnly = false
	options.Validate.Profile, err = plan.ProfileNamed(checked.Options.Profile.Name)
	if err != nil {
		return err
	}
	var documents []*plan.Node
	for _, file := range job.Files {
		if file.Err != nil {
			return file.Err
		}
		documents = append(documents, file.Root)
	}
	mask := secret.Masker(documents...)
	result, err := convert.Job(job, options)
	if err != nil {
		return errors.New(mask(err.Error()))
	}
	for _, note := range append(migrations, result.Notes...) {
		a.notice("%s", mask(note))
	}
	_, err = io.WriteString(a.stdout, result.Text)
	return err
}
