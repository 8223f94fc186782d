package jsonscan

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

var seeds = []string{
	`{"a":[1,-0.5e+3,true,false,null],"b":{},"":[],"a\u0062":"c","ab":"d"}`,
	` "\ud83d\ude00 \ud83d \ude00\ud83d\u0041 \b\f\n\r\t\/\\\" \u00E9" `,
	"[\"a string that is long enough for the wide loop: é \xff \xe2\x82 !#[]\x7f and on\",0]",
	`01`, `-`, `1.`, `1e`, `.5`, `[1,]`, `{"a":1,}`, `{"a"}`, `tru`, `"\x"`, `"\u12g4"`, "\"\n\"", `[] []`, ``,
}

// agree checks validity against jsontext, and values against encoding/json.
func agree(t *testing.T, text string) {
	t.Helper()
	root, err := new(Parser).Parse(text)
	if err != nil && strings.Contains(err.Error(), "limit") {
		return
	}
	if valid := jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); valid != (err == nil) {
		t.Fatalf("%q: valid is %v, but Parse gives %v", text, valid, err)
	}
	if err != nil {
		return
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	var want any
	if err := decoder.Decode(&want); err != nil {
		t.Fatal(err)
	}
	if got := decode(t, root); !reflect.DeepEqual(got, want) {
		t.Fatalf("%q: got %#v, want %#v", text, got, want)
	}
}

func decode(t *testing.T, v Value) any {
	switch v.Kind() {
	case Bool:
		return v.Raw() == "true"
	case Number:
		return json.Number(v.Raw())
	case String:
		return v.Str()
	case Array:
		list := []any{}
		for _, item := range v.Items() {
			list = append(list, decode(t, item))
		}
		return list
	case Object:
		object, last := map[string]any{}, map[string]Value{}
		for key, member := range v.Members() {
			object[Valid(key)], last[key] = decode(t, member), member
		}
		for key, member := range last {
			if v.Get(key) != member {
				t.Fatalf("Get(%q) in %s gives %s", key, v.Raw(), v.Get(key).Raw())
			}
		}
		return object
	}
	return nil
}

func FuzzParse(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(agree)
}

func TestMutationsAgreeWithTheLibraries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := []byte(seeds[random.IntN(3)])
		for range 1 + random.IntN(2) {
			text[random.IntN(len(text))] = []byte{byte(random.IntN(256)), text[random.IntN(len(text))]}[random.IntN(2)]
		}
		agree(t, string(text))
	}
}

func TestLimits(t *testing.T) {
	nest := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	if _, err := new(Parser).Parse(nest(MaxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, text := range []string{nest(MaxDepth + 1), "[" + strings.Repeat("0,", MaxValues) + "0]"} {
		if _, err := new(Parser).Parse(text); err == nil || !strings.Contains(err.Error(), "the limit") {
			t.Errorf("past a limit: %v", err)
		}
	}
}

func TestAKeptIndexGivesTheSameValue(t *testing.T) {
	root, err := new(Parser).Parse(seeds[0])
	if err != nil {
		t.Fatal(err)
	}
	var indexes Index
	for _, member := range root.Members() {
		first := len(indexes)
		indexes = member.AppendIndex(indexes)
		restored := new(Parser).Restore(strings.Clone(member.Raw()), indexes[first:])
		if got, want := decode(t, restored), decode(t, member); !reflect.DeepEqual(got, want) {
			t.Errorf("got %#v, want %#v", got, want)
		}
	}
}
