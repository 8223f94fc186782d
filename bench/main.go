// Command bench measures routerctl beside its peers, each as a ratio in one run:
//
//	go run ./bench [validate|replay|log|inspect|scale|memory]...
//
// docs/reference/performance.md says what it needs, and has the current figures.
package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

type benchmark struct {
	name string
	run  func(routerctl, dir string) error
}

func main() {
	if err := runAll(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runAll(names []string) error {
	benchmarks := []benchmark{
		{"validate", benchValidate}, {"replay", benchReplay}, {"log", benchLog},
		{"inspect", benchInspect}, {"scale", benchScale}, {"memory", benchMemory},
	}
	for _, name := range names {
		if !slices.ContainsFunc(benchmarks, func(b benchmark) bool { return b.name == name }) {
			return fmt.Errorf("no benchmark is named %q", name)
		}
	}
	dir, err := os.MkdirTemp("", "routerctl-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	routerctl := filepath.Join(dir, "routerctl")
	build := exec.Command("go", "build", "-o", routerctl, "routerctl")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if _, err := measure(build); err != nil {
		return err
	}
	for _, b := range benchmarks {
		if len(names) == 0 || slices.Contains(names, b.name) {
			fmt.Printf("== %s\n", b.name)
			if err := b.run(routerctl, dir); err != nil {
				return fmt.Errorf("%s: %w", b.name, err)
			}
		}
	}
	return nil
}

// measurement is one run of a program.
type measurement struct {
	cpu, wall time.Duration
	output    []byte
}

func measure(command *exec.Cmd) (measurement, error) {
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return measurement{}, fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	return measurement{command.ProcessState.UserTime() + command.ProcessState.SystemTime(), time.Since(start), stdout.Bytes()}, nil
}

// cpuTime runs a program once, and returns its user and system time and its output.
func cpuTime(name string, args ...string) (time.Duration, []byte, error) {
	m, err := measure(exec.Command(name, args...))
	return m.cpu, m.output, err
}

// best runs the commands in turn nine times, so that all meet the same load. It returns the
// least times of each, since other work on the machine only ever adds to them.
func best(commands ...[]string) ([]measurement, error) { return bestOf(9, commands...) }

func bestOf(rounds int, commands ...[]string) ([]measurement, error) {
	least := make([]measurement, len(commands))
	for round := range rounds {
		for i, command := range commands {
			m, err := measure(exec.Command(command[0], command[1:]...))
			if err != nil {
				return nil, err
			}
			if round > 0 {
				m.cpu, m.wall = min(least[i].cpu, m.cpu), min(least[i].wall, m.wall)
			}
			least[i] = m
		}
	}
	return least, nil
}
