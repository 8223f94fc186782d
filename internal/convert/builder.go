package convert

import (
	"fmt"
	"slices"
	"strings"

	"routerctl/internal/classpath"
	"routerctl/internal/flink"
	"routerctl/plan"
)

// strategyArguments lists what each built-in strategy reads from strategy_args.
var strategyArguments = map[plan.StrategyType][]string{
	plan.RuleBased:       {"rules"},
	plan.LLMJudge:        {"judge_model", "prompt_template", "max_context_chars"},
	plan.DecisionRouting: {"decision_model", "instructions", "min_probability", "max_context_chars"},
}

// routerToBuild returns the chosen router, and notes what the builder of a language has no call for.
func (c *converter) routerToBuild(language plan.Language) (*plan.Router, error) {
	router, err := c.router(true)
	if err != nil {
		return nil, err
	}
	if err := c.requireRunnable(router, language); err != nil {
		return nil, err
	}
	const unread = "Flink does not read it, and the builder has no call for it"
	c.leaveOutOthers(router.Args, unread, flink.RouterArguments...)
	c.leaveOutOthers(router.Args.Get("candidate_descriptions"), "it describes no candidate", router.CandidateNames()...)
	if keys, builtIn := strategyArguments[router.Strategy.Type]; builtIn {
		c.leaveOutOthers(router.Strategy.Args, unread, keys...)
	}
	if fallback := router.Args.Field("fallback"); !fallback.Value.Is(plan.Null) && !fallback.Value.Is(plan.Bool) {
		c.note("%s: fallback is written as %t, which is how %s reads it", fallback.Key.Pos, router.Fallback, router.Language)
	}
	if language == plan.Python || router.Language == plan.Python {
		for _, field := range router.Args.Entries() {
			if slices.Contains(flink.EscalationArguments, field.Key.Text) {
				c.leaveOut(field.Key.Pos, field.Key.Text, "a Python router does not escalate")
			}
		}
	} else {
		for _, signal := range router.Args.Get("escalation_signals").Elements() {
			keys := []string{"type", "signal_class", "args"}
			if signal.Get("type").Str() != "custom" {
				keys = []string{"type", "decision_model", "min_probability", "instructions"}
			}
			c.leaveOutOthers(signal, unread, keys...)
		}
	}
	if language != router.Language {
		if err := c.changeLanguage(router, language); err != nil {
			return nil, err
		}
	}
	if !router.Agent.Bare {
		c.note("the code builds router %q alone: register its models, and the rest of the plan, beside it", router.Name)
	}
	return router, nil
}

// deployedClass is the one executor of routerctl's that a job can have: learn writes its source.
const deployedClass = classpath.BuiltInPrefix + "Classifier"

// requireRunnable refuses code that would compile, or look right, and never run in a job.
func (c *converter) requireRunnable(router *plan.Router, language plan.Language) error {
	if profile := c.Validate.Profile; language == plan.Python && profile.JavaRoutersOnly {
		return fmt.Errorf("nothing is written, because Python cannot declare a router in Flink %s: "+
			"use --to java", profile.Label())
	}
	class := router.Strategy.ExecutorClass
	if strings.HasPrefix(class, classpath.BuiltInPrefix) && (class != deployedClass || language != plan.Java) {
		return fmt.Errorf("nothing is written, because %s exists only in routerctl, and no %s job has it: "+
			"name a class of your own, or fit a router that a job can run with routerctl learn", class, language)
	}
	return nil
}

// changeLanguage fails if the other language cannot have the router's strategy.
func (c *converter) changeLanguage(router *plan.Router, language plan.Language) error {
	args := object(
		entry("candidates", router.Args.Get("candidates")),
		entry("strategy_type", text(string(router.Strategy.Type))),
		entry("strategy_args", unlessEmpty(router.Strategy.Args)),
		entry("strategy_executor_class", router.Args.Get("strategy_executor_class")),
	)
	class := map[plan.Language]string{plan.Java: flink.JavaRouter, plan.Python: flink.PythonRouter}[language]
	descriptor := jsonText(descriptorOf(language, class, args, !c.beforeLanguages()))
	result := plan.Parse(plan.Source{Name: "result.json", Data: []byte(descriptor)})
	if err := c.requireLoadable(result); err != nil {
		return err
	}
	if len(router.Strategy.Rules) > 0 {
		c.note("the patterns are copied as written for %s: in %s some syntax means something else, such as $, \\Z and &&", router.Language, language)
	}
	if class := router.Strategy.ExecutorClass; class != "" {
		c.note("executor %s is a %s class: port it to %s", class, router.Language, language)
	}
	return nil
}

func mapped[T any](items []T, write func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = write(item)
	}
	return texts
}

// call writes a call whose arguments are code already.
func call(name string, arguments ...string) string {
	return name + "(" + strings.Join(arguments, ", ") + ")"
}
