package replay

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"routerctl/internal/runfile"
	"routerctl/plan"
)

func (l *lane) setup() runfile.Setup {
	setup := runfile.Setup{
		Flink:        l.Flink,
		JDK:          l.JDK,
		Router:       l.Router.Path(),
		PlanHash:     planHash(l.Router),
		SettingsHash: l.settingsHash(),
		Strategy:     l.Router.Strategy.Type,
		Candidates:   l.Router.CandidateNames(),
		Default:      l.Router.Default(),
		Rules:        Rules(l.Router),
		Terms:        l.terms.lists(),
		Models:       l.marks.IDs,
		Measure:      l.options.Scoring.Measure(),
		Unmarked:     l.marks.Unmarked,
		Priced:       map[string]bool{},
		HasPrices:    l.options.Prices != nil,
		WantedShare:  l.options.WantedShare,
		Caveats:      l.caveats,
	}
	if l.Sticky != nil {
		setup.StickySize = l.Sticky.Size
	}
	for model, rate := range l.meter.rates {
		setup.Priced[model] = rate != nil
	}
	return setup
}

// shared returns the options less what may differ between the shards of one run,
// so that an option which is added later counts without being listed.
func (o Options) shared() Options {
	// Plans and prices count by what they mean.
	o.Sides, o.Prices = nil, nil
	o.Jobs, o.Replies = 0, false
	o.Reading.Shard, o.Reading.Shards = 0, 0
	o.Reading.Stdin = nil
	// Shards may run in different folders.
	o.Paths = slices.Clone(o.Paths)
	for i, path := range o.Paths {
		o.Paths[i] = filepath.Base(path)
	}
	o.Scoring.File = filepath.Base(o.Scoring.File)
	return o
}

func (l *lane) settingsHash() string {
	settings := []any{l.options.shared()}
	if l.Against != nil {
		settings = append(settings, planHash(l.Against.Router))
	}
	for _, model := range slices.Sorted(maps.Keys(l.meter.rates)) {
		if rate := l.meter.rates[model]; rate != nil {
			settings = append(settings, rate.Fingerprint())
		}
	}
	return hashOf(settings)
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
	parts := []any{
		router.Path(), router.Language, router.Strategy.Type,
		router.Args.Value(), Rules(router), router.Agent.Options,
	}
	for agent := router.Agent; agent != nil; agent = agent.Parent {
		for _, resource := range agent.Resources {
			// A connection holds the key, which may differ between machines and must not be guessable from a hash.
			if resource.Type != plan.ChatModelConnection && resource.Type != plan.DecisionModelConnection {
				parts = append(parts, resource.Type, resource.Name, resource.Class,
					resource.Args.Value(), resource.Prompt)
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
		// YAML has values that JSON lacks, such as NaN.
		if json.NewEncoder(hash).Encode(part) != nil {
			fmt.Fprint(hash, part)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
