package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"routerctl/internal/price"
	"routerctl/internal/replay"
	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// ledger prices calls, and adds them up by model and by request.
type ledger struct {
	prices       *price.Table
	defaultModel string
	// A Flink log gives a model's id only with an answer. behind has the latest for each
	// name, and waiting the requests that use a name which has had none yet.
	behind  map[string]*role
	waiting []entry
	rates   map[replay.LoggedModel]listing

	models        map[string]*Model
	input, output histogram
	// Shares are of dollars only if all calls have a price, which the last one may lack.
	dollars, tokens shares
	unpriced        bool
	timedCost       float64
	noAnswer        int
	// undecided counts the requests to a router whose decision is not in the log.
	undecided int
}

// role is what a name in the job's plan stands for.
type role struct {
	id     string
	router bool
}

type listing struct {
	rate *price.Rate
	key  string
}

// entry is a request's calls, with the text that they were made for.
type entry struct {
	calls []replay.PaidCall
	text  string
	timed bool
}

// shares says where the spend goes, in one measure.
type shares struct {
	total, recorded, toolRounds float64
	requests                    histogram
	texts                       sample
}

const maxWaiting = 1000

func newLedger(prices *price.Table, defaultModel string) *ledger {
	return &ledger{
		prices: prices, defaultModel: defaultModel, unpriced: prices == nil,
		behind: map[string]*role{}, rates: map[replay.LoggedModel]listing{}, models: map[string]*Model{},
	}
}

func (l *ledger) noteRouter(name string) { slot(l.behind, name).router = true }

func (l *ledger) routers() (names []string) {
	for name, known := range l.behind {
		if known.router {
			names = append(names, name)
		}
	}
	return names
}

func (l *ledger) add(e entry) {
	for i := range e.calls {
		l.noteID(e.calls[i].Model)
	}
	isStranger := func(call replay.PaidCall) bool {
		return call.Model.Name != "" && l.behind[call.Model.Name] == nil
	}
	if len(l.waiting) == maxWaiting || !slices.ContainsFunc(e.calls, isStranger) {
		l.book(e)
		return
	}
	e.text, e.calls = strings.Clone(sampledPart(e.text)), slices.Clone(e.calls)
	for i := range e.calls {
		e.calls[i].Model = cloned(e.calls[i].Model)
	}
	l.waiting = append(l.waiting, e)
}

func (l *ledger) noteID(model replay.LoggedModel) {
	if model.Name == "" || model.ID == "" {
		return
	}
	known := slot(l.behind, model.Name)
	if known.id != model.ID {
		known.id = strings.Clone(model.ID)
	}
}

func cloned(m replay.LoggedModel) replay.LoggedModel {
	return replay.LoggedModel{Name: strings.Clone(m.Name), ID: strings.Clone(m.ID), Asked: strings.Clone(m.Asked)}
}

func (l *ledger) book(e entry) {
	if l.showsNoCall(e) {
		l.undecided++
		e.calls = nil
	}
	var input, output int
	var dollars float64
	for i := range e.calls {
		call := &e.calls[i]
		input += call.Tokens.Input
		output += call.Tokens.Output
		dollars += l.bookCall(call)
	}
	l.input.add(float64(input))
	l.output.add(float64(output))
	l.tokens.addRequest(float64(input+output), e.text)
	if !l.unpriced {
		l.dollars.addRequest(dollars, e.text)
	}
	if e.timed {
		l.timedCost += dollars
	}
}

// showsNoCall reports whether all that the log has of a request is that it went to a router.
func (l *ledger) showsNoCall(e entry) bool {
	model := e.calls[0].Model
	target := l.behind[model.Name]
	return target != nil && target.router && target.id == "" && model.Name != ""
}

