package cmd

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"unicode"
	"unicode/utf8"
)

// shellPath writes a path as one word of a command.
func shellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "." + string(filepath.Separator) + path
	}
	return shellWord(path)
}

// shellWord writes any text as one word of a command.
func shellWord(text string) string {
	isUnseen := func(c rune) bool { return c == utf8.RuneError || !unicode.IsGraphic(c) }
	switch {
	case isPlainWord(filepath.ToSlash(text)):
		return text
	case runtime.GOOS == "windows":
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case strings.ContainsFunc(text, isUnseen) || strings.Contains(text, "##["):
		return shellEscapes(text)
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// shellEscapes spells text that is not safe to print with escapes that bash and zsh read back.
func shellEscapes(text string) string {
	var spelt strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || strings.ContainsRune(`'\#!`, rune(b)) {
			fmt.Fprintf(&spelt, `\x%02x`, b)
		} else {
			spelt.WriteByte(b)
		}
	}
	return "$'" + spelt.String() + "'"
}
