// Package runfile holds the lines of a run file, and reads and merges such files.
package runfile

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"routerctl/simulate"
)

// FormatVersion is the version of run files. Report reads every version up to it.
const FormatVersion = 1

// Decision is what happened to one request: a "decision" line of a run file.
// It holds all that a summary needs, so that run files merge exactly.
type Decision struct {
	Type          string `json:"type"`
	FormatVersion int    `json:"format_version"`
	Flink         string `json:"flink"`
	ID            string `json:"id"`
	File          string `json:"file"`
	Line          int    `json:"line"`
	Turn          Turn   `json:"turn"`
	Place
	Router string `json:"router"`
	// Conversation is the session that a log names, and TimeMS the request's time in Unix milliseconds.
	Conversation string `json:"conversation,omitempty"`
	TimeMS       int64  `json:"time_ms,omitzero"`
	// Text is the last user message, of which a run file keeps the start.
	Text string `json:"text"`
	// Argument is the longest prompt argument of a request whose Text is blank, and is cut like it.
	Argument string `json:"argument,omitempty"`
	Outcome
	// Matched is the text that the winning rule found, in a request that moved.
	Matched string `json:"matched,omitempty"`
	// Terms are the keywords through which the winning rule matched, where that is known.
	Terms []TermHit `json:"terms,omitempty"`

	Baseline *Baseline `json:"baseline"`
	Changed  *bool     `json:"changed"`

	// Always is what the answer and its tool rounds would have cost from each candidate.
	Always []ModelCost  `json:"always_cost,omitempty"`
	Label  string       `json:"label,omitempty"`
	Scores []ModelScore `json:"scores,omitempty"`
	// Weight and MovedShare are those of a line of grade, and 0 for any other request.
	Weight     float64 `json:"weight,omitzero"`
	MovedShare float64 `json:"moved_share,omitzero"`
	// Quality is the answering model's score or, with labels alone, 1 for the right selection and 0 for another.
	Quality *float64   `json:"quality,omitzero"`
	Need    *float64   `json:"need,omitzero"`
	Sticky  *StickyUse `json:"sticky,omitzero"`
	Replies *Replies   `json:"replies,omitzero"`

	// Request is what was routed, under Options.WholeRequests. Its memory is used again.
	Request *simulate.Request `json:"-"`
	// Events are Flink's events for the request, under Options.Events.
	Events []Event `json:"-"`
}

// Outcome is how a request was routed.
type Outcome struct {
	Status       simulate.Status `json:"status"`
	StatusReason Optional        `json:"status_reason"`
	Remedy       string          `json:"remedy,omitempty"`
	JobFails     bool            `json:"job_fails,omitzero"`
	Basis        simulate.Basis  `json:"basis"`
	// Warnings say where the request's text does not reach the rules or the model.
	Warnings []simulate.Warning `json:"warnings,omitempty"`

	SelectedModel Optional       `json:"selected_model"`
	FinalModel    Optional       `json:"final_model"`
	InitialSource Optional       `json:"initial_source"`
	Source        Optional       `json:"decision_source"`
	Reason        Optional       `json:"reason"`
	Score         *float64       `json:"score"`
	Metadata      map[string]any `json:"metadata"`
	DecisionMS    float64        `json:"decision_ms"`

	FallbackAttempted   bool                  `json:"fallback_attempted"`
	FallbackModelsTried []string              `json:"fallback_models_tried"`
	Escalations         []simulate.Escalation `json:"escalations"`
	RetryCount          int                   `json:"retry_count"`
	RetryWaitMS         float64               `json:"total_retry_wait_ms"`
	// ToolRounds counts those in the recording, whether or not the request got as far.
	ToolRounds int    `json:"tool_rounds,omitzero"`
	Calls      []Call `json:"calls"`
}

// TermHit is a keyword that matched, by its place in the run's Terms for the selected model.
type TermHit struct {
	Term int `json:"term"`
	// Alone says that the rule would not have matched without it.
	Alone bool `json:"alone,omitzero"`
}

// Place orders records: by input file, and then within it.
type Place struct {
	Input   int `json:"input"`
	Ordinal int `json:"ordinal"`
}

