package simulate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"routerctl/plan"
)

// plainFit is max_context_chars as Flink applies it, by a pass over all turns.
func plainFit(turns []turn, room int) (shown []int, truncated bool) {
	pinned := func(i int) bool { return turns[i].message.Role == System || i == len(turns)-1 }
	for i := range turns {
		if pinned(i) {
			room -= turns[i].size()
		}
	}
	for i, t := range slices.Backward(turns) {
		switch {
		case pinned(i):
			shown = append(shown, i)
		case t.size() > room:
			truncated = true
		case len(t.pieces) > 0:
			shown = append(shown, i)
			room -= t.size()
		}
	}
	slices.Reverse(shown)
	return shown, truncated
}

func TestAMemoFitsEachTurnAsAFullPassDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	roles := []Role{System, User, User, User, Assistant, Assistant, Assistant}
	memo := &Memo{}
	for range 300 {
		messages := make([]Message, 30)
		for i := range messages {
			messages[i] = NewMessage(roles[random.IntN(len(roles))], strings.Repeat("x", random.IntN(12)))
		}
		room := random.IntN(80)
		for sent := 1; sent <= len(messages); sent += random.IntN(3) {
			request := Request{Messages: messages[:sent], Memo: memo}
			h := request.memo().historyFor(&chatModel{}, &plan.Profile{})
			if len(h.turns) != sent {
				t.Fatalf("%d turns for %d messages", len(h.turns), sent)
			}
			got, gotCut := h.fit(room)
			want, wantCut := plainFit(h.turns, room)
			if !slices.Equal(got, want) || gotCut != wantCut {
				t.Fatalf("%v in %d: got %v %v, want %v %v", request.Messages, room, got, gotCut, want, wantCut)
			}
		}
	}
}
