package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"routerctl/simulate/transcript/internal/jsonscan"
)

// guess is a set of flags that may make a file readable.
type guess struct {
	records, text, role string
	score               int
}

// Scores of guesses. That of a text grows with how well its name and words fit a prompt.
const (
	scoreText   = 10
	scoreLikely = 20
	scoreRecord = 90
	scoreChat   = 100
	// guessDepth and guessesTried bound the search.
	guessDepth   = 10
	guessesTried = 8
)

// wayOut returns the flags that make a refused file readable, or "". It has
// tried them on head, the file's start, whose first records are sample. Guesses
// that score below least are not worth a user's time.
func (b *fileBatcher) wayOut(head string, sample []value, least int) string {
	if b.source.trial || b.file.options.FieldsOnly {
		return ""
	}
	var guesses []guess
	for _, record := range sample[:min(len(sample), 5)] {
		guesses = append(guesses, guessesIn(record, "", guessDepth, len(sample) == 1)...)
	}
	if len(sample) == 0 {
		guesses = guessesInLargeDocument(head)
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.score, a.score) })
	tried := map[string]bool{}
	for _, g := range guesses {
		given := b.file.options
		if given.TextField != "" && g.records == "" {
			continue
		}
		options := Options{
			Format: given.Format, RecordsField: given.RecordsField, ConversationField: given.ConversationField,
			TextField: cmp.Or(given.TextField, g.text), RoleField: cmp.Or(given.RoleField, g.role),
		}
		var flags []string
		if g.records != "" {
			options.RecordsField = joinPath(options.RecordsField, g.records)
			flags = append(flags, flag("--records", options.RecordsField))
		}
		if options.TextField != "" {
			flags = append(flags, flag("--text", options.TextField))
		}
		if options.RoleField != given.RoleField {
			flags = append(flags, flag("--role", options.RoleField))
		}
		advice := strings.Join(flags, " ")
		if g.score < least || tried[advice] || len(tried) == guessesTried {
			continue
		}
		tried[advice] = true
		if more, ok := b.try(head, options); ok {
			return advice + more
		}
	}
	return ""
}

// try reports whether head gives a request, perhaps only with a further flag.
func (b *fileBatcher) try(head string, options Options) (more string, ok bool) {
	options.UserTextOnly = true
	f := &file{input: b.file.input, options: &options, shards: 1}
	trial := recogniseFile(f, &source{text: head, line: 1, done: true, trial: true})
	var d decoder
	d.Options = &options
	for range trialRecords {
		p, found := trial.pull(false)
		if !found {
			break
		}
		d.records = d.records[:0]
		d.piece(f, p)
		for _, record := range d.records {
			if len(record.Requests) > 0 {
				return "", true
			}
			if unclear, is := errors.AsType[*unclearSpeakers](record.Err); is {
				return " " + unclear.flag, true
			}
		}
	}
	return "", false
}

// guessesIn looks for prompts under v, which is at path in a record. A record
// that is alone in its file is likelier to be a document around the records.
func guessesIn(v value, path string, depth int, alone bool) []guess {
	inner := textsIn(v.Name()).Or(v.Inner())
	first := inner.At(0)
	switch {
	case depth == 0:
		return nil
	case path != "" && inner.Kind() == jsonscan.Object && (isChat(inner) || isSpoken(zipped(inner).At(0))):
		return []guess{{text: path, score: scoreChat}}
	case inner.Kind() == jsonscan.Object:
		return guessesInObject(inner, path, depth, alone)
	case path == "" && first.Kind() == jsonscan.String:
		return guessesInRow(inner)
	case isPair(first) && path != "":
		return []guess{{text: path, score: scoreChat}}
	case first.Kind() == jsonscan.Array && path != "":
		return guessesInRows(inner, path, depth, alone)
	case first.Kind() == jsonscan.Object && path != "":
		return guessesInList(inner, path, depth, alone)
	case first.Kind() == jsonscan.String && inner.At(1).Exists() && slices.Contains(dialogueNames, lastName(path)) &&
		(!alone || lastName(path) != "data"):
		return []guess{{text: path, role: alternating, score: scoreRecord}}
	case first.Kind() == jsonscan.String && lastName(path) == "columns":
		return nil
	case first.Kind() == jsonscan.String && alone && v.Kind() == jsonscan.Array:
		return []guess{{records: path, score: textScore(path, first.Name())}}
	case first.Kind() == jsonscan.String:
		return []guess{{text: path, score: textScore(path, first.Name()) - 1}}
	case strings.HasPrefix(v.Name(), "[{'"):
		return []guess{{text: path, score: scoreChat}}
	case strings.ContainsFunc(v.Name(), unicode.IsLetter) && path != "":
		return []guess{{text: path, score: textScore(path, v.Name())}}
	}
	return nil
}

func guessesInObject(object value, path string, depth int, alone bool) []guess {
	prefix := path
	if path != "" {
		prefix += "."
	}
	if alone && path != "" && object.Get("0").Name() != "" {
		// pandas writes a column as an object, by the numbers of its rows.
		return []guess{{records: path, score: textScore(path, object.Get("0").Name())}}
	}
	var guesses []guess
	members, alike := 0, 0
	var last value
	for key, member := range object.Members() {
		if members++; members > otherFieldCount {
			break
		}
		if member.Kind() == jsonscan.Object {
			if last.Exists() && slices.Equal(keys(last), keys(member)) {
				alike++
			}
			last = member
		}
		found := guessesIn(member, jsonscan.Valid(prefix+key), depth-1, alone)
		hasContext := takesContext(key, &Options{}) && object.Get(contextName).Name() != ""
		if len(found) == 1 && member.Name() != "" && hasContext {
			found[0].text += "+" + prefix + contextName
		}
		if len(found) == 1 && strings.Contains(plainName(key), "history") && asksBesideHistory(object) {
			found[0].score = scoreText
		}
		guesses = append(guesses, found...)
	}
	if alone && alike > 0 && alike >= members-2 && last.Get("0").Name() == "" {
		// Records by their ids: a path into one of them would leave out the rest.
		for i := range guesses {
			guesses[i].score = min(guesses[i].score, 1)
		}
		return append(recordGuesses(last, cmp.Or(path, wholeDocument), depth, true), guesses...)
	}
	return guesses
}

