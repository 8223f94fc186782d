package inspect

import (
	"time"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// Report is what some transcripts hold: the document of inspect --format json.
type Report struct {
	FormatVersion int `json:"format_version"`
	// Partial marks a reading that was interrupted.
	Partial bool    `json:"partial"`
	Files   []*File `json:"files"`
	runfile.Tally
	ToolRounds int `json:"tool_rounds"`
	// Period is nil unless some request has a time.
	Period  *Period `json:"period"`
	Lengths Lengths `json:"lengths"`

	// Models is keyed by the provider's id, or else the name in the job's plan, or else UnknownModel.
	Models map[string]*Model `json:"models"`
	Spend  Spend             `json:"spend"`

	// TextIn counts requests by InUserMessage, InPromptArg and its name, InCut or InNone.
	TextIn map[string]int `json:"text_in"`
	// Cuts say why text was cut, and how to keep it.
	Cuts []summary.Cause `json:"cuts"`

	Fields       []string `json:"fields"`
	FieldDetails []Field  `json:"field_details"`
	Words        Words    `json:"words"`
	Caveats      []string `json:"caveats"`
	// Next holds commands for a shell. The caller fills it in.
	Next []string `json:"next"`

	// Reading words what was skipped or unreadable.
	Reading *summary.Summary `json:"-"`
	// Addressed says that requests name the router or model that they were sent to.
	Addressed bool `json:"-"`
	// Routers names those whose decisions the logs show.
	Routers []string `json:"-"`
	// Piped says that Next reads standard input.
	Piped bool `json:"-"`
}

// Where a request's text lives.
const (
	InUserMessage = "user_message"
	InPromptArg   = "prompt_args."
	InCut         = "cut"
	InNone        = "none"
)

// UnknownModel stands for the model of calls that name none.
const UnknownModel = "unknown"

// File says how one file was read.
type File struct {
	File string `json:"file"`
	// Format is that of its first request, and OtherFormats those of later ones.
	Format       runfile.Optional `json:"format"`
	OtherFormats []string         `json:"other_formats,omitempty"`
	Requests     int              `json:"requests"`
	Skipped      int              `json:"skipped"`
	Unreadable   int              `json:"unreadable"`
	Examples     []Example        `json:"examples,omitempty"`
}

// Example is a request as a rule sees it.
type Example struct {
	Line int `json:"line"`
	// Text is the start of the last user message.
	Text   string `json:"text"`
	TextIn string `json:"text_in"`
}

// Period is the time from the first request to the last.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	summary.Period
}

// Lengths are those of one request, with all its calls.
type Lengths struct {
	Characters   Spread `json:"characters"`
	InputTokens  Spread `json:"input_tokens"`
	OutputTokens Spread `json:"output_tokens"`
}

// Spread holds percentiles by nearest rank.
type Spread struct {
	Min    int `json:"min"`
	Median int `json:"median"`
	P90    int `json:"p90"`
	P99    int `json:"p99"`
	Max    int `json:"max"`
}

// Model adds up the billed calls to one model.
type Model struct {
	Calls        int `json:"calls"`
	InputTokens  int `json:"input_tokens"`
	CachedTokens int `json:"cached_input_tokens"`
	OutputTokens int `json:"output_tokens"`
	// Tokens is recorded, estimated or mixed.
	Tokens string          `json:"tokens"`
	Cost   runfile.Dollars `json:"cost"`
	// PricedAs is the key of its price, where that is not the model's own.
	PricedAs string `json:"priced_as,omitempty"`
}

// Spend is what all calls cost.
type Spend struct {
	HasPrices bool `json:"has_prices"`
	// Total is unknown if an unpriced model was called. Priced is the part that is known.
	Total  runfile.Dollars `json:"total"`
	Priced runfile.Dollars `json:"priced"`
	// Measure is what the shares of a Report are of: InDollars if Total is above 0, and else InTokens.
	Measure string `json:"measure"`
	// Recorded is the share whose token counts are recorded; the rest is estimated.
	Recorded     float64 `json:"recorded_share"`
	ToolRounds   float64 `json:"tool_round_share"`
	DearestTenth float64 `json:"dearest_tenth_share"`
	// DearestRequests is a tenth of the requests, rounded up.
	DearestRequests int `json:"dearest_tenth_requests"`
	// NoAnswer counts the calls whose answer nobody recorded, so that their output is undercounted.
	NoAnswer int `json:"calls_without_answer"`
}

// The measures of spend.
const (
	InDollars = "cost"
	InTokens  = "tokens"
)

// Field is a column or field that could serve as a label or a score.
type Field struct {
	Name string `json:"name"`
	// Kind is "label" or "score".
	Kind     string `json:"kind"`
	Requests int    `json:"requests"`
	// A label has Distinct values, of which Values are the commonest.
	Distinct int     `json:"distinct,omitzero"`
	Values   []Value `json:"values,omitempty"`
	// Range is a score's.
	Range *Range `json:"range,omitempty"`
}

// Value counts the requests with one label.
type Value struct {
	Value    string `json:"value"`
	Requests int    `json:"requests"`
}

// Range describes numbers, among which true is 1 and false 0.
type Range struct {
	Min  float64 `json:"min"`
	Mean float64 `json:"mean"`
	Max  float64 `json:"max"`
}

// Words are those that carry the most spend.
type Words struct {
	// Sampled is the number of requests that the words were counted in, or 0 if that is all of them.
	Sampled int `json:"sampled"`
	// Margin is how far a share may be off, at 95%.
	Margin float64 `json:"margin"`
	Top    []Word  `json:"top"`
}

// Word is a word with the requests that hold it.
type Word struct {
	Word string `json:"word"`
	// With lists the first further words that exactly the same requests hold.
	With     []string `json:"with,omitempty"`
	Requests int      `json:"requests"`
	// Share is those requests' part of the spend.
	Share float64 `json:"share"`
}
