package suite

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
)

// The choices of PickOptions.Cases.
const (
	WrongCases = "wrong"
	AllCases   = "all"
)

// PickOptions says which decisions of a replay become cases.
type PickOptions struct {
	// Cases may be empty, for the wrong ones if there are any, and else all.
	Cases    string
	MaxCases int
	// KnownFailures marks the wrong cases as such.
	KnownFailures bool
	// Marked says that the replay has labels or scores. They then give the
	// expected model, and otherwise that is the one which the router selects.
	Marked bool
}

// Picker makes a suite of a replay's decisions, in memory that MaxCases bounds.
type Picker struct {
	options    PickOptions
	router     *plan.Router
	wrong, all *spread
	// seen counts the requests, and leftOut by cause those that can be no case.
	seen, seenWrong int
	leftOut         map[string]int
}

// NewPicker returns a Picker for the decisions of a router.
func NewPicker(router *plan.Router, options PickOptions) *Picker {
	return &Picker{
		options: options, router: router, leftOut: map[string]int{},
		wrong: newSpread(options.MaxCases), all: newSpread(options.MaxCases),
	}
}

// Add considers a decision, which must have its Request. It keeps none of its memory.
func (p *Picker) Add(d *runfile.Decision) error {
	p.seen++
	expected, messages := p.expected(d), p.messagesRead(d.Request)
	if cause := p.whyNoCase(d, expected, messages); cause != "" {
		p.leftOut[cause]++
		return nil
	}
	args, err := json.Marshal(d.Request.PromptArgs)
	if err != nil {
		return fmt.Errorf("%s:%d: %w", d.File, d.Line, err)
	}
	r := route{strings.Clone(expected), strings.Clone(string(d.SelectedModel))}
	isWrong := r.expected != r.selected
	build := func() DraftCase {
		request := copyOf(messages, args, d.Request.PromptArgOrder)
		return DraftCase{Request: request, Expect: r.expected, KnownFailure: isWrong && p.options.KnownFailures}
	}
	hash := hashOf(messages, args)
	p.all.offer(r, hash, p.seen, build)
	if isWrong {
		p.seenWrong++
		p.wrong.offer(r, hash, p.seen, build)
	}
	return nil
}

// expected is the label, or else the best-scored model, which is the selected one in a tie.
func (p *Picker) expected(d *runfile.Decision) string {
	selected := string(d.SelectedModel)
	if !p.options.Marked {
		return selected
	}
	own := slices.IndexFunc(d.Scores, func(s runfile.ModelScore) bool { return s.Model == selected })
	if d.Label != "" || own < 0 {
		return d.Label
	}
	best := slices.MaxFunc(d.Scores, func(a, b runfile.ModelScore) int { return cmp.Compare(a.Score, b.Score) })
	if best.Score > d.Scores[own].Score {
		return best.Model
	}
	return selected
}

// messagesRead leaves out the history that rules never see.
func (p *Picker) messagesRead(request *simulate.Request) []simulate.Message {
	if p.router.Strategy.Type != plan.RuleBased {
		return request.Messages
	}
	last := request.LastUserMessage()
	last.Role = simulate.User
	return []simulate.Message{last}
}

// maxCaseBytes keeps one request from filling a suite.
const maxCaseBytes = plan.MaxFileSize / 8

func (p *Picker) whyNoCase(d *runfile.Decision, expected string, messages []simulate.Message) string {
	size, cut := 0, false
	for _, message := range messages {
		size += len(message.Text())
		cut = cut || message.Cut != ""
	}
	switch {
	case d.SelectedModel == "":
		return "for which no model is known to be selected"
	case expected == "":
		return "without a label or score"
	case !p.router.HasCandidate(expected):
		return "whose label names no candidate"
	case cut:
		return "of which the recording lacks some text"
	case size > maxCaseBytes:
		return "of more than 1 MiB"
	}
	return ""
}

func hashOf(messages []simulate.Message, args []byte) uint64 {
	hash := sha256.New()
	for _, message := range messages {
		fmt.Fprintf(hash, "%s\x00%s\x00", message.Role, message.Text())
	}
	hash.Write(args)
	return binary.BigEndian.Uint64(hash.Sum(nil))
}

func copyOf(messages []simulate.Message, args []byte, argOrder []string) (request simulate.Request) {
	for _, message := range messages {
		role := simulate.Role(strings.Clone(string(message.Role)))
		request.Messages = append(request.Messages, simulate.NewMessage(role, strings.Clone(message.Text())))
	}
	var values map[string]json.RawMessage
	_ = json.Unmarshal(args, &values) // it has just been written from a map
	request.PromptArgs = map[string]any{}
	for name, value := range values {
		request.PromptArgs[name] = value
	}
	for _, name := range argOrder {
		request.PromptArgOrder = append(request.PromptArgOrder, strings.Clone(name))
	}
	return request
}

// Write gives a draft the picked cases, and returns its text with notes on what it holds and lacks.
func (p *Picker) Write(draft Draft) (text string, notes []string, err error) {
	for _, cause := range slices.Sorted(maps.Keys(p.leftOut)) {
		notes = append(notes, fmt.Sprintf("left out %d of the requests, %s", p.leftOut[cause], cause))
	}
	chosen, from := p.all, fmt.Sprintf("all %d requests, of which %d are wrong", p.seen, p.seenWrong)
	switch {
	case p.options.Cases == WrongCases && p.seenWrong == 0:
		return "", append(notes, "no request is wrong, so no suite is written"), nil
	case p.options.Cases != AllCases && p.seenWrong > 0:
		chosen, from = p.wrong, fmt.Sprintf("the %d wrong requests of %d", p.seenWrong, p.seen)
	case !p.options.Marked:
		from = fmt.Sprintf("all %d requests, each expecting today's model", p.seen)
	}
	if chosen.overflowed {
		from += "; raise --max-cases for more"
	}
	picked := chosen.size
	if text, err = chosen.writeReadable(draft); err != nil {
		return "", notes, err
	}
	if chosen.size < picked {
		notes = append(notes, fmt.Sprintf("left out %d of the cases, since test would find the file too large", picked-chosen.size))
	}
	return text, append(notes, fmt.Sprintf("the suite has %d different cases from %s", chosen.size, from)), nil
}

// writeReadable drops cases until the suite is within the limits of its reader.
func (s *spread) writeReadable(draft Draft) (string, error) {
	for s.size > 0 {
		draft.Cases = s.cases()
		text, err := draft.YAML()
		if err != nil {
			return "", err
		}
		if _, err := plan.ParseNode("suite.yaml", []byte(text)); err == nil && len(text) <= plan.MaxFileSize {
			return text, nil
		}
		for kept := int(float64(s.size) * min(0.75, plan.MaxFileSize/float64(len(text)))); s.size > kept; {
			s.dropFrom(s.fullest())
		}
	}
	return "", errors.New("no request can become a case")
}