// asksBesideHistory reports whether a record has a prompt of its own, to which a history only leads up.
func asksBesideHistory(record value) bool {
	return record.First("message", "query", "question", "input", "prompt").Name() != ""
}

func guessesInList(list value, path string, depth int, alone bool) []guess {
	first := list.At(0)
	switch {
	case !isSpoken(first) || formatOf(first) != "":
		return recordGuesses(first, path, depth, alone)
	case alone && fieldNamesOf(first).first(conversationNames) != "":
		return []guess{{records: path, score: scoreChat}}
	case isMessage(first) || hasAny(first, "role") || !alone:
		return []guess{{text: path, score: scoreChat}}
	}
	// Posts have an author and a text too.
	return append(recordGuesses(first, path, depth, alone), guess{text: path, score: scoreText})
}

// guessesInRow looks at a record that is a list of cells.
func guessesInRow(row value) []guess {
	var guesses []guess
	for i, cell := range row.Items() {
		if i < otherFieldCount && strings.ContainsFunc(cell.Name(), unicode.IsLetter) {
			guesses = append(guesses, guess{text: strconv.Itoa(i), score: textScore("", cell.Name())})
		}
	}
	return guesses
}

// guessesInRows looks at a list of lists: a conversation in a list of its own, or a table.
func guessesInRows(rows value, path string, depth int, alone bool) []guess {
	if isChat(rows.At(0)) {
		return guessesIn(rows.At(0), path+".0", depth-1, alone)
	}
	if !alone {
		return nil
	}
	count := 0
	for range rows.Items() {
		count++
	}
	guesses := guessesInRow(rows.At(0))
	for i := range guesses {
		// Of a data set's splits, the largest is the likeliest.
		guesses[i].records = path
		guesses[i].score += 2 * bits.Len(uint(count))
	}
	return guesses
}

// recordGuesses takes item for one of the records under path.
func recordGuesses(item value, path string, depth int, alone bool) []guess {
	if formatOf(item) != "" || item.Get("prompt").Kind() == jsonscan.String {
		return []guess{{records: path, score: scoreRecord}}
	}
	guesses := guessesIn(item, "", depth-1, false)
	for i := range guesses {
		g := &guesses[i]
		g.records = joinPath(path, g.records)
		if !alone {
			g.score -= scoreText
		}
	}
	return guesses
}

func joinPath(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + "." + inner
}

// guessesInLargeDocument looks at the lists of a document that is too large to parse.
func guessesInLargeDocument(head string) []guess {
	cutter := func(path string) *listCutter { return newListCutter(&source{text: head, done: true}, path) }
	survey := cutter("")
	survey.cut()
	var guesses []guess
	for _, path := range survey.lists[:min(len(survey.lists), guessesTried)] {
		p, _ := cutter(path).cut()
		if item, err := new(jsonscan.Parser).Parse(p.text); err == nil {
			guesses = append(guesses, recordGuesses(item, path, guessDepth, true)...)
		}
	}
	return guesses
}

// dialogueNames are those of lists of texts that hold both sides' turns.
var dialogueNames = []string{"data", "dialog", "dialogue", "conversation", "conversations", "utterances", "chat"}

func lastName(path string) string { return plainName(path[strings.LastIndexByte(path, '.')+1:]) }

func textScore(path, text string) int {
	name := lastName(path)
	holds := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
	}
	// Three bytes stand for a word in scripts that have no spaces.
	words := max(len(strings.Fields(text)), (len(text)-len([]rune(text)))/3)
	score := scoreText + 2*min(words, 6)
	switch {
	case holds("answer", "response", "output", "completion", "reply", "solution", "system", "assistant", "rejected"),
		strings.HasSuffix(name, "id") && words < 2, holds("name", "email", "phone", "type", "status") && words < 4,
		slices.Contains(timeNames, name), slices.Contains(speakerNames, name),
		slices.Contains([]string{"tag", "label", "category", "intent", "name", "type", "url", "model"}, name):
		return score - 20
	case slices.Contains(askNames, name):
		return score + 30
	case holds(askNames...), holds("problem", "request", "ask", "user", "human", "customer") && words > 1:
		return score + 20
	case slices.Contains(chatNames, name), holds("text", "message", "sentence", "description") && name != contextName:
		return score + 10
	}
	return score
}

// flag writes a flag as it is typed in a shell.
func flag(name, argument string) string {
	plain := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' ||
			strings.ContainsRune("_-.+=/@:", r)
	}
	if strings.TrimFunc(argument, plain) != "" {
		argument = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
	}
	return name + " " + argument
}

// unreadShape is the error of a record or a table in which no prompt was found.
type unreadShape struct{ cause, advice string }

func (e *unreadShape) Error() string { return e.cause + "; " + e.advice }

// withWayOut gives a refusal the flags that were found to work, in place of any general advice.
func withWayOut(err error, flags string) error {
	if _, advised := errors.AsType[*unclearSpeakers](err); flags == "" || advised {
		return err
	}
	if unread, ok := errors.AsType[*unreadShape](err); ok {
		return &unreadShape{unread.cause, "try " + flags}
	}
	return fmt.Errorf("%w; try %s", err, flags)
}
