package replay

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

func (r *routing) setup() runfile.Setup {
	o := r.options
	setup := runfile.Setup{
		Flink: o.Flink, JDK: o.JDK, Router: o.Router.Path(), PlanHash: planHash(o.Router),
		Strategy: o.Router.Strategy.Type, Candidates: o.Router.CandidateNames(), Default: o.Router.Default(), Rules: Rules(o.Router),
		Priced: map[string]bool{}, HasPrices: o.Prices != nil, WantedShare: o.WantedShare, StickySize: o.StickySize, Caveats: o.Caveats,
	}
	settings := []any{o.Settings, o.Reading.Format, o.Reading.LastTurn, o.Reading.TextField, o.AllRequests, o.LabelField, o.LabelModels, o.ScoreFields}
	if o.Against != nil {
		settings = append(settings, planHash(o.Against.Router))
	}
	for _, model := range slices.Sorted(maps.Keys(r.meter.rates)) {
		rate := r.meter.rates[model]
		if setup.Priced[model] = rate != nil; rate != nil {
			settings = append(settings, rate.Cost(simulate.Usage{Input: 1}), rate.Cost(simulate.Usage{Output: 1}))
		}
	}
	setup.SettingsHash = hashOf(settings)
	return setup
}

// Models lists the chat and decision models that a router can call, candidates first.
func Models(router *plan.Router) []string {
	models := append(router.CandidateNames(), router.Strategy.JudgeModel, router.Strategy.DecisionModel)
	for _, signal := range router.Escalation.Signals {
		models = append(models, signal.DecisionModel)
	}
	var distinct []string
	for _, model := range models {
		if model != "" && !slices.Contains(distinct, model) {
			distinct = append(distinct, model)
		}
	}
	return distinct
}

// planHash identifies a router and the resources beside it, however they were formatted.
func planHash(router *plan.Router) string {
	parts := []any{router.Path(), router.Language, router.Strategy.Type, router.Args.Value(), Rules(router), router.Agent.Options}
	for agent := router.Agent; agent != nil; agent = agent.Parent {
		for _, resource := range agent.Resources {
			// A connection holds the key, which may differ between machines and must not be guessable from a hash.
			if resource.Type != plan.ChatModelConnection && resource.Type != plan.DecisionModelConnection {
				parts = append(parts, resource.Type, resource.Name, resource.Class, resource.Args.Value(), resource.Prompt)
			}
		}
	}
	return hashOf(parts)
}

// Rules lists a router's rules in order.
func Rules(router *plan.Router) (rules []runfile.Rule) {
	for _, rule := range router.Strategy.Rules {
		rules = append(rules, runfile.Rule{Model: rule.Model, Pattern: rule.Pattern})
	}
	return rules
}

func hashOf(parts []any) string {
	hash := sha256.New()
	for _, part := range parts {
		_ = json.NewEncoder(hash).Encode(part) // a part that is not JSON just adds nothing
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
