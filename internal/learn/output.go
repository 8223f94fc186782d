package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sort"
	"strings"

	"routerctl/internal/classifier"
	"routerctl/internal/convert"
	"routerctl/internal/suite"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/validate"
)

// The files that every run writes.
const (
	planName  = "plan.yaml"
	suiteName = "plan.test.yaml"
)

// Output writes a plan with a learnt router into a folder.
type Output struct {
	folder  string
	options Options
	profile plan.Profile
	// job is the plan as one file, which text edits.
	job   *plan.Job
	text  planText
	notes []string
	// others are the models of the job's other classifiers, which the plan still names.
	others []file
}

// Source is the router whose strategy is replaced.
type Source struct {
	Job        *plan.Job
	Router     *plan.Router
	Profile    plan.Profile
	ReadBeside classifier.ReadBeside
}

// NewOutput checks all that could stop the result from being written, so that
// no call is paid for in vain. It fills in what the options say of the router.
func NewOutput(folder string, source Source, options Options) (*Output, error) {
	job, router := source.Job, source.Router
	if err := checkEmpty(folder); err != nil {
		return nil, err
	}
	switch {
	case len(router.Candidates) < 2:
		return nil, fmt.Errorf("%s: the router has one candidate, so there is nothing to choose: add another", router.Pos)
	case options.Strategy == Classifier && router.Language == plan.Python:
		return nil, fmt.Errorf("%s: the classifier is a Java class, and this router is Python's: "+
			"use --strategy rules", router.Pos)
	}
	o := &Output{folder: folder, options: options, profile: source.Profile, job: job, others: otherModels(source)}
	o.options.Candidates = router.CandidateNames()
	o.options.Default = slices.Index(o.options.Candidates, router.Default())
	if len(job.Files) > 1 {
		var err error
		if router, err = o.joinFiles(router); err != nil {
			return nil, err
		}
	}
	if len(router.Escalation.Signals) > 0 {
		note := "The figures leave escalation out, and " + suiteName + " needs fakes or --exec for its signals."
		o.notes = append(o.notes, note)
	}
	o.text = planText{o.job.Files[0], router}
	if _, err := o.planWith(classifierStrategy("", "")); err != nil {
		return nil, err
	}
	if options.Strategy == Rules {
		o.options.MaxRuleBytes = o.roomForRules()
	}
	return o, nil
}

// otherModels leaves out a model that cannot be used, which validate reports.
func otherModels(source Source) (files []file) {
	for _, router := range source.Job.Routers() {
		if router.Pos == source.Router.Pos || router.Strategy.ExecutorClass != classifier.Class {
			continue
		}
		name := router.Strategy.Args.Get(classifier.FileArgument).Str()
		model, err := classifier.Open(router, source.ReadBeside)
		if err == nil && !hasFile(files, name) {
			files = append(files, file{name, model.Encode()})
		}
	}
	return files
}

func hasFile(files []file, name string) bool {
	return slices.ContainsFunc(files, func(f file) bool { return strings.EqualFold(f.name, name) })
}

func checkEmpty(folder string) error {
	entries, err := os.ReadDir(folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("--out must name a new or empty folder: %w", err)
	case len(entries) > 0:
		return fmt.Errorf("--out %s is not empty, and learn overwrites nothing: name a new or empty folder", folder)
	}
	return nil
}

// joinFiles makes one file of a job, so that the written plan stands alone.
func (o *Output) joinFiles(router *plan.Router) (*plan.Router, error) {
	checks := validate.Options{Profile: o.profile, Executors: convert.Classes(o.job), ErrorsOnly: true}
	joined, err := convert.Job(o.job, convert.Options{To: convert.YAML, Validate: checks})
	if err != nil {
		return nil, err
	}
	note := fmt.Sprintf("%s joins the job's %d files, without their comments.", planName, len(o.job.Files))
	o.notes = append(o.notes, note)
	o.job = plan.Parse(plan.Source{Name: planName, Data: []byte(joined.Text)})
	return o.job.Router(router.Path())
}

// planWith returns the plan's text with another strategy.
func (o *Output) planWith(strategy *plan.Node) (*plan.Job, error) {
	text, err := o.text.with(strategy)
	if err != nil {
		return nil, err
	}
	job := plan.Parse(plan.Source{Name: planName, Data: []byte(text)})
	return job, o.text.verify(job, o.job.Routers(), strategy)
}

