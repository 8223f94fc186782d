package learn

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/classifier"
	"routerctl/plan"
	"routerctl/validate"
)

// language is words for two topics, and words of neither.
type language struct {
	money, code, filler []string
	space               string
}

var (
	english = language{
		strings.Fields("refund invoice charged payment"), strings.Fields("c++ query exception regex"),
		strings.Fields("please my the help today again with about why now this it"), " ",
	}
	languages = map[string]language{
		"English": english,
		"Chinese": {
			strings.Fields("退款 发票 扣费 付款"), strings.Fields("代码 查询 异常 正则"),
			strings.Fields("请 我的 这个 帮忙 今天 为什么 现在 一下 问题 可以"), "",
		},
		"Thai": {
			strings.Fields("คืนเงิน ใบแจ้งหนี้ ชำระ"), strings.Fields("โค้ด ฐานข้อมูล โปรแกรม"),
			strings.Fields("ช่วย ฉัน วันนี้ ทำไม ตอนนี้ หน่อย ครับ เรื่อง"), "",
		},
		"Russian": {
			strings.Fields("Возврат возврата СЧЁТ оплата"), strings.Fields("Запрос запросы ошибка скрипт"),
			strings.Fields("пожалуйста мой сегодня почему сейчас это снова помогите"), " ",
		},
	}
	three = []string{"lite", "coder", "pro"}
)

// examples are about nothing, code and money in turn.
func (l language) examples(n int) (examples []Example) {
	random := rand.New(rand.NewPCG(7, 8))
	for i := range n {
		var words []string
		for range 4 + random.IntN(5) {
			words = append(words, l.filler[random.IntN(len(l.filler))])
		}
		if topic := [][]string{nil, l.code, l.money}[i%3]; topic != nil {
			words[random.IntN(len(words))] = topic[random.IntN(len(topic))]
		}
		examples = append(examples, labelled(strings.Join(words, l.space), i%3))
	}
	return examples
}

func optionsFor(strategy string, candidates ...string) Options {
	return Options{Strategy: strategy, Candidates: candidates, MaxTerms: 30, MaxRuleBytes: 60_000}
}

func mustFit(t *testing.T, examples []Example, options Options) (*Router, *Report) {
	t.Helper()
	router, report, err := Fit(t.Context(), examples, options)
	if err != nil {
		t.Fatal(err)
	}
	return router, report
}

func TestBothStrategiesLearnEveryScript(t *testing.T) {
	for name, l := range languages {
		for _, strategy := range []string{Classifier, Rules} {
			router, report := mustFit(t, l.examples(300), optionsFor(strategy, three...))
			if report.HeldOut.Quality < 0.97 || !report.ClearlyBetter {
				t.Errorf("%s by %s: %+v\n%v", name, strategy, report.HeldOut, router.Rules)
			}
			if strategy == Rules {
				checkStrictly(t, router.Rules)
			}
		}
	}
}

// checkStrictly fails on any warning about rules, on any JDK.
func checkStrictly(t *testing.T, rules []plan.Rule) {
	t.Helper()
	arguments := ruleStrategy(rules)
	candidates := &plan.Node{Kind: plan.List, Items: []*plan.Node{text("lite"), text("coder"), text("pro")}}
	arguments.Fields = append(arguments.Fields, field("candidates", candidates), field("default_model", text("lite")))
	data, _ := arguments.MarshalJSON()
	job := plan.Parse(plan.Source{Name: "plan.json", Data: data})
	for _, jdk := range []int{11, 25} {
		for _, found := range validate.Job(job, validate.Options{JDK: jdk}) {
			t.Errorf("JDK %d: %s: %s", jdk, found.Message, data)
		}
	}
}

func TestRulesStayWithinTheirLimits(t *testing.T) {
	options := optionsFor(Rules, three...)
	options.MaxTerms = 3
	if router, report := mustFit(t, english.examples(300), options); report.Terms != 3 {
		t.Errorf("%d terms: %v", report.Terms, router.Rules)
	}
	options.MaxTerms = 30
	options.MaxRuleBytes = 250
	if router, report := mustFit(t, english.examples(300), options); report.Terms > 4 {
		t.Errorf("%d terms in 250 bytes: %v", report.Terms, router.Rules)
	}
}

func TestAClassifierAbstainsOnWhatItDoesNotKnow(t *testing.T) {
	router, _ := mustFit(t, english.examples(300), optionsFor(Classifier, three...))
	for text, want := range map[string]bool{"": true, "zzqk wxvj": true, "退款": true, "a refund please": false} {
		if got := router.Model.Decide(classifier.Input{Text: text, Messages: 1}); got.Abstain != want {
			t.Errorf("%q: %+v", text, got)
		}
	}
}

