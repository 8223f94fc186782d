// Package secret finds and masks the credentials that plans hold in clear text.
package secret

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"routerctl/plan"
)

// Hidden stands for a credential where its length does not matter.
const Hidden = "****"

// IsName reports whether an argument or header of that name holds a credential.
func IsName(name string) bool {
	name = strings.ToLower(name)
	if hasSuffix(name, "keys", "secrets", "passwords", "api_tokens", "access_tokens") {
		name = strings.TrimSuffix(name, "s")
	}
	if before, ok := strings.CutSuffix(name, "key"); ok {
		return hasSuffix(strings.TrimRight(before, "_-"), "api", "access", "secret", "private", "subscription")
	}
	if before, ok := strings.CutSuffix(name, "token"); ok {
		// A model's tokens are no credentials.
		words := wordsOf(before)
		return len(words) == 0 ||
			!slices.Contains([]string{"stop", "eos", "bos", "pad", "min", "max"}, words[len(words)-1])
	}
	return hasSuffix(name,
		"secret", "password", "passwd", "passphrase", "authorization", "credential", "credentials", "cookie")
}

// isMisspeltName reports whether a name is a slip or two away from a credential's, as api_kye is.
func isMisspeltName(name string) bool {
	const slips = 2
	name = strings.Join(wordsOf(strings.ToLower(name)), "")
	meant := []string{
		"apikey", "accesskey", "secretkey", "privatekey", "secret", "password", "passphrase",
		"token", "apitoken", "accesstoken", "authorization", "credentials",
	}
	return slices.ContainsFunc(meant, func(right string) bool {
		isNear := len(name) >= len(right)-1 && len(name) <= len(right)+slips && name[0] == right[0]
		return isNear && levenshtein.ComputeDistance(name, right) <= slips
	})
}

func hasSuffix(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

// IsPlaceholder reports whether a value only stands in for a credential.
func IsPlaceholder(value string) bool {
	value = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(value)), "bearer ")
	if len(value) < shortestKey || strings.ContainsAny(value[:1], "$<{[%@/.~") ||
		strings.Contains(value, "${") || strings.Count(value, " ") > 1 {
		return true
	}
	if hasSuffix(value, "...", "xxxx", "****", "api_key", "api-key", "apikey", "_token") {
		return true
	}
	words := []string{
		"your", "my", "mock", "fake", "dummy",
		"example", "placeholder", "changeme", "change", "replace", "todo", "empty", "none",
		"unused", "not", "no", "redacted", "here", "test", "local", "ollama", "studio", "anything",
	}
	parts := wordsOf(value)
	isTelling := func(part string) bool { return slices.Contains(words, part) }
	return slices.ContainsFunc(parts, isTelling) && !slices.ContainsFunc(parts, looksRandom)
}

func wordsOf(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune("-_ .", r) })
}

// looksRandom: a real key has a long run of random characters, whatever stands around it.
func looksRandom(word string) bool { return len(word) >= 16 }

// LooksLikeKey reports whether a value could be a key or password rather than a word,
// where its name does not settle that.
func LooksLikeKey(value string) bool {
	if strings.ContainsAny(value, " \n") || isVariable(value) {
		return false
	}
	mixed := strings.ContainsAny(value, "0123456789") && strings.ContainsFunc(value, unicode.IsLetter)
	isASCII := len(value) == utf8.RuneCountInString(value)
	return mixed && len(value) >= 6 || isASCII && slices.ContainsFunc(wordsOf(value), looksRandom)
}

// IsKeyUnder reports whether a value is a credential, where its name only hints at one.
// Under a name that is nearly a credential's, a long enough word is one too.
func IsKeyUnder(name, value string) bool {
	if LooksLikeKey(value) {
		return IsKeyName(name) || HintsAtKey(name)
	}
	if len(value) < shortestKey || strings.ContainsAny(value, " \n") {
		return false
	}
	return isMisspeltName(name[strings.LastIndex(name, ".")+1:]) && !IsPlaceholder(value)
}

// shortestKey is the length below which a word is taken for a placeholder.
const shortestKey = 8

// keyPrefixes are how the keys of well-known providers start.
const keyPrefixes = "sk-|sk_|gsk_|hf_|xai-|ghp_|AIza|AKIA"

var eachKeyPrefix = strings.Split(keyPrefixes, "|")

// credentialIn returns the credential that a value shows by its form: a provider's key, or a part of a URL.
func credentialIn(value string) string {
	key := strings.TrimPrefix(value, "Bearer ")
	for _, prefix := range eachKeyPrefix {
		if strings.HasPrefix(key, prefix) && !strings.ContainsAny(key, " ./:") &&
			slices.ContainsFunc(wordsOf(key), looksRandom) {
			return key
		}
	}
	if !strings.ContainsAny(value, "@?") || !strings.Contains(value, "://") {
		return ""
	}
	address, err := url.Parse(value)
	if err != nil {
		return ""
	}
	password, _ := address.User.Password()
	query := address.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if name == "key" || IsName(name) {
			return cmp.Or(password, query.Get(name))
		}
	}
	return password
}

// Each calls visit for every scalar that stands under a credential's name or holds one by its
// form. An item of a list comes with the list's key.
func Each(node *plan.Node, visit func(field plan.Field, credential string)) {
	for _, item := range node.Elements() {
		Each(item, visit)
	}
	if !node.Is(plan.Map) {
		return
	}
	for _, fields := range [][]plan.Field{node.Fields, node.Overwritten} {
		for _, field := range fields {
			visitScalar(field, visit)
			for _, item := range field.Value.Items {
				visitScalar(plan.Field{Key: field.Key, Value: item}, visit)
			}
			if !isKeyedByModel(field) {
				Each(field.Value, visit)
			}
		}
	}
}

func visitScalar(field plan.Field, visit func(field plan.Field, credential string)) {
	if isCredential(field) {
		visit(field, field.Value.Text)
	} else if credential := credentialIn(field.Value.Str()); credential != "" {
		visit(field, credential)
	}
}

// isKeyedByModel reports whether a map's keys are names of models, one of which may well be "secret".
func isKeyedByModel(field plan.Field) bool {
	return field.Key.Text == "rules" || field.Key.Text == "candidate_descriptions"
}

func isCredential(field plan.Field) bool {
	return (field.Value.Kind == plan.String || field.Value.Kind == plan.Number) && IsName(field.Key.Text)
}
