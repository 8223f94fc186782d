package replay

import (
	"routerctl/internal/price"
	"routerctl/simulate"
)

// sizes estimates the input of a request's calls. One value follows the turns
// of a record, so that each message is counted once.
type sizes struct {
	request *simulate.Request
	// counted are the messages behind all, and empty is the part of all that a bound prompt displaces.
	counted    []simulate.Message
	all, empty int
	// rounds has the input of each tool round.
	rounds []roundSize
}

type roundSize struct {
	tokens int
	// whole marks a size that builds on an earlier call's recorded count. Any
	// other is what the round adds to the first call's estimate.
	whole bool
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
	s.rounds = s.rounds[:0]
	if request.Recorded == nil {
		return
	}
	var size roundSize
	before := request.Recorded.Usage
	for i := range request.Recorded.Rounds {
		round := &request.Recorded.Rounds[i]
		if before != nil {
			size = roundSize{tokens: before.Input, whole: true}
		}
		size.tokens += price.MessageTokens(round.Added)
		s.rounds = append(s.rounds, size)
		before = round.Usage
	}
}

// input estimates a round's call to a model whose bound prompt has so many tokens.
func (s *sizes) input(round, prompt int) int {
	var size roundSize
	if round > 0 {
		size = s.rounds[round-1]
	}
	if size.whole {
		return size.tokens
	}
	first := price.InputTokens(nil) + price.TextTokens(s.request.Tools) + prompt + s.all
	if prompt > 0 {
		first -= s.empty
	}
	return first + size.tokens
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