func TestAClassifierReadsArgumentsAndLength(t *testing.T) {
	inArguments, byLength := english.examples(300), english.examples(300)
	for i, example := range inArguments {
		inArguments[i].Input = classifier.NewInput("Answer the ticket.", map[string]any{"ticket": example.Input.Text}, 1)
		byLength[i].Label = i / 3 % 2
		byLength[i].Input.Text = strings.Repeat(example.Input.Text+" ", 2+8*byLength[i].Label)
	}
	for name, examples := range map[string][]Example{"arguments": inArguments, "length": byLength} {
		if _, report := mustFit(t, examples, optionsFor(Classifier, three...)); report.HeldOut.Quality < 0.97 {
			t.Errorf("%s: %+v", name, report.HeldOut)
		}
	}
}

// Labels are random, but the same within a conversation and for equal texts, so only a leak could learn them.
func TestNothingLeaksIntoTheHeldOutRows(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	var conversations, copies []Example
	for i := range 150 {
		name, label := fmt.Sprintf("%x", random.Uint64()), random.IntN(2)
		for turn := range 4 {
			example := labelled(fmt.Sprint("order ", name, " turn ", turn), label)
			example.Conversation = fmt.Sprint(i)
			conversations = append(conversations, example)
			copies = append(copies, labelled([]string{name, strings.ToUpper(name), name + "?", " " + name}[turn], label))
		}
	}
	for name, examples := range map[string][]Example{"conversations": conversations, "copies": copies} {
		for _, strategy := range []string{Classifier, Rules} {
			_, report, err := Fit(t.Context(), examples, optionsFor(strategy, "a", "b"))
			if err != nil && !strings.Contains(err.Error(), "no rule was found") {
				t.Fatal(err)
			}
			if err == nil && (report.HeldOut.Quality > 0.62 || report.ClearlyBetter) {
				t.Errorf("%s by %s: %+v", name, strategy, report.HeldOut)
			}
		}
	}
}

func TestSplitsKeepConversationsAndTextsApart(t *testing.T) {
	examples := english.examples(200)
	for i := range examples {
		examples[i].Conversation = fmt.Sprint(i / 4)
		if i%4 == 3 {
			examples[i].Input.Text = "Thanks!"
		}
	}
	rows := newRows(examples)
	tested := 0
	for _, s := range splits(rows, len(rows)) {
		tested += len(s.test)
		for _, held := range pick(rows, s.test) {
			near := func(r *row) bool { return r.Conversation == held.Conversation || r.Input.Text == held.Input.Text }
			if slices.ContainsFunc(pick(rows, s.train), near) || len(s.train) < 100 {
				t.Fatalf("%+v is near one of %d training rows", held.Example, len(s.train))
			}
		}
	}
	if tested != len(rows) {
		t.Errorf("%d rows were held out, of %d", tested, len(rows))
	}
}

func TestTheSameRowsGiveTheSameRouterInAnyOrder(t *testing.T) {
	examples := english.examples(120)
	for i := range examples {
		examples[i].Input.Text += fmt.Sprint(" ", i)
	}
	first, firstReport := mustFit(t, examples, optionsFor(Classifier, three...))
	slices.Reverse(examples)
	second, secondReport := mustFit(t, examples, optionsFor(Classifier, three...))
	if !bytes.Equal(first.Model.Encode(), second.Model.Encode()) || !reflect.DeepEqual(firstReport, secondReport) {
		t.Error("the two differ")
	}
}

func TestAModelHoldsNothingThatOnlyOneConversationSaid(t *testing.T) {
	examples := english.examples(90)
	for range 5 {
		example := labelled("my password is zxqvkj", 2)
		example.Conversation = "one"
		examples = append(examples, example)
	}
	router, _ := mustFit(t, examples, optionsFor(Classifier, three...))
	if d := router.Model.Decide(classifier.Input{Text: "zxqvkj"}); !strings.Contains(d.Reason, "knows no word") {
		t.Errorf("got %+v", d)
	}
}

// graded has the weak model fail on code and on money. Requests about money
// are ten times as long, so the same gain costs ten times as much.
func graded(n int) []Example {
	examples := english.examples(n)
	for i := range examples {
		e := &examples[i]
		if e.Label == 2 {
			e.Input.Text = strings.Repeat(e.Input.Text+" ", 10)
		}
		e.Scores = []float64{1, 1}
		if e.Label > 0 {
			e.Scores[1] = 0
		}
		e.Label = 0
		dollars := float64(len(e.Input.Text)) * 1e-5
		e.Costs = []float64{dollars, dollars / 50}
	}
	return examples
}