// bookCall returns the call's dollars, or 0 if they are unknown.
func (l *ledger) bookCall(call *replay.PaidCall) float64 {
	logged := l.identify(call)
	listed := l.listingOf(logged)
	cost := call.Cost(listed.rate)
	cost.Known = cost.Known && l.prices != nil
	l.unpriced = l.unpriced || !cost.Known

	id := cmp.Or(logged.ID, logged.Name, UnknownModel)
	model := slot(l.models, id)
	model.add(call.Tokens, cost)
	if listed.key != id {
		model.PricedAs = cmp.Or(model.PricedAs, listed.key)
	}
	if call.Tokens.NoAnswer {
		l.noAnswer++
	}
	l.tokens.addCall(call, float64(call.Tokens.Input+call.Tokens.Output))
	l.dollars.addCall(call, cost.Amount)
	return cost.Amount
}

func (l *ledger) identify(call *replay.PaidCall) replay.LoggedModel {
	model := call.Model
	if known := l.behind[model.Name]; known != nil {
		model.ID = cmp.Or(model.ID, known.id)
	}
	if call.Purpose != simulate.ForJudge {
		model.ID = cmp.Or(model.ID, l.defaultModel)
	}
	return model
}

func (l *ledger) listingOf(model replay.LoggedModel) listing {
	if l.prices == nil {
		return listing{}
	}
	listed, known := l.rates[model]
	if !known {
		if len(l.rates) == maxKeys {
			clear(l.rates)
		}
		model = cloned(model)
		listed.rate, listed.key = model.Rate(l.prices)
		l.rates[model] = listed
	}
	return listed
}

func (m *Model) add(tokens runfile.Tokens, cost runfile.Dollars) {
	if m.Calls == 0 {
		m.Tokens, m.Cost = tokens.Basis, runfile.USD(0)
	}
	m.Calls++
	m.InputTokens += tokens.Input
	m.CachedTokens += tokens.CachedInput
	m.OutputTokens += tokens.Output
	m.Cost = m.Cost.Plus(cost)
	if m.Tokens != tokens.Basis {
		m.Tokens = "mixed"
	}
}

func (s *shares) addCall(call *replay.PaidCall, amount float64) {
	s.total += amount
	if call.Tokens.Basis == runfile.TokensRecorded {
		s.recorded += amount
	}
	if call.Round > 0 {
		s.toolRounds += amount
	}
}

func (s *shares) addRequest(amount float64, text string) {
	s.requests.add(amount)
	s.texts.add(amount, text)
}

// close books what still waits, and writes the sums into a report.
func (l *ledger) close(report *Report) {
	for _, e := range l.waiting {
		l.book(e)
	}
	report.Models = l.models
	report.Lengths.InputTokens, report.Lengths.OutputTokens = l.input.spread(), l.output.spread()

	spend := Spend{HasPrices: l.prices != nil, Measure: InTokens, NoAnswer: l.noAnswer}
	spend.Total = runfile.Dollars{Amount: l.dollars.total, Known: !l.unpriced}
	spend.Priced = runfile.Dollars{Amount: l.dollars.total, Known: !l.unpriced || l.dollars.total > 0}
	measured := &l.tokens
	if !l.unpriced && l.dollars.total > 0 {
		spend.Measure, measured = InDollars, &l.dollars
	}
	spend.Recorded = shareOf(measured.recorded, measured.total)
	spend.ToolRounds = shareOf(measured.toolRounds, measured.total)
	spend.DearestRequests = (measured.requests.count + 9) / 10
	spend.DearestTenth = shareOf(measured.requests.sumOfGreatest(spend.DearestRequests), measured.total)
	report.Spend = spend
	report.Words = topWords(&measured.texts)
	if l.undecided > 0 {
		report.Caveats = append(report.Caveats, fmt.Sprintf("The log shows neither a decision nor an answer "+
			"for %d of the requests to a router, so no call is counted for those.", l.undecided))
	}
}

// shareOf rounds away the noise of adding floats.
func shareOf(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return math.Round(1e6*part/whole) / 1e6
}
