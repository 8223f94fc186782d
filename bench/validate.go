package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

// benchPlan is a small, sound plan. Its names and patterns take a number, so that no two are the same.
const benchPlan = `chat_model_connections:
  - name: local
    clazz: ollama
    type: java
    endpoint: http://localhost:11434
agents:
  - name: helpdesk%[1]d
    chat_model_setups:
      - {name: small, clazz: ollama, type: java, connection: local, model: "qwen3:1.7b"}
      - {name: coder, clazz: ollama, type: java, connection: local, model: "qwen3-coder"}
      - {name: big, clazz: ollama, type: java, connection: local, model: "qwen3:8b"}
    model_routers:
      - name: triage
        clazz: router
        type: java
        candidates: [small, coder, big]
        default_model: small
        fallback: true
        strategy_type: rule_based
        strategy_args:
          rules:
            coder: '\b(sql|python|stack trace|error %[1]d)\b'
            big: '\b(refund|dispute|order %[1]d)\b'
`

// benchWorkflow is a sound workflow of about the same length, for actionlint.
const benchWorkflow = `name: check %[1]d
on:
  push:
    branches: [main, release-%[1]d]
  pull_request:
jobs:
  test:
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - name: Test
        run: go test -count %[1]d ./...
      - name: Report
        if: ${{ github.event_name == 'push' }}
        run: echo "done on ${{ matrix.os }}"
`

// benchValidate measures validate on one plan and on 1,000, beside actionlint on as many workflows.
func benchValidate(routerctl, dir string) error {
	actionlint, err := exec.LookPath("actionlint")
	if err != nil {
		return err
	}
	plans, err := writeNumbered(filepath.Join(dir, "plans"), benchPlan)
	if err != nil {
		return err
	}
	workflows, err := writeNumbered(filepath.Join(dir, "workflows"), benchWorkflow)
	if err != nil {
		return err
	}
	fmt.Println("| files | routerctl validate | target | actionlint | ratio |\n|---|---|---|---|---|")
	for _, size := range []struct {
		files, runs int
		target      time.Duration
	}{{1, 21, 15 * time.Millisecond}, {len(plans), 7, 300 * time.Millisecond}} {
		var ours, theirs []time.Duration
		for range size.runs {
			// With --strict, a plan that is not sound fails the benchmark.
			spent, _, err := cpuTime(routerctl, append([]string{"validate", "--strict"}, plans[:size.files]...)...)
			if err != nil {
				return err
			}
			ours = append(ours, spent)
			if spent, _, err = cpuTime(actionlint, append([]string{"-shellcheck=", "-pyflakes="}, workflows[:size.files]...)...); err != nil {
				return err
			}
			theirs = append(theirs, spent)
		}
		slices.Sort(ours)
		slices.Sort(theirs)
		our, their := ours[size.runs/2], theirs[size.runs/2]
		fmt.Printf("| %d | %.1f ms | %d ms | %.1f ms | %.2f |\n", size.files, our.Seconds()*1000, size.target.Milliseconds(), their.Seconds()*1000, float64(our)/float64(their))
	}
	return nil
}

// writeNumbered writes 1,000 files from a template, and returns their paths.
func writeNumbered(dir, template string) ([]string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	paths := make([]string, 1000)
	for i := range paths {
		paths[i] = filepath.Join(dir, fmt.Sprintf("%04d.yaml", i))
		if err := os.WriteFile(paths[i], fmt.Appendf(nil, template, i+1), 0o644); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
