package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"time"
)

const (
	requestsPerWeek = 1400
	oneWeek         = 7 * 24 * time.Hour
)

var firstMonday = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)

// exchange is a line of the shop's log.
type exchange struct {
	ID        string    `json:"id"`
	Timestamp time.Time `json:"timestamp"`
	Model     string    `json:"model"`
	Messages  []message `json:"messages"`
}

// writeTraffic writes a week's questions with the large model's answers, the same each time.
func writeTraffic(out io.Writer, week int) error {
	random := rand.New(rand.NewPCG(uint64(week), 0))
	monday := firstMonday.Add(time.Duration(week-1) * oneWeek)
	encoder := json.NewEncoder(out)
	for i := range requestsPerWeek {
		question := inventQuestion(random, week)
		err := encoder.Encode(exchange{
			ID:        fmt.Sprintf("w%d-%04d", week, i+1),
			Timestamp: monday.Add(time.Duration(i) * (oneWeek / requestsPerWeek)),
			Model:     large,
			Messages:  []message{{"user", question}, {"assistant", answer(large, question)}},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func inventQuestion(random *rand.Rand, week int) string {
	pick := func(texts []string) string { return texts[random.IntN(len(texts))] }
	var questions []string
	for _, t := range topics {
		for range t.frequency[week-1] {
			questions = append(questions, t.questions...)
		}
	}
	question := strings.ReplaceAll(pick(questions), "BIKE", pick(bikes))
	return pick(greetings) + question + pick(farewells)
}