func TestScoresAreRankedByGainPerDollar(t *testing.T) {
	for _, strategy := range []string{Classifier, Rules} {
		options := optionsFor(strategy, "strong", "weak")
		options.Default = 1
		options.Saving = new(0.85)
		_, report := mustFit(t, graded(300), options)
		// That budget buys the short hard third, or a seventh of the long one.
		if held := report.HeldOut; held.Quality < 0.64 || *held.Saving < 0.83 || report.Baselines.Random > 0.45 {
			t.Errorf("%s: quality %g, saving %g, %+v", strategy, held.Quality, *held.Saving, report.Baselines)
		}
		if !slices.IsSortedFunc(report.Frontier, byCost) || len(report.Frontier) < 3 {
			t.Errorf("%s: frontier %v", strategy, report.Frontier)
		}
	}
}

func TestTheScoreIsTheStrongerModelsGain(t *testing.T) {
	options := optionsFor(Classifier, "strong", "weak")
	options.MaxQualityDrop = new(0.02)
	router, report := mustFit(t, graded(300), options)
	for text, want := range map[string]float64{"why this regex now please": 1, "why this help now please": 0} {
		if got := router.Model.Decide(classifier.Input{Text: text, Messages: 1}).Score; math.Abs(got-want) > 0.3 {
			t.Errorf("%q: got %g, want about %g", text, got, want)
		}
	}
	if held := report.HeldOut; held.Quality < 0.98 || held.Selected["weak"] < 0.1 {
		t.Errorf("got %+v", held)
	}
}

func TestScoresMayHaveGaps(t *testing.T) {
	examples := graded(900)
	for i := range examples {
		examples[i].Scores[i/3%2] = math.NaN()
	}
	_, report := mustFit(t, examples, optionsFor(Classifier, "strong", "weak"))
	always := report.Baselines.Always
	if math.Abs(always["weak"]-1.0/3) > 0.01 || always["strong"] != 1 || report.HeldOut.Quality < 0.95 {
		t.Errorf("always %v, held out %+v", always, report.HeldOut)
	}
}

// Each model is right on just the requests that it gets, so that every gap hides a 1.
func TestGapsCannotLiftQualityBeyondTheScores(t *testing.T) {
	examples := graded(600)
	random := rand.New(rand.NewPCG(3, 4))
	for i := range examples {
		scores := examples[i].Scores
		scores[0] = 1 - scores[1]
		if gap := random.IntN(3); gap < 2 {
			scores[gap] = math.NaN()
		}
		examples[i].Costs = nil
	}
	_, report := mustFit(t, examples, optionsFor(Classifier, "strong", "weak"))
	if report.HeldOut.Quality != 1 {
		t.Errorf("got %+v", report.HeldOut)
	}
}

func TestWhatCannotBeLearntIsRefused(t *testing.T) {
	changed := func(examples []Example, change func(*Example)) []Example {
		for i := range examples {
			change(&examples[i])
		}
		return examples
	}
	saving := optionsFor(Classifier, "strong", "weak")
	saving.Saving = new(0.99)
	usual := optionsFor(Classifier, three...)
	for want, c := range map[string]struct {
		examples []Example
		options  Options
	}{
		"too few rows":              {english.examples(12), usual},
		"too few conversations":     {changed(english.examples(60), func(e *Example) { e.Conversation = "c" }), usual},
		"only one class":            {changed(english.examples(60), func(e *Example) { e.Label = 1 }), usual},
		"only strong has scores":    {changed(graded(60), func(e *Example) { e.Scores[1] = math.NaN() }), saving},
		"need a price":              {changed(graded(60), func(e *Example) { e.Costs = nil }), saving},
		"the cheapest saves 98%":    {graded(60), saving},
		"trade scores against cost": {changed(english.examples(60), func(e *Example) { e.Label %= 2 }), saving},
	} {
		if _, _, err := Fit(t.Context(), c.examples, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestProgressRisesAndAnInterruptionEndsIt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var shares []float64
	options := optionsFor(Classifier, three...)
	options.Progress = func(share float64) {
		shares = append(shares, share)
		if share > 0.5 {
			interrupt()
		}
	}
	_, _, err := Fit(ctx, english.examples(90), options)
	if !errors.Is(err, context.Canceled) || !slices.IsSorted(shares) || slices.Max(shares) > 0.6 {
		t.Errorf("got %v after %v", err, shares)
	}
}
