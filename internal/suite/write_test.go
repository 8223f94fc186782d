package suite

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"routerctl/plan"
	"routerctl/simulate"
)

func userCase(text string) DraftCase {
	messages := []simulate.Message{simulate.NewMessage(simulate.User, text)}
	return DraftCase{Request: simulate.Request{Messages: messages}, Expect: "no"}
}

func readBack(t *testing.T, text string, err error) *Suite {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	read, err := Parse(plan.Source{Name: "a.test.yaml", Data: []byte(text)})
	if err != nil {
		t.Fatal(err)
	}
	return read
}

func TestTextsStayText(t *testing.T) {
	texts := []string{
		"", "no", "null", "~", "1.10", "0x10", "2026-12-01", "12:30", "<<", "=", "- a", "a: b", "*a", "&a", "!!binary x",
		"---", "...", "# a", "{a}", "'", `"`, "\t", "\x00", "\x1b[0m", "\u0085", "\u2028", "\ufeff", "\r", "\n", " ", "退款😀",
	}
	random, pieces := rand.New(rand.NewPCG(1, 1)), slices.Clone(texts)
	for range 1000 {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))] + []string{"", "\n", " "}[random.IntN(3)])
		}
		texts = append(texts, text.String())
	}
	var draft Draft
	for _, text := range texts {
		c := userCase(text)
		c.Request.PromptArgs = map[string]any{"input": text}
		draft.Cases = append(draft.Cases, c)
	}
	written, err := draft.YAML()
	for i, c := range readBack(t, written, err).Cases {
		var arg string
		err := json.Unmarshal(c.request.PromptArgs["input"].(json.RawMessage), &arg)
		if *c.Text != texts[i] || arg != texts[i] || err != nil || c.Expect.SelectedModel != "no" {
			t.Errorf("%q came back as %q, and as an argument as %q (%v)", texts[i], *c.Text, arg, err)
		}
	}
}

func TestASpreadKeepsARareRouteAndNoRepeat(t *testing.T) {
	s := newSpread(10)
	offer := func(model, text string) {
		c := userCase(text)
		c.Expect = model
		s.offer(route{model, model}, hashOf(c.Request.Messages, nil), 0, func() DraftCase { return c })
	}
	for i := range 1000 {
		offer("common", fmt.Sprint(i))
	}
	for i := range 30 {
		offer("rare", fmt.Sprint(i%3))
	}
	counts := map[string]int{}
	for _, c := range s.cases() {
		counts[c.Expect]++
	}
	if counts["common"] != 7 || counts["rare"] != 3 {
		t.Errorf("got %v, want 7 common and 3 rare", counts)
	}
}

func TestAWrittenSuiteIsNeverTooLargeToRead(t *testing.T) {
	s := newSpread(10)
	for i := range 10 {
		s.offer(route{}, uint64(i), i, func() DraftCase { return userCase(strings.Repeat("x", maxCaseBytes)) })
	}
	written, err := s.writeReadable(Draft{})
	if got := len(readBack(t, written, err).Cases); got != 7 {
		t.Errorf("got %d cases, want 7", got)
	}
}
