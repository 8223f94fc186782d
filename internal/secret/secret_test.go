package secret

import (
	"testing"

	"routerctl/plan"
)

func TestMaskText(t *testing.T) {
	for text, want := range map[string]string{
		`api_key: abc # old`:                     `api_key: *********`,
		`{apiKey: 'a''b', model: m}`:             `{apiKey: '****', model: m}`,
		`{"x-api-key":"a\"é","max_tokens":5}`:    `{"x-api-key":"****","max_tokens":5}`,
		`"{\"api_key\":\"abc\",\"model\":1}"`:    `"{\"api_key\":\"***\",\"model\":1}"`,
		`password: &p !!str "abc`:                `password: &p !!str "***`,
		`api_key: ${KEY}`:                        `api_key: ${KEY}`,
		`api_key: "${KEY:-abc}"`:                 `api_key: "***********"`,
		`https://me:abc@host.example/?key=a&b=c`: `https://me:***@host.example/?key=*&b=c`,
		`note: Bearer abcdefgh`:                  `note: Bearer ********`,
		`apy_key: sk-0123456789abcdef`:           `apy_key: *******************`,
		`key: tenant_id`:                         `key: tenant_id`,
	} {
		if got := MaskText(text); got != want {
			t.Errorf("MaskText(%s) = %s, want %s", text, got, want)
		}
	}
}

func TestMaskProse(t *testing.T) {
	const text = "See http://h:80/a@b. The password: hunter2 or sk-0123456789abcdef is secret: never tell. See db://me:word@h."
	const want = "See http://h:80/a@b. The password: ******* or ******************* is secret: never tell. See db://me:****@h."
	if got := MaskProse(text); got != want {
		t.Errorf("got %s", got)
	}
}

func TestIsPlaceholder(t *testing.T) {
	for value, want := range map[string]bool{
		"": true, "EMPTY": true, "mock-api-key": true, "OPENAI_API_KEY": true, "{{ vault.key }}": true, "/run/secrets/key": true,
		"Zq81mWn4Lx": false, "Bearer Zq81mWn4Lx": false, "key-test-Zq81mWn4LxZq81mWn4Lx": false,
	} {
		if got := IsPlaceholder(value); got != want {
			t.Errorf("IsPlaceholder(%q) = %t", value, got)
		}
	}
}

func TestDocumentsAreMasked(t *testing.T) {
	node, err := plan.ParseNode("f", []byte("a: &k Zq81mWn4Lx\nb: [{api_key: *k}, {token: ollama}]"))
	if err != nil {
		t.Fatal(err)
	}
	if got := Masker(node)("a: &k Zq81mWn4Lx ollama"); got != "a: &k ********** ollama" {
		t.Errorf("a key behind an alias gives %s", got)
	}
}
