package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"routerctl/internal/testenv"
)

type report struct {
	HeldOut struct {
		Requests        int
		Saving, Quality float64
		Interval        [2]float64
	} `json:"held_out"`
	Comparisons []struct {
		Baseline      string
		Quality, Gain float64
		Interval      [2]float64
	}
}

// row writes the figures as the README's table has them.
func (r report) row() string {
	held := r.HeldOut
	row := fmt.Sprintf("| %.1f%% | %.1f%% (%.1f to %.1f) |",
		100*held.Saving, 100*held.Quality, 100*held.Interval[0], 100*held.Interval[1])
	for _, c := range r.Comparisons {
		if c.Baseline == "random" {
			row += fmt.Sprintf(" %.1f%% | %+.1f (%+.1f to %+.1f) |",
				100*c.Quality, 100*c.Gain, 100*c.Interval[0], 100*c.Interval[1])
		}
	}
	return row + "\n"
}

func TestTheTableIsWhatLearnReports(t *testing.T) {
	testenv.DependOnProject(t)
	var log bytes.Buffer
	if err := writeLog(&log, testenv.Data(t, "routellm/gsm8k_responses.csv")); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, flags := range [][]string{nil, {"--saving", "50%"}} {
		learnt := learn(t, log.Bytes(), flags)
		if learnt.HeldOut.Requests != 1319 {
			t.Errorf("%d requests were held out, want all 1319", learnt.HeldOut.Requests)
		}
		if row := learnt.row(); !strings.Contains(string(page), row) {
			t.Errorf("with %v, README.md and the project's headline should say %s", flags, row)
		}
	}
}

func learn(t *testing.T, log []byte, flags []string) (learnt report) {
	t.Helper()
	args := []string{"run", "../..", "learn", "plan.yaml", "-", "--scores", "scores", "--format", "json"}
	args = append(args, "--out", t.TempDir())
	command := exec.Command("go", append(args, flags...)...)
	command.Stdin = bytes.NewReader(log)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(output, &learnt); err != nil {
		t.Fatal(err)
	}
	return learnt
}
