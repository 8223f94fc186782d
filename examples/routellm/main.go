// Command routellm turns RouteLLM's gsm8k_responses.csv into the log of a job
// that runs on the strong model, with both models' scores beside each request.
package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
)

const (
	weak   = "mistralai/Mixtral-8x7B-Instruct-v0.1"
	strong = "gpt-4-1106-preview"
)

var header = []string{"prompt", weak, strong, weak + "_response", strong + "_response"}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type exchange struct {
	Messages []message       `json:"messages"`
	Scores   map[string]bool `json:"scores"`
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: routellm gsm8k_responses.csv")
		os.Exit(2)
	}
	if err := writeLog(os.Stdout, os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func writeLog(out io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) == 0 || !slices.Equal(rows[0], header) {
		return fmt.Errorf("%s:1: expected the columns %q", path, header)
	}
	encoder := json.NewEncoder(out)
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(header, column)] }
		err := encoder.Encode(exchange{
			Messages: []message{{"user", cell("prompt")}, {"assistant", cell(strong + "_response")}},
			Scores:   map[string]bool{"weak": cell(weak) == "True", "strong": cell(strong) == "True"},
		})
		if err != nil {
			return err
		}
	}
	return nil
}
