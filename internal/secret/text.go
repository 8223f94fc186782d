package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"routerctl/plan"
)

// namePattern matches the end of an argument's or header's name that holds a credential.
const namePattern = `(?:(?:api|access|secret|private|subscription)[_-]?key|token|secret|` +
	`password|passwd|passphrase|authorization|credentials?|cookie)`

// inText matches credentials in text of any syntax, sound or broken. The one group that takes part is the credential.
var inText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i:` + namePattern + `)\\*["']?[ \t]*[:=][ \t]*(?:[&!]\S+[ \t]+)*(?:` +
		`\\+"([^"\\\n]*)|"((?:[^"\\\n]|\\.)*)|'((?:[^'\n]|'')*)|(\$\{\w+\}|[^\s,{}\[\]|>][^\n,}]*))` +
		`|\bBearer +([\w.~+/=-]{8,})` +
		// Digits before a slash are a port. Anything else up to the last @ is a password.
		`|://[^/\s:@"']*:(\d*[^\d/\s"'][^\s"']*|\d+)@|://([^/\s:@"']{16,})@` +
		`|[?&](?i:key|sig|code)=([^&\s"']+)` +
		`|\b((?:` + keyPrefixes + `)[\w-]{16,})`)
})

// groupsAfterAName is how many of inText's groups, from the first, are credentials only by the word before them.
const groupsAfterAName = 5

// MaskText hides what looks like a credential in a line of a plan, a URL or a
// message. Each character becomes one star, so columns stay where they were.
func MaskText(text string) string { return mask(text, Stars) }

// MaskProse is MaskText for a prompt, where "password:" is mostly followed by words.
func MaskProse(text string) string {
	return mask(text, func(rest string) string {
		words := strings.Split(rest, " ")
		for i, word := range words {
			if words[i] = MaskText(word); LooksLikeKey(word) {
				words[i] = Stars(word)
			}
		}
		return strings.Join(words, " ")
	})
}

// mayHoldCredential is false for most texts, which spares them the far slower inText.
func mayHoldCredential(text string) bool {
	const signs = "key|token|secret|pass|authorization|credential|cookie|bearer|://|sig=|code="
	lower := strings.ToLower(text)
	for sign := range strings.SplitSeq(signs, "|") {
		if strings.Contains(lower, sign) {
			return true
		}
	}
	for _, prefix := range eachKeyPrefix {
		if strings.Contains(text, prefix) {
			return true
		}
	}
	return false
}

func mask(text string, afterName func(string) string) string {
	if !mayHoldCredential(text) {
		return text
	}
	var out strings.Builder
	done := 0
	for _, match := range inText().FindAllStringSubmatchIndex(text, -1) {
		for group := 2; group < len(match); group += 2 {
			if start, end := match[group], match[group+1]; start >= 0 && !isVariable(text[start:end]) {
				hide := Stars
				if group/2 <= groupsAfterAName {
					hide = afterName
				}
				out.WriteString(text[done:start] + hide(text[start:end]))
				done = end
			}
		}
	}
	return out.String() + text[done:]
}

// isVariable reports whether a value is just ${NAME}, which a reader needs to see.
func isVariable(value string) bool {
	return strings.HasPrefix(value, "${") && strings.IndexAny(value, "}:") == len(value)-1
}

// Stars returns a star for each character.
func Stars(text string) string { return strings.Repeat("*", utf8.RuneCountInString(text)) }

// Masker returns a MaskText that also knows the credentials of these documents,
// and so hides one that is written on a line of its own or reached by an alias.
func Masker(documents ...*plan.Node) func(string) string {
	return maskerOf(hiding(credentialsOf(documents...)))
}

func maskerOf(known *strings.Replacer) func(string) string {
	return func(text string) string { return known.Replace(MaskText(text)) }
}

// Known returns what hides the credentials of these files, and nothing else.
func Known(files ...*plan.File) *strings.Replacer {
	var pieces []string
	for _, file := range files {
		pieces = append(pieces, credentialsOf(file.Root)...)
		pieces = append(pieces, scanSource(file.Text).keys()...)
	}
	return hiding(pieces)
}

// HideAndMask returns a file's HideInSource, and a Masker that knows what that hides.
func HideAndMask(file *plan.File) (hidden string, mask func(string) string) {
	scan := scanSource(file.Text)
	return scan.out.String(), maskerOf(hiding(append(credentialsOf(file.Root), scan.keys()...)))
}

func credentialsOf(documents ...*plan.Node) []string {
	var pieces []string
	for _, document := range documents {
		Each(document, func(_ plan.Field, credential string) {
			for piece := range strings.FieldsSeq(credential) {
				if !IsPlaceholder(piece) {
					pieces = append(pieces, piece)
				}
			}
		})
	}
	return pieces
}

var hidingNothing = strings.NewReplacer()

func hiding(pieces []string) *strings.Replacer {
	if len(pieces) == 0 {
		return hidingNothing
	}
	// The replacer tries them in order, and one key may be the start of another.
	slices.SortFunc(pieces, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, piece := range pieces {
		pairs = append(pairs, piece, Stars(piece))
	}
	return strings.NewReplacer(pairs...)
}
