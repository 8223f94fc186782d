package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// benchLog times the replay of Flink's logs on one core against jq, which only picks a field.
func benchLog(routerctl, dir string) error {
	_, output, err := cpuTime("go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return err
	}
	root := strings.TrimSpace(string(output))
	job, err := os.ReadFile(filepath.Join(root, "bench/job/events.log"))
	if err != nil {
		return err
	}
	trace, err := os.ReadFile(filepath.Join(root, "simulate/transcript/testdata/trace-log/event-tools-all.jsonl"))
	if err != nil {
		return err
	}
	// A request with no response makes the reader hold as much as it ever does.
	unanswered := bytes.Replace(trace, []byte("_chat_response_event"), []byte("_output_event"), 1)
	fixtures := filepath.Join(root, "fixtures")
	helpdesk := []string{filepath.Join(fixtures, "helpdesk.yaml"), "--prices", filepath.Join(fixtures, "prices.json")}
	for _, log := range []repeatedLog{
		{"a real job", [][]byte{job}, 38, ".eventType", []string{filepath.Join(root, "bench/job/plan.json")}},
		{"tool rounds, priced", append(slices.Repeat([][]byte{trace}, 99), unanswered), 1, ".entityName", helpdesk},
	} {
		if err := log.measure(routerctl, dir); err != nil {
			return fmt.Errorf("%s: %w", log.name, err)
		}
	}
	return nil
}

// repeatedLog is a large log, made of small ones in turn.
type repeatedLog struct {
	name   string
	pieces [][]byte
	// requests is how many each piece sends to the router.
	requests int
	// field is what jq picks, and arguments are simulate's besides the log.
	field     string
	arguments []string
}

func (l repeatedLog) measure(routerctl, dir string) error {
	path := filepath.Join(dir, "flink.log")
	copies, err := l.write(path)
	if err != nil {
		return err
	}
	replay := append([]string{routerctl, "simulate"}, l.arguments...)
	replay = append(replay, path, "--jobs", "1", "--format", "json")
	// With a second processor, the runtime spends CPU time on waking it.
	runs, err := bestOf(3, append([]string{"env", "GOMAXPROCS=1"}, replay...), []string{"jq", l.field, path})
	if err != nil {
		return err
	}
	ours, jq := runs[0], runs[1]
	var got summary
	if err := json.Unmarshal(ours.output, &got); err != nil {
		return err
	}
	if got.Requests != copies*l.requests {
		return fmt.Errorf("routerctl read %d requests of %d", got.Requests, copies*l.requests)
	}
	_, mebibytes, err := peakMemory(dir, nil, replay...)
	if err != nil {
		return err
	}
	fmt.Printf("%-20s %6d requests  %5.2f s CPU  %4.1f × jq (%.2f s)  %3d MiB\n",
		l.name, got.Requests, ours.cpu.Seconds(), jq.cpu.Seconds()/ours.cpu.Seconds(), jq.cpu.Seconds(), mebibytes)
	return nil
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// write fills a file to corpusBytes, and gives each copy ids of its own.
func (l repeatedLog) write(path string) (copies int, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	var ids [][][]int
	for _, piece := range l.pieces {
		ids = append(ids, uuid.FindAllIndex(piece, -1))
	}
	out := bufio.NewWriter(file)
	for written := 0; written < corpusBytes; copies++ {
		turn := copies % len(l.pieces)
		text := slices.Clone(l.pieces[turn])
		for _, id := range ids[turn] {
			copy(text[id[0]:], fmt.Sprintf("%08x", copies))
		}
		_, _ = out.Write(text) // Flush reports the error
		written += len(text)
	}
	return copies, errors.Join(out.Flush(), file.Close())
}
