package secret

import (
	"strings"
	"testing"
	"unicode/utf8"

	"routerctl/plan"
)

const key = "Zq81mWn4Lx"

// keyPlaces holds texts in which KEY stands for a credential.
var keyPlaces = map[string]string{
	"passphrase":             "passphrase: KEY",
	"flow list":              "api_keys: [KEY, 'KEY']",
	"list of one name":       "api_key: [KEY]",
	"block list":             "api_keys:\n  - other\n  - KEY",
	"list at the same depth": "a:\n  token:\n  - other\n  - KEY",
	"JSON list":              `{"api_keys":["other","KEY"],"model":"m"}`,
	"JSON list over lines":   "{\n \"api_keys\": [\n  \"other\",\n  \"KEY\"\n ]\n}",
	"anchor":                 "shared: &k KEY\napi_key: *k",
	"anchor in a flow map":   "- {note: &k KEY}\n- {api_key: *k}",
	"anchor on a block":      "shared: &k |\n  KEY\napi_key: *k",
	"anchor in a list":       "all:\n  - &k KEY\napi_keys:\n  - *k",
	"comment":                "# was KEY\nmodel: m",
	"comment after a key":    "api_key: 'x' # KEY",
	"no colon":               "a:\n  api_key KEY",
	"misspelt":               "api_kye: KEY",
	"misspelt in a flow map": "{pasword: \"KEY\", model: m}",
	"misspelt block":         "apikye: >-\n  KEY",
	"block":                  "private_key: |\n  first\n\n  KEY\n",
	"block not indented":     "a:\n  private_key: |\n  first\n  KEY\n",
	"block further out":      "a:\n  - private_key: |\n      first\n KEY\nKEY",
	"CRLF":                   "private_key: |\r\n  first\r\n  KEY\r\n",
	"continued scalar":       "api_key: \"first\n  KEY\"",
}

func TestKeysAreHiddenWhereverTheyStand(t *testing.T) {
	for name, text := range keyPlaces {
		text = strings.ReplaceAll(text, "KEY", key)
		if got := HideInSource(text); strings.Contains(MaskText(got), key) || len(got) != len(text) {
			t.Errorf("%s: the source shows as\n%s", name, got)
		}
		file := plan.Parse(plan.Source{Name: "f", Data: []byte(text)}).Files[0]
		_, mask := HideAndMask(file)
		if got := mask("unknown key " + key); strings.Contains(got, key) {
			t.Errorf("%s: a message shows as %s", name, got)
		}
	}
}

func TestAPasswordOfPlainLettersIsHiddenUnderAMisspeltName(t *testing.T) {
	for _, name := range []string{"pasword", "api_kye", "apikey_", "secert"} {
		if got, want := HideInSource(name+": correcthorse"), name+": ************"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOtherTextStays(t *testing.T) {
	const text = `# Sends hard cases to gpt-4o-2024-08-06.
credentials:
  region: us-east-1
api_key: ${KEY}
model: gpt-4o-mini
max_tokens: 1024
prompt: |
  Keep it short
shared: &model gpt-4o-mini
models:
  - {api_key: x,
     model: *model}
  - claude-3-5
`
	if got := HideInSource(text); got != text {
		t.Errorf("got\n%s", got)
	}
}

func FuzzHideInSource(f *testing.F) {
	for _, text := range keyPlaces {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := HideInSource(text)
		if utf8.ValidString(text) && utf8.RuneCountInString(got) != utf8.RuneCountInString(text) {
			t.Errorf("columns moved in %q", got)
		}
	})
}