// roomForRules returns how many bytes of strategy keep the plan within what Flink can deploy.
func (o *Output) roomForRules() int {
	const step = 250
	tooLarge := func(d validate.Diagnostic) bool { return d.Code == "plan-too-large" }
	steps := sort.Search(validate.MaxPlanSize/step, func(steps int) bool {
		job, err := o.planWith(classifierStrategy(strings.Repeat("x", (steps+1)*step), ""))
		return err != nil || slices.ContainsFunc(validate.Job(job, validate.Options{Profile: o.profile}), tooLarge)
	})
	return steps * step
}

func text(value string) *plan.Node { return &plan.Node{Kind: plan.String, Text: value} }

func field(key string, value *plan.Node) plan.Field { return plan.Field{Key: text(key), Value: value} }

func object(fields ...plan.Field) *plan.Node { return &plan.Node{Kind: plan.Map, Fields: fields} }

func classifierStrategy(file, hash string) *plan.Node {
	return object(
		field("strategy_type", text(string(plan.Custom))),
		field("strategy_executor_class", text(classifier.Class)),
		field("strategy_args", object(
			field(classifier.FileArgument, text(file)),
			field(classifier.HashArgument, text(hash)),
		)),
	)
}

func ruleStrategy(rules []plan.Rule) *plan.Node {
	patterns := object()
	for _, rule := range rules {
		patterns.Fields = append(patterns.Fields, field(rule.Model, text(rule.Pattern)))
	}
	return object(
		field("strategy_type", text(string(plan.RuleBased))),
		field("strategy_args", object(field("rules", patterns))),
	)
}

// Learn fits a router to the traffic, and writes it.
func (o *Output) Learn(ctx context.Context, traffic *Traffic) (*Report, error) {
	if err := traffic.check(); err != nil {
		return nil, err
	}
	o.options.Imitating = traffic.teacher == ByPlan
	router, report, err := Fit(ctx, traffic.sample.examples, o.options)
	if err != nil {
		return nil, err
	}
	files, err := o.files(router)
	if err != nil {
		return nil, err
	}
	report.Router = o.text.router.Path()
	report.Notes = append(report.Notes, slices.Concat(traffic.notes(report.HeldOut.Cost != nil), o.notes)...)
	for _, file := range files {
		path := filepath.Join(o.folder, filepath.FromSlash(file.name))
		if err := create(path, file.content); err != nil {
			return nil, err
		}
		report.Files = append(report.Files, path)
	}
	return report, nil
}

type file struct {
	name    string
	content []byte
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

func (o *Output) files(router *Router) ([]file, error) {
	strategy := ruleStrategy(router.Rules)
	var more []file
	if router.Model != nil {
		// Each router has a file of its own name, since those of a job share one jar.
		name := cmp.Or(strings.Trim(unsafeInName.ReplaceAllString(o.text.router.Path(), "-"), "-"), "router")
		for hasFile(o.others, name+".model") {
			name += "-2"
		}
		model := file{name + ".model", router.Model.Encode()}
		strategy = classifierStrategy(model.name, classifier.Hash(model.content))
		more = []file{model, {classifier.JavaPath, []byte(classifier.Java)}}
	}
	job, err := o.planWith(strategy)
	if err != nil {
		return nil, err
	}
	tests, err := o.suite(router.Examples)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]file{{planName, []byte(job.Files[0].Text)}, {suiteName, []byte(tests)}}, more, o.others), nil
}

// suite returns a test suite that expects each example's Label.
func (o *Output) suite(examples []Example) (string, error) {
	var draft suite.Draft
	if len(o.job.Routers()) > 1 {
		draft.Router = o.text.router.Path()
	}
	for _, example := range examples {
		request := simulate.Request{
			Messages:   []simulate.Message{simulate.NewMessage(simulate.User, example.Input.Text)},
			PromptArgs: map[string]any{},
		}
		for _, arg := range example.Input.Args {
			request.PromptArgs[arg.Name] = arg.Text
			request.PromptArgOrder = append(request.PromptArgOrder, arg.Name)
		}
		draft.Cases = append(draft.Cases, suite.DraftCase{Request: request, Expect: o.options.Candidates[example.Label]})
	}
	return draft.YAML()
}

// create writes a file that does not exist yet.
func create(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
