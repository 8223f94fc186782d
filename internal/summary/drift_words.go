package summary

import (
	"cmp"
	"hash/fnv"
	"io"
	"math"
	"slices"
	"strings"
	"unicode"

	"routerctl/internal/runfile"
	"routerctl/internal/secret"
	"routerctl/internal/words"
	"routerctl/plan"
	"routerctl/simulate"
)

// GrowingWord is a word that has become more frequent among the requests that go to the default.
type GrowingWord struct {
	Word string `json:"word"`
	// Old and New count conversations, so that one long one makes no trend.
	Old int `json:"old"`
	New int `json:"new"`
	// BeyondNoise allows for the number of words that were looked at.
	BeyondNoise bool `json:"beyond_noise"`

	logChance float64
}

// goesToDefault leaves out what a rule sends to the default model, since someone has thought of those words.
func goesToDefault(d *runfile.Decision, run *runfile.Run) bool {
	if run.Strategy == plan.RuleBased {
		return d.InitialSource == runfile.Optional(simulate.FromDefault)
	}
	return string(d.SelectedModel) == run.Default
}

// wordSums counts the conversations in which each word reaches the default.
type wordSums struct {
	requests, conversations int
	// cut and empty count the texts of which the run file holds a part, and nothing.
	cut, empty int
	// all counts any word. If only is set, that counts its own words instead, exactly.
	all  words.Counter
	only map[string]*int
	// recent has hashes of the conversations and their words that were counted, until others take their places.
	recent []uint32
}

func newWordSums() *wordSums { return &wordSums{recent: make([]uint32, 1<<20)} }

// fewestConversations is the least in which a word must be to be worth a look.
const fewestConversations = 3

// sameWords returns empty sums for the words that these have found.
func (s *wordSums) sameWords() *wordSums {
	other := newWordSums()
	other.only = map[string]*int{}
	for _, count := range s.all.Top(math.MaxInt) {
		if count.Texts >= fewestConversations {
			other.only[count.Word] = new(int)
		}
	}
	return other
}

func (s *wordSums) add(conversation, text string) {
	s.requests++
	s.conversations += one(s.isFirst(conversation, ""))
	s.empty += one(text == "")
	if start, isCut := runfile.CutPreview(text); isCut {
		s.cut++
		// The last word may be half of one.
		text = strings.TrimRightFunc(start, func(c rune) bool { return unicode.IsLower(c) || unicode.IsUpper(c) })
	}
	words.Each(secret.MaskText(text), func(word string) {
		switch count := s.only[word]; {
		case s.only == nil && s.isFirst(conversation, word):
			s.all.AddWord(word)
		case count != nil && s.isFirst(conversation, word):
			*count++
		}
	})
}

func (s *wordSums) isFirst(conversation, word string) bool {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, conversation+"\x00"+word) // a hash takes all that it is given
	sum := hash.Sum64()
	place, mark := &s.recent[sum%uint64(len(s.recent))], uint32(sum>>32)|1
	seen := *place == mark
	*place = mark
	return !seen
}

// growingWords returns the words whose growth chance explains least, and at most about one that chance does explain.
func growingWords(before, after *wordSums) []GrowingWord {
	const (
		listed      = 20
		leastGrowth = 1.5
	)
	// Where nothing went to the default before, each word is as new as it can be.
	oldTotal, newTotal := cmp.Or(before.conversations, after.conversations), after.conversations
	looks := float64(len(before.only))
	growing := []GrowingWord{}
	for _, count := range after.all.Top(len(before.only)) {
		word := GrowingWord{Word: count.Word, Old: min(*before.only[count.Word], oldTotal), New: min(count.Texts, newTotal)}
		if float64(word.New)/float64(newTotal) < leastGrowth*float64(word.Old)/float64(oldTotal) {
			continue
		}
		word.logChance = logFisher(word.Old, oldTotal, word.New, newTotal)
		word.BeyondNoise = word.logChance < math.Log(0.05/looks)
		if word.logChance < math.Log(min(0.05, 1/looks)) {
			growing = append(growing, word)
		}
	}
	slices.SortStableFunc(growing, func(a, b GrowingWord) int { return cmp.Compare(a.logChance, b.logChance) })
	return growing[:min(listed, len(growing))]
}

// logFisher is Fisher's exact test: the logarithm of the chance that so many
// of a word's conversations, or more, fall among the new ones.
func logFisher(old, oldTotal, now, newTotal int) float64 {
	exactly := func(moved int) float64 {
		return logChoose(oldTotal, old-moved) + logChoose(newTotal, now+moved)
	}
	first, sum := exactly(0), 1.0
	const negligible = 1e-9
	for moved, term := 1, 1.0; moved <= min(old, newTotal-now) && term > negligible; moved++ {
		term = math.Exp(exactly(moved) - first)
		sum += term
	}
	return first + math.Log(sum) - logChoose(oldTotal+newTotal, old+now)
}

func logChoose(n, k int) float64 {
	logFactorial := func(n int) float64 {
		value, _ := math.Lgamma(float64(n + 1))
		return value
	}
	return logFactorial(n) - logFactorial(k) - logFactorial(n-k)
}
