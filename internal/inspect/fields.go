package inspect

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"routerctl/simulate/transcript"
)

const (
	maxFields = 500
	// A label has at most maxLabels values, of at most longestLabel bytes.
	maxLabels    = 256
	longestLabel = 64
	listedValues = 5
	// In fewer than fewRecords, a label may well have another value in each.
	fewRecords = 8
)

// fields follows the values of the records' other fields, in the order in which they first come.
type fields struct {
	byName map[string]*fieldValues
	list   []*fieldValues
}

type fieldValues struct {
	name              string
	records, requests int
	// labels counts requests by value, unless the field is noLabel.
	labels  counts
	noLabel bool
	// sum and span are of the numbers, unless the field is noScore.
	sum      float64
	span     Range
	fraction bool
	noScore  bool
	// differs is set once a value is not the request's own text.
	differs bool
}

// bookkeeping has the last words of the names of what identifies, times, sizes or makes up a call.
const bookkeeping = " id ids uuid key hash url index idx seq turn role version" +
	" time timestamp ts date created updated at nano ms latency duration chunk" +
	" token tokens usage cost spend temperature penalty seed stream" +
	" instruction context input output prompt response completion content text "

// wordStart matches where a word starts in a name such as gen_ai.usage.inputTokens.
var wordStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([a-z])([A-Z])|[\s._-]`) })

// flinkEnvelope has the fields in which Flink's logs say what kind of record one is.
var flinkEnvelope = []string{"entityName", "entityType", "eventType", "logLevel"}

func isBookkeeping(name string) bool {
	if slices.Contains(flinkEnvelope, name) {
		return true
	}
	words := strings.Fields(strings.ToLower(wordStart().ReplaceAllString(name, "$1 $2")))
	if len(words) == 0 || words[0] == "unnamed:" { // the index that pandas writes
		return true
	}
	isCount := slices.Contains(words, "usage") || slices.Contains(words, "token") || slices.Contains(words, "cost")
	return isCount || strings.Contains(bookkeeping, " "+words[len(words)-1]+" ")
}

// verdict matches the names of what is a label or score even while it has one value.
var verdict = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)label|score|grade|rating|category|intent|correct`)
})

func (f *fields) add(values []transcript.Field, requests []request) {
	if len(requests) == 0 {
		return
	}
	for _, field := range values {
		if known := f.named(field.Name); known != nil && (!known.noLabel || !known.noScore) {
			known.add(field.Value, requests)
		}
	}
}

// named returns nil once there is no room for another field.
func (f *fields) named(name string) *fieldValues {
	known := f.byName[name]
	if known != nil || len(f.list) == maxFields {
		return known
	}
	if f.byName == nil {
		f.byName = map[string]*fieldValues{}
	}
	useless := isBookkeeping(name) && !verdict().MatchString(name)
	known = &fieldValues{name: strings.Clone(name), labels: counts{}, noLabel: useless, noScore: useless}
	f.byName[known.name] = known
	f.list = append(f.list, known)
	return known
}

func (v *fieldValues) add(value string, requests []request) {
	v.differs = v.differs || value != requests[0].payload
	if !v.noLabel {
		*slot(v.labels, value) += len(requests)
		if len(v.labels) > maxLabels || len(value) > longestLabel {
			v.labels, v.noLabel = nil, true
		}
	}
	if !v.noScore {
		v.addNumber(value, len(requests))
	}
	v.records++
	v.requests += len(requests)
}

func (v *fieldValues) addNumber(value string, requests int) {
	number, ok := numberOf(value)
	if !ok {
		v.noScore = true
		return
	}
	if v.records == 0 {
		v.span = Range{Min: number, Max: number}
	}
	v.span.Min, v.span.Max = min(v.span.Min, number), max(v.span.Max, number)
	v.sum += number * float64(requests)
	v.fraction = v.fraction || number != math.Trunc(number)
}

func numberOf(value string) (float64, bool) {
	value = strings.TrimSpace(value)
	switch {
	case strings.EqualFold(value, "true"):
		return 1, true
	case strings.EqualFold(value, "false"):
		return 0, true
	}
	// What is greater is a time or an id.
	const greatestScore = 1e6
	number, err := strconv.ParseFloat(value, 64)
	return number, err == nil && math.Abs(number) <= greatestScore
}

// usable lists the fields that could serve, those that most requests have first.
func (f *fields) usable() []Field {
	usable := []Field{}
	for _, v := range f.list {
		if field, ok := v.describe(); ok && !slices.ContainsFunc(usable, field.repeats) {
			usable = append(usable, field)
		}
	}
	slices.SortStableFunc(usable, func(a, b Field) int { return b.Requests - a.Requests })
	return usable
}

// repeats reports whether a field is an earlier one under a longer path, as a log's attributes are.
func (f Field) repeats(earlier Field) bool {
	return strings.HasSuffix(f.Name, "."+earlier.Name) && f.Requests == earlier.Requests &&
		slices.Equal(f.Values, earlier.Values) && reflect.DeepEqual(f.Range, earlier.Range)
}

func (v *fieldValues) describe() (field Field, usable bool) {
	field = Field{Name: v.name, Requests: v.requests}
	named := verdict().MatchString(v.name)
	constant := len(v.labels) == 1 || !v.noScore && v.span.Min == v.span.Max
	repeats := !v.noLabel && (v.records < fewRecords || 4*len(v.labels) <= 3*v.records)
	switch {
	case !v.differs, constant && !named:
		return field, false
	case !v.noScore && (repeats || v.fraction || named):
		field.Kind = "score"
		field.Range = &Range{Min: v.span.Min, Mean: shareOf(v.sum, float64(v.requests)), Max: v.span.Max}
		return field, true
	case repeats || named && !v.noLabel:
		field.Kind, field.Distinct = "label", len(v.labels)
		for _, value := range v.labels.commonest()[:min(len(v.labels), listedValues)] {
			field.Values = append(field.Values, Value{value, *v.labels[value]})
		}
		return field, true
	}
	return field, false
}
