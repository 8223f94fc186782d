package live

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"routerctl/internal/secret"
)

// secrets are the texts that must not come back from a server into any output, longest first.
type secrets []string

// minSecret keeps a stand-in key such as "EMPTY" or "ollama" from being cut out of replies.
const minSecret = 8

func secretsOf(address *url.URL, header http.Header, others ...string) secrets {
	found := secrets(others)
	for _, fields := range []map[string][]string{header, address.Query()} {
		for name, values := range fields {
			if secret.IsName(name) || mentions(name, "key", "auth", "sig") {
				found = append(found, strings.TrimPrefix(values[0], "Bearer "))
			}
		}
	}
	if user := address.User; user != nil {
		password, _ := user.Password()
		basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
		found = append(found, cmp.Or(password, user.Username()), basic)
	}
	for _, plain := range slices.Clone(found) {
		quoted, _ := jsontext.AppendQuote(nil, plain)
		found = append(found, url.QueryEscape(plain), string(quoted[1:len(quoted)-1]), strings.ReplaceAll(plain, "/", `\/`))
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	return slices.Compact(found)
}

// mask hides the secrets of at least that length.
func (s secrets) mask(text string, shortest int) string {
	for _, spelling := range s {
		if len(spelling) >= shortest {
			text = strings.ReplaceAll(text, spelling, secret.Hidden)
		}
	}
	return text
}
