// Package period reads the dates and times that people type for --since and --until.
package period

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Span is what a text names: a day or a month, up to the start of the next, or an instant.
type Span struct{ Start, End time.Time }

var errUnknown = errors.New("write a day (2026-12-01, 1 Dec 2026, yesterday, 7d), a month (2026-12) " +
	"or a time (2026-12-01T09:30), with a zone such as +01:00 unless it is UTC")

// Parse reads a date or time, which is in UTC unless it names an offset. One
// that counts back from now is a whole day, so that the shards of a run agree on it.
func Parse(text string, now time.Time) (Span, error) {
	text = strings.ToLower(strings.Join(strings.Fields(text), " "))
	if instant, isCount := sinceEpoch(text); isCount {
		return Span{instant, instant}, nil
	}
	parts := regexp.MustCompile(layout).FindStringSubmatch(text)
	if parts == nil {
		return Span{}, errUnknown
	}
	date, clock, offset := parts[1], parts[2], parts[3]
	span, err := parseDate(date, now.UTC())
	if err != nil {
		return Span{}, err
	}
	if clock != "" {
		if span, err = atClock(span, clock); err != nil {
			return Span{}, err
		}
	}
	east, err := parseOffset(offset)
	return Span{span.Start.Add(-east), span.End.Add(-east)}, err
}

// layout is a date, perhaps a time of day, and perhaps a zone.
const layout = `^(.+?)(?:(?:t|,? )(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?))?` +
	` ?(?:z|utc|gmt)?((?:\+\d\d(?::?\d\d)?)|-\d\d:\d\d|-(?:0\d|1[0-2])[03]0)?(?: utc)?$`

func sinceEpoch(text string) (time.Time, bool) {
	count, err := strconv.ParseUint(text, 10, 63)
	switch {
	case err == nil && len(text) == len("1700000000"):
		return time.Unix(int64(count), 0).UTC(), true
	case err == nil && len(text) == len("1700000000000"):
		return time.UnixMilli(int64(count)).UTC(), true
	}
	return time.Time{}, false
}

func day(start time.Time) Span { return Span{start, start.AddDate(0, 0, 1)} }

func parseDate(text string, now time.Time) (Span, error) {
	if days, isRelative := daysAgo(text); isRelative {
		return day(time.Date(now.Year(), now.Month(), now.Day()-days, 0, 0, 0, 0, time.UTC)), nil
	}
	bare := regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`).ReplaceAllString(text, "$1")
	bare = strings.Join(strings.FieldsFunc(bare, func(c rune) bool { return strings.ContainsRune(" ,./-", c) }), " ")
	if start, found := firstOf(bare, "2006 1 2", "20060102", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"); found {
		return day(start), nil
	}
	if start, found := firstOf(bare, "2006 1", "Jan 2006", "January 2006"); found {
		return Span{start, start.AddDate(0, 1, 0)}, nil
	}
	dayFirst, isDayFirst := firstOf(bare, "2 1 2006")
	monthFirst, isMonthFirst := firstOf(bare, "1 2 2006")
	switch {
	// Nobody who writes dots puts the month first.
	case isDayFirst && (!isMonthFirst || dayFirst.Equal(monthFirst) || strings.Contains(text, ".")):
		return day(dayFirst), nil
	case isDayFirst:
		return Span{}, fmt.Errorf("the day or the month may come first: write %s or %s",
			dayFirst.Format(time.DateOnly), monthFirst.Format(time.DateOnly))
	case isMonthFirst:
		return day(monthFirst), nil
	}
	return Span{}, errUnknown
}

func daysAgo(text string) (days int, isRelative bool) {
	switch text {
	case "today":
		return 0, true
	case "yesterday":
		return 1, true
	}
	parts := regexp.MustCompile(`^(\d{1,4}) ?(d|days?|w|weeks?)(?: ago)?$`).FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	days, _ = strconv.Atoi(parts[1])
	if parts[2][0] == 'w' {
		days *= 7
	}
	return days, true
}

func firstOf(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, true
		}
	}
	return time.Time{}, false
}

func atClock(date Span, text string) (Span, error) {
	clock, found := firstOf(strings.ReplaceAll(text, " ", ""), "15:04", "15:04:05", "3:04pm", "3:04:05pm")
	if !found || date != day(date.Start) {
		return Span{}, errUnknown
	}
	instant := date.Start.Add(clock.Sub(clock.Truncate(24 * time.Hour)))
	return Span{instant, instant}, nil
}

func parseOffset(text string) (time.Duration, error) {
	if text == "" {
		return 0, nil
	}
	parsed, found := firstOf(text, "-07:00", "-0700", "-07")
	if !found {
		return 0, errUnknown
	}
	_, seconds := parsed.Zone()
	return time.Duration(seconds) * time.Second, nil
}
