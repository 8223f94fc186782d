package main

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
)

// The models' ids. Any other model is the tiny one.
const (
	large   = "tandem-70b"
	small   = "scooter-3b"
	referee = "referee"
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// answer is a model's reply to a customer. It is right as often as the script says.
func answer(model, question string) string {
	t := topicOf(question)
	if t == nil {
		return "I only know about bikes."
	}
	percentRight, opening := t.easy/3, "Hi. "
	switch model {
	case large:
		percentRight, opening = 99, "Thank you for asking. "
	case small:
		percentRight, opening = t.easy, "Hello! "
	}
	luck := int(crc32.ChecksumIEEE([]byte(model+question)) % 100)
	if luck < percentRight {
		return opening + t.right
	}
	return opening + t.wrong
}

// verdict is the referee's reply. It prefers a right answer to a wrong one. Like many
// real graders it is biased: between two that are as good, it takes the first.
func verdict(material string) (string, error) {
	var answers struct {
		A struct{ Text string } `json:"answer_A"`
		B struct{ Text string } `json:"answer_B"`
	}
	if err := json.Unmarshal([]byte(material), &answers); err != nil {
		return "", fmt.Errorf("the referee was not shown two answers: %w", err)
	}
	if isRight(answers.B.Text) && !isRight(answers.A.Text) {
		return `{"better_answer": "B"}`, nil
	}
	return `{"better_answer": "A"}`, nil
}

func isRight(answer string) bool {
	return slices.ContainsFunc(topics, func(t topic) bool { return strings.HasSuffix(answer, t.right) })
}
