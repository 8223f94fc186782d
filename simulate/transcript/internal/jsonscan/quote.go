package jsonscan

// AppendQuoted appends text as a JSON string. Unlike a library's encoder it
// keeps bytes that are not UTF-8, so that a reader can still refuse them.
func AppendQuoted(out []byte, text string) []byte {
	const hex = "0123456789abcdef"
	out = append(out, '"')
	for {
		i := NextSpecial(text, 0)
		out = append(out, text[:i]...)
		if i == len(text) {
			return append(out, '"')
		}
		switch c := text[i]; {
		case c == '\n':
			out = append(out, '\\', 'n')
		case c < ' ':
			out = append(out, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		case c == '"' || c == '\\':
			out = append(out, '\\', c)
		default:
			out = append(out, c)
		}
		text = text[i+1:]
	}
}
