// Package learn fits a router to traffic, and measures it on requests that it has not seen.
package learn

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"routerctl/internal/classifier"
	"routerctl/internal/pattern"
	"routerctl/plan"
)

// The kinds of router that can be learnt.
const (
	Classifier = "classifier"
	Rules      = "rules"
)

// Options says what to learn.
type Options struct {
	Strategy   string
	Candidates []string
	// Default is the candidate that answers when the router abstains.
	Default int
	// MaxTerms and MaxRuleBytes bound all rules together.
	MaxTerms, MaxRuleBytes int
	// Saving or MaxQualityDrop, if set, picks the point on the frontier.
	Saving, MaxQualityDrop *float64
	// Imitating says that the labels are the plan's own decisions.
	Imitating bool
	// Progress, if set, is told the share of the work that is done.
	Progress func(share float64)
}

// Router is what was learnt: a Model, or else Rules.
type Router struct {
	Model *classifier.Model
	Rules []plan.Rule
	// Examples are a few requests, each with the candidate that it gets as its Label.
	Examples []Example
}

// enoughHeldOut is how many requests are held out, if there are as many. More
// would narrow an interval little, and each fifth of the rows costs a whole fit.
const enoughHeldOut = 1500

var errAllAlike = errors.New("too few rows to learn from: the conversations share nearly all their texts")

// Fit measures the method on held-out examples, and then fits a router to all of them.
func Fit(ctx context.Context, examples []Example, options Options) (*Router, *Report, error) {
	t, err := newTask(examples, options)
	if err != nil {
		return nil, nil, err
	}
	tests := splits(t.rows, t.heldOutTarget())
	if len(tests) == 0 {
		return nil, nil, errAllAlike
	}
	t.progress = progress{ctx: ctx, tell: options.Progress, fits: len(tests) + 1}
	var held heldOut
	for _, s := range tests {
		if err := held.add(t, pick(t.rows, s.train), pick(t.rows, s.test)); err != nil {
			return nil, nil, err
		}
	}
	final, err := t.train(t.rows)
	if err != nil {
		return nil, nil, err
	}
	if final.shortfall != nil {
		return nil, nil, final.shortfall
	}
	report := held.report(t)
	router := &Router{}
	if options.Strategy == Classifier {
		router.Model = final.models[final.chosen]
		report.Terms = len(router.Model.Terms)
	} else {
		router.Rules = final.rules[final.chosen].rules
		report.Terms = final.rules[final.chosen].terms
	}
	if options.Strategy == Rules && report.Terms == 0 {
		return nil, nil, t.noRules()
	}
	router.Examples, err = t.showcase(final)
	return router, report, err
}

func (t *task) noRules() error {
	if !slices.ContainsFunc(t.rows, func(r *row) bool { return r.Input.Text != "" }) {
		return errors.New("rules read only the last user message, and these requests have none: " +
			"use --strategy classifier, which reads prompt arguments too")
	}
	return fmt.Errorf("no rule was found that beats sending everything to the default model %s: "+
		"try --strategy classifier, or more requests", t.Candidates[t.Default])
}

// heldOutTarget is larger for scores, whose differences are small beside their noise.
func (t *task) heldOutTarget() int {
	if t.scored {
		return 2 * enoughHeldOut
	}
	return enoughHeldOut
}

// family is routers from the cheapest to the best, as models or as rules. Labels give only one.
type family struct {
	models []*classifier.Model
	rules  []ruleSet
	chosen int
	// shortfall says why the chosen one is not what the user asked for.
	shortfall error
}

// train chooses settings and fits routers, from these rows alone.
func (t *task) train(rows []*row) (*family, error) {
	defer func() { t.progress.done++ }()
	switch {
	case t.scored:
		return t.learnScores(rows)
	case t.Strategy == Rules:
		return t.rulesForLabels(rows)
	}
	return t.classifyLabels(rows)
}

// abstention stands for the choice of a router that leaves a request to the default model.
const abstention = classifier.MaxCandidates

// route returns each router's choice for each row, by the code that a replay runs.
func (t *task) route(f *family, rows []*row) ([][]uint8, error) {
	choices := make([][]uint8, len(f.models))
	for _, r := range rows {
		var evidence classifier.Evidence
		for point, model := range f.models {
			if point == 0 {
				evidence = model.Weigh(r.Input)
			}
			choice := abstention
			if decision := model.Choose(r.Input, evidence); !decision.Abstain {
				choice = t.taught[decision.Best]
			}
			choices[point] = append(choices[point], uint8(choice))
		}
	}
	for _, set := range f.rules {
		chosen, err := t.routeByRules(set.rules, rows)
		if err != nil {
			return nil, err
		}
		choices = append(choices, chosen)
	}
	return choices, nil
}

func (t *task) routeByRules(rules []plan.Rule, rows []*row) ([]uint8, error) {
	// Any JDK would do, since learnt patterns mean the same on all.
	dialect, _ := pattern.ForJDK(17)
	var patterns []*pattern.Pattern
	for _, rule := range rules {
		compiled, err := pattern.Compile(rule.Pattern, dialect)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, compiled)
	}
	matcher := pattern.NewRules(patterns)
	choices := always(abstention, len(rows))
	for i, r := range rows {
		first, err := matcher.First(r.Input.Text)
		if err != nil {
			return nil, err
		}
		if first >= 0 {
			choices[i] = uint8(slices.Index(t.Candidates, rules[first].Model))
		}
	}
	return choices, nil
}

// progress counts the fits that are done, of all that a run makes.
type progress struct {
	ctx        context.Context
	tell       func(share float64)
	done, fits int
}

// reach reports a step of the current fit. Its error says that the run was interrupted.
func (p *progress) reach(step, steps int) error {
	if p.tell != nil {
		p.tell((float64(p.done) + float64(step)/float64(steps)) / float64(p.fits))
	}
	return p.ctx.Err()
}
