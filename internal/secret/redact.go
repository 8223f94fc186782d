package secret

import (
	"slices"
	"strings"

	"routerctl/plan"
)

// Redacted stands for a credential in a plan that is written out to be read again.
const Redacted = "<redacted>"

// IsKeyName is IsName for a name that may be a header's. Those are named more
// freely than arguments, as in X-Gateway-Key and Helicone-Auth.
func IsKeyName(name string) bool {
	name = strings.ToLower(name)
	return IsName(name) || hasSuffix(name, "-key", "auth")
}

// HintsAtKey reports whether a name might be a credential's, as license_key and redis_pass might.
func HintsAtKey(name string) bool {
	hints := []string{
		"key", "secret", "pass", "passphrase", "password", "pwd", "auth", "token", "credential", "signature",
	}
	name = strings.ToLower(name[strings.LastIndex(name, ".")+1:])
	return isMisspeltName(name) || slices.ContainsFunc(wordsOf(name), func(word string) bool {
		return hasSuffix(word, hints...) || hasSuffix(strings.TrimSuffix(word, "s"), hints...)
	})
}

// Redactor puts Redacted in the place of credentials. Unlike a mask, it
// keeps nothing of their length, and leaves all other text as it is.
type Redactor struct {
	known *strings.Replacer
}

// NewRedactor returns a Redactor that also finds the credentials of these
// documents wherever else they are written.
func NewRedactor(documents ...*plan.Node) Redactor {
	var keys []string
	for _, document := range documents {
		Each(document, func(_ plan.Field, credential string) {
			for piece := range strings.FieldsSeq(credential) {
				// A password that is a plain word may be a word of a rule or a prompt too.
				if !IsPlaceholder(piece) && LooksLikeKey(piece) {
					keys = append(keys, piece)
				}
			}
		})
	}
	// The replacer tries them in order, and one key may be the start of another.
	slices.SortFunc(keys, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, key := range keys {
		pairs = append(pairs, key, Redacted)
	}
	return Redactor{strings.NewReplacer(pairs...)}
}

// Value redacts the text of a setting with that name.
func (r Redactor) Value(name, text string) string {
	switch {
	case text == "":
		return text
	case IsKeyName(name), HintsAtKey(name) && LooksLikeKey(text):
		return Redacted
	case strings.Contains(text, "\n"):
		return r.Prose(text)
	case slices.Contains([]string{"content", "text", "description", "prompt_template", "instructions"}, name):
		return r.Prose(text)
	}
	return r.redact(text, func(string) string { return Redacted })
}

// Prose redacts a prompt or a message, where "password:" is mostly followed by words.
func (r Redactor) Prose(text string) string {
	return r.redact(text, func(afterName string) string {
		words := strings.Split(afterName, " ")
		for i, word := range words {
			if LooksLikeKey(word) {
				words[i] = Redacted
			}
		}
		return strings.Join(words, " ")
	})
}

// Pattern redacts a rule. Rules about keys look like keys, so only a known one is replaced.
func (r Redactor) Pattern(text string) string { return r.known.Replace(text) }

func (r Redactor) redact(text string, afterName func(string) string) string {
	text = r.known.Replace(text)
	var out strings.Builder
	done := 0
	for _, match := range inText().FindAllStringSubmatchIndex(text, -1) {
		for group := 1; 2*group < len(match); group++ {
			start, end := match[2*group], match[2*group+1]
			if start == end || isVariable(text[start:end]) {
				continue
			}
			replacement := Redacted
			if group <= groupsAfterAName {
				replacement = afterName(text[start:end])
			}
			out.WriteString(text[done:start] + replacement)
			done = end
		}
	}
	return out.String() + text[done:]
}
