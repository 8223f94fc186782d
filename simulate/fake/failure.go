package fake

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"routerctl/simulate"
)

// Failure makes calls fail: all of them, unless Attempts, ToolRound or Share narrows it.
type Failure struct {
	// Error is the failure's message. Timeout gives it a time-out's.
	Error   string `yaml:"error"`
	Timeout bool   `yaml:"timeout"`
	// Attempts fails only the first so many attempts of each request.
	Attempts int `yaml:"attempts"`
	// ToolRound fails only that tool round, counted from 1. Attempts then counts within it.
	ToolRound int `yaml:"tool_round"`
	// Share fails that part of the attempts. Which ones depends only on Seed,
	// the model, the request's id and turn, the round and the attempt's number.
	Share *Share `yaml:"share"`
	Seed  int    `yaml:"seed"`
}

// Share is a number from 0 to 1, written 0.05 or 5%.
type Share float64

// UnmarshalText reads either spelling.
func (s *Share) UnmarshalText(text []byte) error {
	digits, percent := strings.CutSuffix(strings.TrimSpace(string(text)), "%")
	value, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if percent {
		value /= 100
	}
	if inRange := value >= 0 && value <= 1; err != nil || !inRange {
		return fmt.Errorf("%q is not a share: write a number from 0 to 1, or a percentage such as 5%%", text)
	}
	*s = Share(value)
	return nil
}

// of returns the error of a call that the failure strikes, or nil.
func (f *Failure) of(call *simulate.Call) error {
	switch {
	case f == nil || !f.strikes(call):
		return nil
	case f.Error != "":
		return fmt.Errorf("%s: %s", call.Model, f.Error)
	case f.Timeout:
		return fmt.Errorf("%s: timed out (scripted)", call.Model)
	}
	return fmt.Errorf("%s: scripted failure", call.Model)
}

func (f *Failure) strikes(call *simulate.Call) bool {
	confined := f.ToolRound > 0 || f.Attempts > 0
	if confined && call.Round != f.ToolRound {
		return false
	}
	if f.Attempts > 0 && call.Attempt > f.Attempts {
		return false
	}
	return f.Share == nil || f.draw(call) < float64(*f.Share)
}

// draw gives each attempt its own number in [0, 1), wherever and whenever it runs.
func (f *Failure) draw(call *simulate.Call) float64 {
	attempt := fmt.Appendf(nil, "%d %q %q %d %d", f.Seed, call.Model, call.Request.ID, call.Request.Turn, call.Attempt)
	if call.Round > 0 {
		attempt = fmt.Appendf(attempt, " %d", call.Round)
	}
	sum := sha256.Sum256(attempt)
	return float64(binary.BigEndian.Uint64(sum[:])>>11) / (1 << 53)
}
