package words

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestEach(t *testing.T) {
	for text, want := range map[string]string{
		"Refund order #1234, a GPT4 e-mail!": "refund order gpt4 mail",
		"Größe ÄNDERN":                       "größe ändern",
		"我要退款ok":                             "我要 要退 退款 ok",
		"パスワードを変更したい":                        "パスワード 変更",
		"คืนเงิน":                            "คืนเ นเงิ เงิน",
		"पैसे वापस":                          "पैसे वापस",
		"환불 요청":                              "환불 요청",
		strings.Repeat("x", 61) + " \xff":    "",
	} {
		var got []string
		Each(text, func(word string) { got = append(got, word) })
		if strings.Join(got, " ") != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestCounterIsBoundedAndKeepsALateWord(t *testing.T) {
	var c Counter
	for i := range 3 * room {
		text := fmt.Sprint("the early w", i)
		if i >= 2*room && i%64 == 0 {
			text += " late"
		}
		Each(text, c.AddWord)
	}
	want := []Count{{"early", 3 * room}, {"late", room / 64}}
	if got := c.Top(2); !slices.Equal(got, want) || len(c.entries) > room {
		t.Errorf("got %v of %d words, want %v", got, len(c.entries), want)
	}
}
