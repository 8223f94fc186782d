package classifier

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"

	"routerctl/internal/classifier/javatest"
	"routerctl/internal/testenv"
)

// generator makes requests of every script, with the edges of each range.
type generator struct{ *rand.Rand }

func (g generator) text() []uint16 {
	ranges := [][2]int{
		{'a', 'e'}, {'a', 'z'}, {'A', 'Z'}, {'0', '9'}, {0, 0x7f}, {0x80, 0x24f}, {0x300, 0x4ff}, {0x600, 0x6ff},
		{0x900, 0x17ff}, {0x1e00, 0x2bff}, {0x3000, 0x30ff}, {0x4e00, 0x4e20}, {0xac00, 0xd7ff},
		{0xd800, 0xdfff}, {0xfe00, 0xffff}, {0x1f000, 0x1fbff}, {0x10000, 0x10ffff},
	}
	lengths := []int{0, 1, 3, 20, 20, 60, 60, 200, 399, 420, 1999, 2001, 2600}
	length := lengths[g.IntN(len(lengths))]
	var units []uint16
	for characters := 0; characters < length; {
		script := ranges[g.IntN(len(ranges))]
		for left := 1 + g.IntN(7); left > 0 && characters < length; left-- {
			c := rune(script[0] + g.IntN(script[1]-script[0]+1))
			if left == 1 && g.IntN(2) == 0 {
				c = []rune(" \n\t\u00a0")[g.IntN(4)]
			}
			if utf16.IsSurrogate(c) {
				units = append(units, uint16(c))
			} else {
				units = utf16.AppendRune(units, c)
			}
			characters++
		}
	}
	return units
}

func (g generator) args(depth int) map[string]any {
	args := map[string]any{}
	for range g.IntN(3) {
		args[[]string{"", "tier", "größe", "😀"}[g.IntN(4)]] = g.value(depth)
	}
	return args
}

func (g generator) value(depth int) any {
	switch kind := g.IntN(8); {
	case kind == 0 && depth < 7:
		return g.args(depth + 1)
	case kind == 1 && depth < 7:
		return []any{g.value(depth + 1), g.value(depth + 1)}
	case kind == 2:
		return g.IntN(300) - 20
	case kind == 3:
		return []float64{0.005, 0.015, -0.001, 2.5, 1e14, 1e15, 1e300, 0.1 + 0.2, 99.999}[g.IntN(9)]
	case kind == 4:
		return []any{true, false, nil}[g.IntN(3)]
	}
	units := g.text()
	return string(utf16.Decode(units[:min(len(units), 40)]))
}

// model knows about half of the inputs' terms, so that any difference in one moves a score.
func (g generator) model(inputs []Input, scored bool) *Model {
	m := &Model{Scored: scored, Step: 7, UnknownRarity: 90, MinLead: Unit / 20}
	for _, name := range []string{"a", "b", "c"} {
		toll := Toll{Base: g.Int64N(1e8), PerCharacter: g.Int64N(1e6), PerMessage: g.Int64N(1e8)}
		m.Candidates = append(m.Candidates, Candidate{Name: name, Bias: g.Int64N(Unit) - Unit/2, Toll: toll})
	}
	keys := map[uint32]bool{}
	for _, in := range inputs {
		new(Scanner).Scan(in, func(group Group) {
			for _, key := range group.Keys {
				// Long texts give fewer, to keep the file within its limit.
				if g.IntN(2+len(group.Keys)/40) == 0 {
					keys[key] = true
				}
			}
		})
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		term := Term{Key: key, Rarity: uint8(1 + g.IntN(255))}
		for candidate := g.IntN(3); candidate < 3; candidate += 2 {
			term.Weights = append(term.Weights, Weight{uint8(candidate), int16(g.Uint32())})
		}
		m.Terms = append(m.Terms, term)
	}
	return m
}

func javas(t *testing.T) []string {
	all := []string{testenv.Program(t, "java")}
	for _, home := range filepath.SplitList(os.Getenv("ROUTERCTL_TEST_JDKS")) {
		all = append(all, filepath.Join(home, "bin", "java"))
	}
	return all
}

func argsOf(name string, file []byte) map[string]any {
	return map[string]any{FileArgument: name, HashArgument: Hash(file)}
}

func TestJava(t *testing.T) {
	classes := javatest.Compile(t)
	t.Run("decides as Go does", func(t *testing.T) { testJavaDecisions(t, classes) })
	t.Run("reads every code point as Go does", func(t *testing.T) { testJavaCharacters(t, classes) })
	t.Run("names what is wrong with a model", func(t *testing.T) { testJavaFaults(t, classes) })
}

func testJavaDecisions(t *testing.T, classes javatest.Classes) {
	g := generator{rand.New(rand.NewPCG(3, 4))}
	var inputs []Input
	var requests, jobs []any
	for range 1500 {
		text, args, messages := g.text(), g.args(1), 1+g.IntN(9)
		inputs = append(inputs, NewInput(string(utf16.Decode(text)), args, messages))
		requests = append(requests, javatest.Request(text, args, messages))
	}
	var want []string
	outcomes := map[string]bool{}
	for _, scored := range []bool{false, true} {
		name := fmt.Sprint(scored, ".model")
		file := g.model(inputs, scored).Encode()
		classes.Add(t, name, file)
		jobs = append(jobs, javatest.Job(argsOf(name, file), []string{"c", "a", "b", "d"}, requests))
		model, err := Decode(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, in := range inputs {
			d := model.Decide(in)
			selected := model.Candidates[d.Best].Name
			if d.Abstain {
				selected = "-"
			}
			outcomes[selected+d.Reason] = true
			want = append(want, fmt.Sprint(selected, " ", int64(math.Float64bits(d.Score)), " ", d.Reason))
		}
	}
	if len(outcomes) != 8 {
		t.Errorf("the requests reach only these outcomes: %v", outcomes)
	}
	for _, java := range javas(t) {
		got := classes.Run(t, java, "route", jobs...)
		if len(got) != len(want) {
			t.Fatalf("%s printed %d lines, want %d: %s", java, len(got), len(want), got[0])
		}
		for i := range want {
			if got[i] != want[i] {
				t.Fatalf("%s: %+q: got %s, want %s", java, fmt.Sprint(inputs[i%len(inputs)]), got[i], want[i])
			}
		}
	}
}

func testJavaCharacters(t *testing.T, classes javatest.Classes) {
	got := classes.Run(t, javas(t)[0], "characters")
	var sum int32
	for c := range unicode.MaxRune + 1 {
		// Java has one kind for all that stands alone.
		sum = 31*(31*sum+fold(c)) + int32(min(kindOf(fold(c)), symbol))
		if c%4096 == 4095 && got[c/4096] != fmt.Sprint(sum) {
			t.Fatalf("they differ in the 4,096 code points up to %U", c)
		}
	}
}

func testJavaFaults(t *testing.T, classes javatest.Classes) {
	for name, c := range faults() {
		if c.file != nil {
			classes.Add(t, "fault.model", c.file)
		}
		job := javatest.Job(c.args, c.candidates, []any{javatest.Request("hello", nil, 1)})
		if got := classes.Run(t, javas(t)[0], "route", job)[0]; !strings.Contains(got, c.inJava) {
			t.Errorf("%s: got %q, want %q in it", name, got, c.inJava)
		}
	}
}
