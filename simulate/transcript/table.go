package transcript

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// table reads the rows of a CSV or TSV file. Plain text is a table of one column.
type table struct {
	dialect
	header []string
	// end is the length of the text up to the first row of data.
	end int
	// These are columns, and -1 where there is none.
	prompt, system, id, time int
	// more are the columns that hold the rest of the prompt.
	more   []int
	fields []int
	// padded is true if a space follows each separator.
	padded bool
}

// bind finds the columns that options name.
func (t *table) bind(options *Options) error {
	columns, _ := promptColumns(t.header, options.TextField)
	instruction, input := column(t.header, "instruction"), column(t.header, "input")
	switch {
	case len(columns) == 0 && options.TextField != "":
		return lacks("column", options.TextField, t.header)
	case len(columns) == 0 && areNames(t.header):
		return &unreadShape{"no column is named prompt or text: found " + listed(t.header), "name it with --text"}
	case len(columns) == 0:
		return &unreadShape{"no column is named prompt or text: found " + listed(t.header),
			"name it with --text, or use --input-format text if there is no header"}
	case len(columns) == 2 && slices.Contains(columns, instruction) && slices.Contains(columns, input):
		columns, t.more = []int{instruction}, []int{input}
	case len(columns) > 1:
		first, second := t.header[columns[0]], t.header[columns[1]]
		return fmt.Errorf("the prompt could be in column %q or %q; choose one, as with %s",
			first, second, flag("--text", first))
	}
	t.prompt, t.id, t.time = columns[0], column(t.header, "id"), -1
	t.system = column(t.header, "system_prompt")
	context := column(t.header, contextName)
	if context >= 0 && options.TextField == "" && takesContext(t.header[t.prompt], options) {
		t.more = append(t.more, context)
	}
	for _, name := range slices.Backward(timeNames) {
		if i := column(t.header, name); i >= 0 {
			t.time = i
		}
	}
	for _, name := range options.Fields {
		i := column(t.header, name)
		if i < 0 {
			return lacks("column", name, t.header)
		}
		t.fields = append(t.fields, i)
	}
	return nil
}

// check refuses a row whose cells cannot be trusted.
func (t *table) check(row piece) error {
	if t.prompt < len(row.cells) && !utf8.ValidString(row.cells[t.prompt]) {
		return errNotUTF8
	}
	for _, i := range t.more {
		if i < len(row.cells) && !utf8.ValidString(row.cells[i]) {
			return errNotUTF8
		}
	}
	return t.checkCells(row)
}

func (t *table) checkCells(row piece) error {
	if t.width > 1 && t.overflows(row) {
		return fmt.Errorf("the row has more cells than the header's %d; put quotes around a cell that holds %q",
			t.width, t.separator)
	}
	if t.width > 1 && isTotals(row.cells) {
		return skipReason("a row of totals")
	}
	return nil
}

func (t *table) overflows(row piece) bool {
	return len(row.cells) > t.width && filled(row.cells[t.width:]) > 0
}

func (t *table) decode(d *decoder, row piece) error {
	if err := t.check(row); err != nil {
		return err
	}
	cell := func(i int) string {
		if i < 0 || i >= len(row.cells) {
			return ""
		}
		return jsonscan.Valid(row.cells[i])
	}
	prompt := cell(t.prompt)
	if t.overflows(row) {
		// With one column, a separator can only be part of the text.
		prompt = jsonscan.Valid(strings.TrimRight(row.text, "\r\n"))
	}
	if t.separator == "" {
		prompt = strings.TrimRight(prompt, " \t")
	}
	if t.padded {
		prompt = strings.TrimPrefix(prompt, " ")
	}
	for _, i := range t.more {
		prompt = joinLines(prompt, unlessMissing(strings.TrimSpace(cell(i))))
	}
	about := dialogue{id: strings.TrimSpace(cell(t.id))}
	if when := strings.TrimSpace(cell(t.time)); when != "" {
		about.time = timeIn(when)
	}
	for _, i := range t.fields {
		about.fields = append(about.fields, unlessMissing(strings.TrimSpace(cell(i))))
	}
	for i := 0; d.OtherFields && i < t.width; i++ {
		if i != t.prompt {
			d.addOther(t.header[i], strings.TrimSpace(cell(i)))
		}
	}
	if d.FieldsOnly {
		d.add(Record{Skipped: fieldsOnly, Fields: about.fields})
		return nil
	}
	if strings.TrimSpace(prompt) == "" {
		d.skip(emptyPrompt)
		return nil
	}
	if err := t.addPrompt(d, prompt); err != nil {
		return err
	}
	if t.system != t.prompt {
		d.prependSystem(unlessMissing(strings.TrimSpace(cell(t.system))))
	}
	d.conversation(about)
	return nil
}

// addPrompt adds a cell as the user's text, or as the messages that it holds.
func (t *table) addPrompt(d *decoder, cell string) error {
	if t.separator != "" && isJSON(cell) {
		v, err := pythonMessages(cell)
		if err != nil {
			return err
		}
		if !v.Exists() {
			v, err = d.parser.Parse(cell)
		}
		// A prompt may be JSON too, so only the column's name or a role shows what was meant.
		named := strings.EqualFold(t.header[t.prompt], "messages")
		switch {
		case err != nil && (named || strings.HasPrefix(cell, `[{"role":`)):
			return fmt.Errorf("the cell's messages should be JSON: %w", err)
		case named, isChat(v), isSpoken(v.At(0)), d.RoleField != "" && v.At(0).Exists():
			return d.addPrompt(v)
		}
	}
	if texts := textsIn(cell); texts.Exists() && t.separator != "" && d.RoleField != noRoles {
		return d.addPrompt(texts)
	}
	if d.Format == "text" || !d.addMarkedTurns(cell) {
		d.addText(simulate.User, cell)
	}
	return nil
}
