package transcript

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// headerRows is how far down a header is looked for, under a title and notes.
const headerRows = 20

// table reads the rows of a CSV or TSV file. Plain text is a table of one column.
type table struct {
	dialect
	header []string
	// end is the length of the text up to the first row of data.
	end int
	// prompt, id and fields are columns; id is -1 where there is none.
	prompt, id int
	fields     []int
	// padded is true if a space follows each separator.
	padded bool
}

func plainName(name string) string {
	return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
}

// column finds a column by name. Letter case counts only to choose between two.
func column(header []string, name string) int {
	if i := slices.Index(header, name); i >= 0 {
		return i
	}
	name = plainName(name)
	return slices.IndexFunc(header, func(other string) bool { return plainName(other) == name })
}

// promptColumns returns the columns that may hold the prompt, and whether their name leaves no doubt.
func promptColumns(header []string, named string) (columns []int, sure bool) {
	if named != "" {
		if i := column(header, named); i >= 0 {
			return []int{i}, true
		}
		return nil, false
	}
	for tier, names := range [][]string{
		{"prompt", "text", "messages"},
		{"question", "query", "input", "instruction", "message", "content", "utterance", "user_message", "user_prompt", "user_input", "prompts"},
	} {
		for i, name := range header {
			if len(name) < 20 && slices.Contains(names, plainName(name)) {
				columns = append(columns, i)
			}
		}
		if columns != nil {
			return columns, tier == 0
		}
	}
	return nil, false
}

// topRow is one of a file's first rows that are not blank.
type topRow struct {
	cells      []string
	end        int
	afterBlank bool
}

func (t dialect) topRows(head string, final bool) []topRow {
	var rows []topRow
	for at, blank := 0, false; at < len(head) && len(rows) < headerRows; {
		cells, n, err := t.split(head[at:], final)
		if errors.Is(err, errShort) {
			break
		}
		if at += n; filled(cells) > 0 {
			rows = append(rows, topRow{cells, at, blank})
		}
		blank = filled(cells) == 0
	}
	return rows
}

// findTable looks for the header that names a prompt column, under each of the
// separators. The widest wins. Unless the file is known to be a table, the rows
// below must bear it out.
func findTable(head string, final bool, dialects []dialect, named string, known bool) *table {
	var best *table
	for _, d := range dialects {
		rows := d.topRows(head, final)
		widest := 0
		for i, row := range rows {
			header := trimmed(row.cells)
			width := filled(header)
			columns, sure := promptColumns(header, named)
			// A title is narrower than the header, or stands apart from it.
			placed := i == 0 || width > widest || row.afterBlank && (width > 1 || known) || sure && known
			widest = max(widest, width)
			if columns == nil || !placed || !known && width > 1 && (!mostlyOfWidth(rows[i+1:], len(header)) || !sure && isProse(row.cells)) {
				continue
			}
			if best == nil || width > filled(best.header) {
				d.width = len(header)
				best = &table{dialect: d, header: header, end: row.end, padded: len(header) > 1 && strings.HasPrefix(row.cells[1], " ")}
			}
			if width > 1 {
				break
			}
		}
	}
	return best
}

// guessHeader returns the likeliest header of a table with no prompt column, and
// whether the rows are so regular that the file cannot be plain text.
func guessHeader(head string, final bool, dialects []dialect) (header []string, regular bool) {
	for _, d := range dialects {
		rows := d.topRows(head, final)
		for i, row := range rows[:min(len(rows), 5)] {
			fits := filled(row.cells) > 1 && i+1 < len(rows) && mostlyOfWidth(rows[i+1:], len(row.cells))
			if header == nil || fits && (!regular || len(row.cells) > len(header)) {
				header, regular = trimmed(row.cells), fits && !isProse(row.cells)
			}
			if fits {
				break
			}
		}
	}
	return header, regular
}

func mostlyOfWidth(rows []topRow, width int) bool {
	others := 0
	for _, row := range rows {
		if len(row.cells) != width {
			others++
		}
	}
	return others*3 <= len(rows)
}

// isProse tells a sentence with commas from a header.
func isProse(cells []string) bool {
	return slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, " ") || strings.Count(cell, " ") > 3 })
}

func trimmed(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = jsonscan.Valid(strings.TrimSpace(cell))
	}
	return names
}

// bind finds the columns that options name.
func (t *table) bind(options *Options) error {
	columns, _ := promptColumns(t.header, options.TextField)
	if len(columns) > 1 {
		return fmt.Errorf("the prompt could be in column %q or %q; choose one with --text", t.header[columns[0]], t.header[columns[1]])
	}
	t.prompt, t.id = columns[0], column(t.header, "id")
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
	if t.width > 1 && t.overflows(row) {
		return fmt.Errorf("the row has %d cells and the header %d; put quotes around a cell that holds %q", len(row.cells), t.width, t.separator)
	}
	if t.prompt < len(row.cells) && !utf8.ValidString(row.cells[t.prompt]) {
		return errors.New("the text is not UTF-8; save the file as UTF-8")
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
	about := dialogue{id: strings.TrimSpace(cell(t.id))}
	for _, i := range t.fields {
		about.fields = append(about.fields, strings.TrimSpace(cell(i)))
	}
	for i := 0; d.OtherFields && i < t.width; i++ {
		if i != t.prompt {
			d.addOther(t.header[i], strings.TrimSpace(cell(i)))
		}
	}
	if strings.TrimSpace(prompt) == "" {
		d.skip(emptyPrompt)
		return nil
	}
	if err := t.addPrompt(d, prompt); err != nil {
		return err
	}
	d.conversation(about)
	return nil
}

// addPrompt adds a cell as the user's text, or as the messages that it holds as JSON.
func (t *table) addPrompt(d *decoder, cell string) error {
	if t.separator != "" && isJSON(cell) {
		v, err := d.parser.Parse(cell)
		// A prompt may be JSON too, so only the column's name or a role shows what was meant.
		named := strings.EqualFold(t.header[t.prompt], "messages")
		switch {
		case err != nil && (named || strings.HasPrefix(cell, "[{'role':") || strings.HasPrefix(cell, `[{"role":`)):
			return fmt.Errorf("the cell's messages should be JSON: %w", err)
		case named, isMessage(v.Get("messages").Or(v).At(0)):
			return d.anyMessages(v, simulate.User)
		}
	}
	d.addText(simulate.User, cell)
	return nil
}
