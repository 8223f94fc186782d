package simulate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"
)

// spelling is how a runtime prints values.
type spelling struct {
	null, yes, no, assign string
	float                 func(float64) string
	// nested prints a string inside a list or map.
	nested func(string) string
}

// javaString prints a value as toString does, and null on its own as the given text.
func javaString(value any, null string) string {
	java := spelling{"null", "true", "false", "=", javaDouble, func(s string) string { return s }}
	return java.print(value, null)
}

// pythonString prints a value as str does.
func pythonString(value any) string {
	python := spelling{"None", "True", "False", ": ", pythonFloat, pythonRepr}
	return python.print(value, python.null)
}

func (s spelling) print(value any, null string) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return s.float(value)
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return fmt.Sprint(value)
	}
	decoder := jsontext.NewDecoder(bytes.NewReader(encoded), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	switch decoder.PeekKind() {
	case 'n':
		return null
	case '"':
		token, _ := decoder.ReadToken()
		return token.String()
	}
	var text strings.Builder
	s.write(&text, decoder)
	return text.String()
}

// write prints the next value, which json.Marshal has already found valid.
func (s spelling) write(text *strings.Builder, decoder *jsontext.Decoder) {
	token, _ := decoder.ReadToken()
	switch kind := token.Kind(); kind {
	case 'n':
		text.WriteString(s.null)
	case 't':
		text.WriteString(s.yes)
	case 'f':
		text.WriteString(s.no)
	case '"':
		text.WriteString(s.nested(token.String()))
	case '0':
		number := token.String()
		if strings.ContainsAny(number, ".eE") {
			value, _ := strconv.ParseFloat(number, 64)
			number = s.float(value)
		}
		text.WriteString(number)
	case '[', '{':
		text.WriteByte(byte(kind))
		for separator := ""; !slices.Contains([]jsontext.Kind{']', '}', 0}, decoder.PeekKind()); separator = ", " {
			text.WriteString(separator)
			s.write(text, decoder)
			if kind == '{' {
				text.WriteString(s.assign)
				s.write(text, decoder)
			}
		}
		closer, _ := decoder.ReadToken()
		text.WriteByte(byte(closer.Kind()))
	}
}

// javaDouble prints a number as Double.toString does.
func javaDouble(value float64) string {
	size := math.Abs(value)
	switch {
	case math.IsNaN(value):
		return "NaN"
	case math.IsInf(value, 0):
		return strings.TrimPrefix(fmt.Sprint(value), "+") + "inity"
	case size == 0 || size >= 1e-3 && size < 1e7:
		return withPoint(strconv.FormatFloat(value, 'f', -1, 64))
	}
	text := strconv.FormatFloat(value, 'e', -1, 64)
	if !strings.Contains(text, ".") {
		// Java prints two digits at least, and the closest two: 5e-324 is 4.9E-324.
		text = strconv.FormatFloat(value, 'e', 1, 64)
	}
	digits, exponent, _ := strings.Cut(text, "e")
	power, _ := strconv.Atoi(exponent)
	return digits + "E" + strconv.Itoa(power)
}

func pythonFloat(value float64) string {
	if size := math.Abs(value); size == 0 || size >= 1e-4 && size < 1e16 {
		return withPoint(strconv.FormatFloat(value, 'f', -1, 64))
	}
	return strings.TrimPrefix(strings.ToLower(strconv.FormatFloat(value, 'e', -1, 64)), "+")
}

func withPoint(digits string) string {
	if strings.Contains(digits, ".") {
		return digits
	}
	return digits + ".0"
}

func pythonRepr(text string) string {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	var out strings.Builder
	out.WriteRune(quote)
	for _, r := range text {
		switch {
		case r == quote || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n' || r == '\r' || r == '\t' || r > 0xff && !unicode.IsPrint(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		case !unicode.IsPrint(r):
			fmt.Fprintf(&out, `\x%02x`, r)
		default:
			out.WriteRune(r)
		}
	}
	out.WriteRune(quote)
	return out.String()
}

// hashMapOrder returns the keys in the order in which a Java HashMap copied
// from them iterates. Keys that share a bucket stay in the order inserted.
func hashMapOrder(args map[string]any, inserted []string) []string {
	buckets := uint32(1) << bits.Len(uint(float64(len(args))/0.75))
	bucket := func(key string) uint32 {
		var hash uint32
		for _, unit := range utf16.Encode([]rune(key)) {
			hash = 31*hash + uint32(unit)
		}
		return (hash ^ hash>>16) & (buckets - 1)
	}
	keys := slices.Clone(inserted)
	if len(keys) != len(args) {
		keys = slices.Sorted(maps.Keys(args))
	}
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(bucket(a), bucket(b)) })
	return keys
}

// javaTrim strips what String.trim does: every character up to U+0020.
func javaTrim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r <= ' ' })
}

// isBlank is String.isBlank, for which a no-break space is not white space.
func isBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		noBreak := r == '\u00a0' || r == '\u2007' || r == '\u202f'
		control := r >= '\t' && r <= '\r' || r >= 0x1c && r <= 0x1f
		return !control && (noBreak || !unicode.Is(unicode.Z, r))
	})
}

// utf16Length is String.length.
func utf16Length(text string) int {
	length := 0
	for _, r := range text {
		length += utf16.RuneLen(r)
	}
	return length
}
