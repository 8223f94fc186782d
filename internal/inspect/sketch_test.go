package inspect

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestAHistogramIsAsExactAsItSays(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	var h histogram
	values := make([]float64, 50_000)
	for i := range values {
		values[i] = math.Round(math.Exp(4 + 2*random.NormFloat64()))
		h.add(values[i])
	}
	slices.Sort(values)
	tenth := 0.0
	for _, value := range values[45_000:] {
		tenth += value
	}
	spread := h.spread()
	for what, pair := range map[string][2]float64{
		"p90":   {float64(spread.P90), values[44_999]},
		"p99":   {float64(spread.P99), values[49_499]},
		"tenth": {h.sumOfGreatest(5000), tenth},
	} {
		if math.Abs(pair[0]/pair[1]-1) > 0.008 {
			t.Errorf("%s is %v, want %v", what, pair[0], pair[1])
		}
	}
	if spread.Min != 0 || spread.Median != int(values[24_999]) || spread.Max != int(values[49_999]) {
		t.Errorf("%+v, want exactly 0, %v and %v", spread, values[24_999], values[49_999])
	}
}

func TestSampledWordsAreWithinTheirMargin(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	const requests = 100_000
	var s sample
	weights, total := map[string]float64{}, 0.0
	for i := range requests {
		word, weight := fmt.Sprint("topic", random.IntN(3)), math.Exp(random.NormFloat64())
		// A sample of the input's start would miss these.
		if i > requests-500 {
			word, weight = "refund", 100*weight
		}
		s.add(weight, fmt.Sprintf("the %s %[1]s w%d", word, i))
		weights[word] += weight
		total += weight
	}
	words := topWords(&s)
	if words.Sampled != sampleTexts || words.Margin > 0.014 {
		t.Errorf("sampled %d, with a margin of %v", words.Sampled, words.Margin)
	}
	for _, word := range words.Top[:len(weights)] {
		if want := weights[word.Word] / total; math.Abs(word.Share-want) > words.Margin {
			t.Errorf("%s has %v, want %v", word.Word, word.Share, want)
		}
	}
}

func TestLongTextsStayWithinTheSamplesBytes(t *testing.T) {
	var s sample
	text := "first " + strings.Repeat("middle ", 2000) + "last"
	for range 3000 {
		s.add(1, text)
	}
	top := topWords(&s).Top
	if s.bytes > sampleBytes || len(top) != 1 || !slices.Equal(top[0].With, []string{"middle", "last"}) {
		t.Errorf("%d bytes, and the words %+v", s.bytes, top)
	}
}

func TestWordsOfScriptsWithoutSpaces(t *testing.T) {
	for want, texts := range map[string][]string{
		"申请退款":    {"我要申请退款", "怎么申请退款呢", "营业时间"},
		"パスワード":   {"パスワードを変更したい", "パスワードが違う", "営業時間は"},
		"คืนเงิน": {"ขอคืนเงินครับ", "อยากคืนเงินได้ไหม", "สวัสดี"},
	} {
		var s sample
		for _, text := range texts {
			s.add(1, text)
		}
		if got := topWords(&s).Top[0]; got.Word != want || got.Requests != 2 {
			t.Errorf("got %+v, want %s in two requests", got, want)
		}
	}
}

func TestBookkeepingIsNoLabel(t *testing.T) {
	for name, want := range map[string]bool{
		"question_id": true, "traceId": true, "inputUsage": true, "llm.token_count.prompt": true, "Unnamed: 0": true,
		"paid": false, "format": false, "context.tier": false, "gpt-4-1106-preview": false, "Team": false,
	} {
		if isBookkeeping(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
