// Package extract gets the plan out of a job's jar, by running its main as far as execute.
package extract

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"routerctl/internal/format"
	"routerctl/internal/secret"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/validate"
)

// Options names a job, and what it needs to run.
type Options struct {
	Jar string
	// Class is the main class, where the jar's manifest does not name it.
	Class string
	Args  []string
	// Classpath holds lists of jars and folders with Flink in them.
	Classpath []string
	// Agent is the name or number of an agent, where the job has several.
	Agent string
	// Timeout is how long main may take to reach execute.
	Timeout time.Duration
}

// Result is an agent's plan.
type Result struct {
	// JSON has no credentials, and its maps are in a stable order.
	JSON string
	// Faults say why the job would not deploy, or not always with this plan.
	Faults []string
	// Notes say what could not be checked.
	Notes []string
}

// Plan runs a job's main, and returns the plan that it would submit.
func Plan(ctx context.Context, options Options) (Result, error) {
	report, err := runHost(ctx, options)
	if err != nil {
		return Result{}, err
	}
	if !report.executed {
		message := report.failure(options).Error()
		return Result{}, errors.New(secret.NewRedactor(environment()).Prose(secret.MaskProse(message)))
	}
	plans, err := parse(report.plans)
	if err != nil {
		return Result{}, err
	}
	mirrored, err := parse(report.mirrored)
	if err != nil {
		return Result{}, err
	}
	chosen, err := choose(plans, options.Agent)
	if err != nil {
		return Result{}, err
	}
	if len(mirrored) != len(plans) {
		return finish(plans[chosen], nil)
	}
	return finish(plans[chosen], mirrored[chosen])
}

// finish checks a plan and writes it. Mirrored is the plan of the second run, if there was one.
func finish(job, mirrored *plan.Job) (Result, error) {
	var result Result
	root := job.Files[0].Root
	// The size is that of the plan with its keys.
	size := validate.PlanSize(root)
	if size > validate.MaxPlanSize {
		result.Faults = append(result.Faults, fmt.Sprintf(
			"the job will not deploy: its plan has %d bytes, and Flink takes at most %d\n"+
				"shorten its prompts, rules and arguments, or have an action read long texts from the jar",
			size, validate.MaxPlanSize))
	}
	if mirrored != nil {
		result.Faults = append(result.Faults, orderFaults(job, mirrored)...)
	} else if len(job.Routers()) > 0 {
		result.Notes = append(result.Notes, "whether the rules keep their order between JVM starts is unknown, "+
			"because main could not be run a second time: give them in a LinkedHashMap, never Map.of")
	}
	text, err := canonical(root, secret.NewRedactor(root, environment())).MarshalJSON()
	if err != nil {
		return Result{}, err
	}
	result.JSON, err = format.JSON(string(text))
	return result, err
}

func parse(texts []string) ([]*plan.Job, error) {
	var jobs []*plan.Job
	for _, text := range texts {
		job := plan.Parse(plan.Source{Name: "the job's plan", Data: []byte(text)})
		if err := job.Files[0].Err; err != nil {
			return nil, err
		}
		if len(job.Agents) == 0 {
			return nil, errors.New("the job's plan has a form that this routerctl does not know")
		}
		jobs = append(jobs, job)
	}
	return jobs, nil
}

// choose finds an agent by its name, or by its number where names are missing or repeated.
func choose(plans []*plan.Job, wanted string) (int, error) {
	if len(plans) == 0 {
		return 0, errors.New("the job has no agent: before execute, main must call apply(...) " +
			"and then toDataStream() or toTable(); name another main with --class")
	}
	var names, labels []string
	for _, job := range plans {
		names = append(names, job.Agents[0].Name)
	}
	for i, name := range names {
		repeated := slices.Index(names, name) < i || slices.Contains(names[i+1:], name)
		if name == "" || repeated {
			name = strconv.Itoa(i + 1)
		}
		labels = append(labels, name)
	}
	switch {
	case slices.Contains(labels, wanted):
		return slices.Index(labels, wanted), nil
	case wanted == "" && len(plans) == 1:
		return 0, nil
	case wanted == "" || slices.Contains(names, wanted):
		return 0, fmt.Errorf("the job applies %d agents, so choose one: --agent %s",
			len(plans), strings.Join(labels, ", --agent "))
	}
	return 0, fmt.Errorf("the job applies no agent named %q: %s", wanted, suggest.Hint(wanted, labels))
}

// environment returns the variables that the job inherits, since most keys come from there.
func environment() *plan.Node {
	variables := &plan.Node{Kind: plan.Map}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		variables.Fields = append(variables.Fields, plan.Field{Key: text(name), Value: text(value)})
	}
	return variables
}
