package convert

import (
	"fmt"
	"slices"

	"routerctl/internal/flink"
	"routerctl/plan"
)

const (
	routingPackage = "org.apache.flink.agents.api.chat.model.routing"
	oldStrategyKey = "strategy_clazz"
)

// Migrate changes the job's routers from the strategy_clazz of Flink's first
// routers to strategy_type, and says what it did. Positions stay those of the source.
func Migrate(job *plan.Job) []string {
	var notes []string
	migrated := map[*plan.Resource]bool{}
	for _, router := range job.Routers() {
		old := router.Args.Field(oldStrategyKey)
		if old.Value.Str() != "" {
			notes = append(notes, fmt.Sprintf("%s: %s", old.Key.Pos, migrateArguments(router.Args)))
			migrated[router.Resource] = true
			migrateArguments(router.Resource.Args)
			if router.Agent.File.Shape == plan.AgentFile {
				migrateArguments(router.Resource.Node)
			}
		}
		// A shared declaration is migrated once, but each agent has decoded it.
		if migrated[router.Resource] {
			decodeStrategy(router)
		}
	}
	return notes
}

func migrateArguments(args *plan.Node) (note string) {
	place := slices.IndexFunc(args.Fields, func(field plan.Field) bool { return field.Key.Text == oldStrategyKey })
	if place < 0 {
		return ""
	}
	old := args.Fields[place]
	replacement := func(key, value string) plan.Field {
		return plan.Field{Key: &plan.Node{Kind: plan.String, Pos: old.Key.Pos, Text: key}, Value: &plan.Node{Kind: plan.String, Pos: old.Value.Pos, Text: value}}
	}
	var fields []plan.Field
	switch class := old.Value.Text; {
	case !args.Get("strategy_type").Is(plan.Null):
		note = "strategy_clazz is left out: Flink reads the strategy_type beside it"
	case class == routingPackage+".RuleBasedRoutingStrategy":
		fields, note = []plan.Field{replacement("strategy_type", string(plan.RuleBased))}, "strategy_clazz is now strategy_type rule_based"
		if rules := args.Get("strategy_args").Get("rules"); !rules.Is(plan.Null) && !rules.Is(plan.Map) {
			args.Get("strategy_args").Fields = without(args.Get("strategy_args"), "rules").Fields
			note += `, and "rules" is left out: it is no map, so it held no rules`
		}
	case class == routingPackage+".LlmJudgeRoutingStrategy":
		fields = []plan.Field{replacement("strategy_type", string(plan.LLMJudge))}
		note = "strategy_clazz is now strategy_type llm_judge, whose judge sees the whole conversation"
	default:
		fields = []plan.Field{replacement("strategy_type", string(plan.Custom)), replacement("strategy_executor_class", class)}
		note = fmt.Sprintf("strategy_clazz is now strategy_type custom: port %s from RoutingStrategy.route(context) to CustomRoutingExecutor.route(strategy, context)", class)
	}
	var added []string
	for _, field := range fields {
		added = append(added, field.Key.Text)
	}
	before, after := without(object(args.Fields[:place]...), added...), without(object(args.Fields[place+1:]...), added...)
	args.Fields = slices.Concat(before.Fields, fields, after.Fields)
	return note
}

// decodeStrategy reads a router's strategy again, from arguments that have changed.
func decodeStrategy(router *plan.Router) {
	decoded := plan.Parse(plan.Source{Data: []byte(jsonText(descriptorOf(plan.Java, flink.APIRouter, router.Args, false)))}).Routers()
	if len(decoded) != 1 {
		return
	}
	router.Strategy = decoded[0].Strategy
	router.Strategy.Args = router.Args.Get("strategy_args")
	for i, rule := range router.Strategy.Rules {
		router.Strategy.Rules[i].Pos = router.Strategy.Args.Get("rules").Get(rule.Model).Pos
	}
}