// Baseline is what a decision is compared with.
type Baseline struct {
	Kind          BaselineKind `json:"kind"`
	SelectedModel Optional     `json:"selected_model"`
	FinalModel    Optional     `json:"final_model"`
	// Status, InitialSource and Reason are set where they are known.
	Status        simulate.Status `json:"status,omitempty"`
	InitialSource string          `json:"initial_source,omitempty"`
	Reason        string          `json:"reason,omitempty"`
	Cost          Dollars         `json:"cost"`
	// ToolRoundCost is the part of Cost that follows the first round.
	ToolRoundCost float64 `json:"tool_round_cost,omitzero"`
	// Unlike says why Cost is unknown although both sides have a price.
	Unlike string `json:"unlike,omitempty"`
	// Calls are an old plan's calls or a recording's answers, where the prompt cache has to be followed.
	Calls     []Call `json:"calls,omitempty"`
	LiveCalls int    `json:"live_calls,omitzero"`
	// UsedLog marks an old plan's decision that rests on the verdict in a log.
	UsedLog bool `json:"used_log,omitzero"`

	// The rest is for an old plan. Matched and Quality are as in a Decision.
	Matched string   `json:"matched,omitempty"`
	Quality *float64 `json:"quality,omitzero"`
	Measure Measure  `json:"measure,omitempty"`
	// OtherModel says that both plans answer, with models of different ids.
	OtherModel bool `json:"other_model,omitzero"`
	// Swapped says that the request keeps its selected name, and yet a name leads it to another model.
	Swapped bool `json:"swapped,omitzero"`
	// Altered says that the answering model keeps its id, but is declared otherwise, so its quality may differ.
	Altered bool `json:"altered,omitzero"`
}

// Measure is what quality is measured by.
type Measure string

// The measures.
const (
	ByScore Measure = "score"
	ByLabel Measure = "label"
)

// BaselineKind is where a baseline came from.
type BaselineKind string

// The kinds of baseline.
const (
	RecordedBaseline BaselineKind = "recorded"
	PlanBaseline     BaselineKind = "plan"
	LabelBaseline    BaselineKind = "label"
)

// ModelScore is how well one model did on a request.
type ModelScore struct {
	Model string  `json:"model"`
	Score float64 `json:"score"`
}

// Replies are a request's recorded answer and the one that a live model gave.
type Replies struct {
	Recorded string `json:"recorded"`
	Live     string `json:"live"`
}

// Optional is a string that is null in JSON when it is empty.
type Optional string

// MarshalJSON writes null for the empty string.
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	quoted, _ := jsontext.AppendQuote(nil, o) // the error only says that invalid UTF-8 was replaced
	return quoted, nil
}

// Turn counts user turns from 1. It is 0, and null in JSON, for a logged call.
type Turn int

// MarshalJSON writes null for 0.
func (t Turn) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(t), 10), nil
}

// previewBytes is how much of a text a run file keeps, before the mark of the cut.
const previewBytes = 240

const cutMark = "…"

// Preview cuts a text to what a run file keeps of it.
func Preview(text string) string {
	if len(strings.TrimSuffix(text, cutMark)) <= previewBytes {
		return text
	}
	end := previewBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end] + cutMark
}

// CutPreview reports whether a preview is only the start of its text, and returns that start.
func CutPreview(preview string) (start string, isCut bool) {
	start, isCut = strings.CutSuffix(preview, cutMark)
	return start, isCut && len(start) > previewBytes-utf8.UTFMax
}

// StickyUse is what a per-conversation cache did to one request.
type StickyUse struct {
	Hit bool `json:"hit"`
	// Without is the model selected without the cache, by CallsSaved calls, of which LiveCalls were made here to find out.
	Without    Optional `json:"selected_without"`
	CallsSaved int      `json:"calls_saved"`
	LiveCalls  int      `json:"live_calls,omitzero"`
	// Switched and SwitchedWithout compare with the conversation's request before.
	Switched        bool `json:"switched"`
	SwitchedWithout bool `json:"switched_without"`
}

// AnswerCall returns the first round's call whose answer was accepted, or nil.
func (d *Decision) AnswerCall() *Call {
	for i := len(d.Calls) - 1; i >= 0 && d.Status == simulate.StatusOK; i-- {
		if d.Calls[i].Purpose == simulate.ForAnswer {
			return &d.Calls[i]
		}
	}
	return nil
}

// Moved reports whether the selected model is known to differ from the baseline's.
func (d *Decision) Moved() bool { return d.Changed != nil && *d.Changed }

// Event is one of Flink's events, as it serializes them outside a log.
type Event struct {
	ID         string `json:"id"`
	Type       string `json:"type"`
	Attributes any    `json:"attributes"`
	// Upstream is the id of the event that caused this one, from a request's first tool round on.
	Upstream string `json:"upstreamEventId,omitempty"`
}
