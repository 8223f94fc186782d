package replay

import (
	"slices"

	"routerctl/internal/price"
	"routerctl/simulate"
)

// sizes estimates the input of a request's calls. One value follows the turns
// of a record, so that each message is counted once.
type sizes struct {
	request *simulate.Request
	// graded has the counts of each candidate's own answer, where the record gives them.
	graded          map[string]simulate.Usage
	gradedEstimated bool
	// counted are the messages behind all, and empty is the part of all that a bound prompt displaces.
	counted    []simulate.Message
	all, empty int
	// rounds has the first round, and then each tool round.
	rounds []roundSize
}

// roundSize is what is known of one round's input. A neighbour's recorded count
// covers what the messages do not show, such as tool definitions.
type roundSize struct {
	// added estimates the messages since the first round.
	added int
	// fromEarlier and fromLater are the input as it follows from the nearest recorded count, or 0.
	fromEarlier, fromLater int
}

// count moves on to s.request, which may be the next turn of the one before.
func (s *sizes) count() {
	request := s.request
	known := len(s.counted)
	if known == 0 || known > len(request.Messages) || &s.counted[0] != &request.Messages[0] {
		known = 0
		s.all, s.empty = 0, 0
	}
	for i := known; i < len(request.Messages); i++ {
		message := &request.Messages[i]
		tokens := price.MessageTokens(request.Messages[i : i+1])
		s.all += tokens
		if len(message.Blocks) == 0 && message.Role != simulate.Assistant {
			s.empty += tokens
		}
	}
	s.counted = request.Messages
	s.rounds = append(s.rounds[:0], roundSize{})
	if request.Recorded != nil {
		s.countRounds(request.Recorded)
	}
}

func (s *sizes) countRounds(recorded *simulate.Recording) {
	before := recorded.Usage
	for i := range recorded.Rounds {
		size := s.rounds[i]
		if before != nil {
			size.fromEarlier = before.Input
		}
		added := price.MessageTokens(recorded.Rounds[i].Added)
		size.added += added
		if size.fromEarlier > 0 {
			size.fromEarlier += added
		}
		s.rounds = append(s.rounds, size)
		before = recorded.Rounds[i].Usage
	}
	isCut := func(message simulate.Message) bool { return message.Cut != "" }
	for i := len(recorded.Rounds) - 1; i >= 0; i-- {
		round, next := &recorded.Rounds[i], s.rounds[i+1]
		if round.Usage != nil {
			next.fromLater = round.Usage.Input
		}
		// What a log cut from a tool's result must not be charged to the calls before it.
		if len(round.Added) > 0 && !slices.ContainsFunc(round.Added, isCut) {
			s.rounds[i].fromLater = max(0, next.fromLater-(next.added-s.rounds[i].added))
		}
	}
}

// input estimates a round's call to a model whose bound prompt has so many tokens.
func (s *sizes) input(round, prompt int) int {
	size := s.rounds[round]
	if size.fromEarlier > 0 {
		return size.fromEarlier
	}
	tokens := price.InputTokens(nil) + price.TextTokens(s.request.Tools) + prompt + s.all + size.added
	if prompt > 0 {
		tokens -= s.empty
	}
	return max(tokens, size.fromLater)
}

// chooserInput estimates what a judge, a decision model or a signal was sent.
func chooserInput(step *simulate.Step) int {
	question := step.Question
	if question == nil {
		return price.InputTokens(step.Messages)
	}
	tokens := price.TextTokens(question.Instructions) + price.TextTokens(question.Input)
	for _, option := range question.Options {
		tokens += price.TextTokens(option.Value) + price.TextTokens(option.Description)
	}
	return tokens
}
