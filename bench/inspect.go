package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// benchInspect times inspect against a rule replay of the same input, on one core.
func benchInspect(routerctl, dir string) error {
	router, chats, err := inputs(dir)
	if err != nil {
		return err
	}
	_, output, err := cpuTime("go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return err
	}
	root := strings.TrimSpace(string(output))
	job, err := os.ReadFile(filepath.Join(root, "bench/job/events.log"))
	if err != nil {
		return err
	}
	log := filepath.Join(dir, "flink.log")
	if _, err := (repeatedLog{pieces: [][]byte{job}}).write(log); err != nil {
		return err
	}
	priced := []string{"--prices", filepath.Join(root, "fixtures/prices.json"), "--model", "qwen3:32b"}
	for _, row := range []struct {
		name string
		// reading is for both commands.
		reading, replay []string
	}{
		{"conversations", []string{chats}, []string{router}},
		{"their last turns", []string{chats, "--turns", "last"}, []string{router}},
		{"a real job's log", []string{log}, []string{filepath.Join(root, "bench/job/plan.json"), "--all-requests"}},
	} {
		command := func(name string, args []string) []string {
			line := append([]string{"env", "GOMAXPROCS=1", routerctl, name, "--format", "json"}, args...)
			return append(line, row.reading...)
		}
		if err := compareWithReplay(dir, row.name, command("inspect", priced), command("simulate", row.replay)); err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
	}
	return nil
}

func compareWithReplay(dir, name string, inspect, replay []string) error {
	runs, err := bestOf(3, inspect, replay)
	if err != nil {
		return err
	}
	var read [2]summary
	for i := range read {
		if err := json.Unmarshal(runs[i].output, &read[i]); err != nil {
			return err
		}
	}
	if read[0].Requests != read[1].Requests {
		return fmt.Errorf("inspect read %d requests, and simulate %d", read[0].Requests, read[1].Requests)
	}
	_, mebibytes, err := peakMemory(dir, nil, inspect...)
	if err != nil {
		return err
	}
	ours, peer := runs[0].cpu.Seconds(), runs[1].cpu.Seconds()
	fmt.Printf("%-20s %6d requests  %5.2f s CPU  %4.1f × a rule replay's (%.2f s)  %3d MiB\n",
		name, read[0].Requests, ours, ours/peer, peer, mebibytes)
	return nil
}
