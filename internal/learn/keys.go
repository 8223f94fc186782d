package learn

import (
	"slices"
	"strings"

	"routerctl/internal/classifier"
	"routerctl/internal/secret"
)

// withoutKeys returns the part of an input from which terms may be taken. A key that
// two users pasted would stand in a rule, and could be pieced together from a model's runs.
func withoutKeys(in classifier.Input) classifier.Input {
	in.Text = blankKeys(in.Text)
	in.Args = slices.DeleteFunc(slices.Clone(in.Args), isCredential)
	for i, arg := range in.Args {
		in.Args[i].Text = blankKeys(arg.Text)
	}
	return in
}

// isCredential goes by every part of a nested name, such as credentials.user.
func isCredential(arg classifier.Arg) bool {
	return secret.IsName(arg.Name) || slices.ContainsFunc(strings.Split(arg.Name, "."), secret.IsName)
}

// blankKeys writes spaces for a key, since stars would be terms that no request has.
func blankKeys(text string) string {
	masked := secret.MaskText(text)
	if masked == text {
		return text
	}
	chars := []rune(text)
	for i, c := range []rune(masked) {
		if c != chars[i] {
			chars[i] = ' '
		}
	}
	return string(chars)
}
