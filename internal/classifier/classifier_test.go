package classifier

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"routerctl/plan"
)

// released is a model file of version 1. It must never be written again.
func released() []byte {
	file, _ := os.ReadFile("testdata/version1.model")
	return file
}

func TestAVersion1FileDecidesAsItAlwaysDid(t *testing.T) {
	model, err := Decode(released())
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]Decision{
		"Where is my PARCEL?":       {Best: 0, Score: 1.802989},
		"the query throws 3 errors": {Best: 1, Score: 1.074947},
		"退款":                        {Best: 2, Score: 1.32777},
		"Деньги":                    {Best: 2, Score: 1.071575},
	} {
		got := model.Decide(NewInput(text, map[string]any{"tier": "gold"}, 1))
		if got.Best != want.Best || got.Score != want.Score || got.Abstain != want.Abstain {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
	if !bytes.Equal(model.Encode(), released()) {
		t.Error("the model is written differently than it was read")
	}
}

type faultCase struct {
	args         map[string]any
	file         []byte
	candidates   []string
	inGo, inJava string
}

func faults() map[string]faultCase {
	sound, all := released(), []string{"lite", "coder", "pro"}
	cut, later := sound[:len(sound)-1], bytes.Replace(sound, []byte("classifier 1"), []byte("classifier 2"), 1)
	named := func(file []byte) map[string]any { return argsOf("fault.model", file) }
	return map[string]faultCase{
		"no argument":     {map[string]any{}, nil, all, "needs the text argument", "needs the text argument"},
		"missing":         {argsOf("absent.model", sound), nil, all, "not beside the plan", "not on the classpath"},
		"another file":    {named(sound), cut, all, "not the one that the plan names", "not the one that the plan names"},
		"cut, then named": {named(cut), cut, all, "it is damaged", "is damaged ("},
		"later version":   {named(later), later, all, "it has version 2", "not a model file of version 1"},
		"other candidates": {
			named(sound), sound, []string{"lite", "coder", "max"}, `selects "pro", which is not`, "selects 'pro', which is not",
		},
	}
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	cases := faults()
	cases["outside"] = faultCase{args: argsOf("../fault.model", nil), inGo: "not a path that a jar can hold"}
	for name, c := range cases {
		encoded, _ := json.Marshal(c.args)
		args, _ := plan.ParseNode("args.json", encoded)
		router := &plan.Router{Strategy: plan.Strategy{Args: args}}
		for _, candidate := range c.candidates {
			router.Candidates = append(router.Candidates, plan.Candidate{Name: candidate})
		}
		_, err := Open(router, func(*plan.File, string) ([]byte, error) {
			if c.file == nil {
				return nil, fs.ErrNotExist
			}
			return c.file, nil
		})
		if err == nil || !strings.Contains(err.Error(), c.inGo) {
			t.Errorf("%s: got %v, want %q in it", name, err, c.inGo)
		}
	}
}

func TestADamagedFileIsRefusedOrStillDecides(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	sound := released()
	refused := 0
	for range 500 {
		file := bytes.Clone(sound)
		file[random.IntN(400)] = byte(random.Uint32())
		model, err := Decode(file)
		if err != nil {
			refused++
		} else if d := model.Decide(Input{Text: "refund my order"}); d.Best == d.Next {
			t.Fatalf("got %+v", d)
		}
		if _, err := Decode(sound[:random.IntN(len(sound))]); err == nil {
			t.Fatal("a file without its end was read")
		}
	}
	if refused == 0 {
		t.Error("no change was refused")
	}
}

func TestArgumentsReadTheSameHoweverTheyWereDecoded(t *testing.T) {
	got := NewInput("", map[string]any{
		"n":    json.Number("12.50"),
		"raw":  json.RawMessage(`{"tags": ["a", 2, {"deep": 1}], "ok": true}`),
		"none": nil,
	}, 0)
	want := []Arg{{"n", "12.50"}, {"raw.ok", "true"}, {"raw.tags", "a 2  "}}
	if !reflect.DeepEqual(got.Args, want) {
		t.Errorf("got %q, want %q", got.Args, want)
	}
}

func TestExplainNamesWholeWords(t *testing.T) {
	model, _ := Decode(released())
	in := Input{Text: "Please REFUND my SQL course", Messages: 1}
	influences := model.Explain(in, model.Decide(in), 10)
	weights := map[string]float64{}
	for _, influence := range influences {
		weights[influence.Term] = influence.Weight
	}
	if influences[0].Term != "refund" || weights["refund"] <= 0 || weights["sql"] >= 0 {
		t.Errorf("got %v", influences)
	}
}
