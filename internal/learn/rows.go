package learn

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"routerctl/internal/classifier"
)

// Example is one request, and what its teacher says of it.
// Its lists and indexes follow the router's candidates.
type Example struct {
	Input classifier.Input
	// Conversation is empty for a request that stands alone.
	Conversation string
	// Label is the right candidate, unless there are Scores, in which NaN is a gap.
	Label  int
	Scores []float64
	// Costs holds each candidate's dollars, or NaN. It is nil without prices.
	Costs []float64
	// Current is what the plan selects today, or Unknown. CurrentCost is NaN if unknown.
	Current     int
	CurrentCost float64
}

// Unknown is the Current of an Example that the plan could not route.
const Unknown = -1

// row is an example, with what a split must keep together.
type row struct {
	*Example
	// text is the same for rows that differ only in case, spacing or punctuation.
	text uint64
	// group is the same for a conversation, and for its copies.
	group uint64
	// length counts the characters of the input.
	length int
	// public is the input without its keys. A router's terms come from it alone.
	public classifier.Input
}

func (r *row) cluster() string { return strconv.FormatUint(r.group, 36) }

// newRows returns the rows by group, in an order that looks random and is always the same.
func newRows(examples []Example) []*row {
	rows := make([]*row, len(examples))
	for i := range examples {
		input := examples[i].Input
		rows[i] = &row{Example: &examples[i], length: input.Length(), public: withoutKeys(input)}
	}
	identifyTexts(rows)
	conversations := map[string]uint64{}
	for _, r := range rows {
		if r.Conversation != "" {
			conversations[r.Conversation] += r.text
		}
	}
	for _, r := range rows {
		r.group = cmp.Or(conversations[r.Conversation], r.text)
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(a.group, b.group) })
	return rows
}

// identifyTexts goes by the user's message, since arguments often hold an id that
// would make equal requests look new. Where the messages are a few fixed
// instructions, or absent, the request is in the arguments, so those count too.
func identifyTexts(rows []*row) {
	messages := map[uint64]bool{}
	for _, r := range rows {
		r.text = fingerprint(r.Input.Text, nil)
		messages[r.text] = true
	}
	fixed := len(messages) < minTexts
	for _, r := range rows {
		if fixed || strings.TrimSpace(r.Input.Text) == "" {
			r.text = fingerprint(r.Input.Text, r.Input.Args)
		}
	}
}

func fingerprint(text string, args []classifier.Arg) uint64 {
	essence := func(c rune) rune {
		if unicode.IsSpace(c) || unicode.IsPunct(c) {
			return -1
		}
		return unicode.ToLower(c)
	}
	content := []byte(strings.Map(essence, text))
	for _, arg := range args {
		content = append(content, " "+arg.Name+" "+strings.Map(essence, arg.Text)...)
	}
	sum := sha256.Sum256(content)
	return binary.BigEndian.Uint64(sum[:])
}

// split divides rows, which it names by their indexes.
type split struct {
	train, test []int
}

// parts is how many parts rows are dealt into. A split tests on one.
const parts = 5

// splits returns as many of the five splits as it takes to test on enough rows.
// No conversation and no text is on both sides of one.
func splits(rows []*row, enough int) (all []split) {
	part := deal(rows)
	tested := 0
	for p := 0; p < parts && tested < enough; p++ {
		var s split
		heldOut := map[uint64]bool{}
		for i, r := range rows {
			if part[i] == p {
				s.test = append(s.test, i)
				heldOut[r.text] = true
			}
		}
		for i, r := range rows {
			// Such as "thanks", which stands in conversations on both sides.
			if !heldOut[r.text] {
				s.train = append(s.train, i)
			}
		}
		if len(s.test) > 0 && len(s.train) > 0 {
			all = append(all, s)
			tested += len(s.test)
		}
	}
	return all
}

// deal gives each row's part. Groups take turns for each label, so that a rare
// label is in every part that it can be, and a group's size has no say.
func deal(rows []*row) []int {
	part := make([]int, len(rows))
	dealt := map[int]int{}
	for i, r := range rows {
		if i > 0 && r.group == rows[i-1].group {
			part[i] = part[i-1]
			continue
		}
		part[i] = (r.Label + dealt[r.Label]) % parts
		dealt[r.Label]++
	}
	return part
}

func pick[T any](items []T, indexes []int) []T {
	picked := make([]T, len(indexes))
	for i, index := range indexes {
		picked[i] = items[index]
	}
	return picked
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}
