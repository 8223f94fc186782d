package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// benchMemory pipes the corpus in once and ten times, as lines and as one array.
func benchMemory(routerctl, dir string) error {
	router, chats, err := inputs(dir)
	if err != nil {
		return err
	}
	for _, layout := range []struct{ name, open, between, end string }{{"JSONL", "", "\n", "\n"}, {"one array", "[", ",", "]"}} {
		fmt.Printf("%-12s", layout.name)
		for _, copies := range []int{1, 10} {
			pipe, feed := io.Pipe()
			go func() { feed.CloseWithError(writeCopies(feed, chats, copies, layout.open, layout.between, layout.end)) }()
			output, mebibytes, err := peakMemory(dir, pipe, routerctl, "simulate", router, "-", "--format", "json", "--strict")
			if err != nil {
				return err
			}
			var got summary
			if err := json.Unmarshal(output, &got); err != nil {
				return err
			}
			fmt.Printf("  %4d MB, %7d requests: %3d MiB", copies*corpusBytes/1_000_000, got.Requests, mebibytes)
		}
		fmt.Println()
	}
	return nil
}

// peakMemory runs a program under GNU time.
func peakMemory(dir string, stdin io.Reader, program ...string) (output []byte, mebibytes int, err error) {
	report := filepath.Join(dir, "peak")
	command := exec.Command("time", append([]string{"-f", "%M", "-o", report}, program...)...)
	command.Stdin = stdin
	run, err := measure(command)
	if err != nil {
		return nil, 0, err
	}
	peak, readErr := os.ReadFile(report)
	kibibytes, parseErr := strconv.Atoi(strings.TrimSpace(string(peak)))
	return run.output, kibibytes >> 10, errors.Join(readErr, parseErr)
}

func writeCopies(w io.Writer, chats string, copies int, open, between, end string) error {
	file, err := os.Open(chats)
	if err != nil {
		return err
	}
	defer file.Close()
	out, separator := bufio.NewWriterSize(w, 1<<20), open
	for range copies {
		lines := bufio.NewScanner(io.NewSectionReader(file, 0, 2*corpusBytes))
		for lines.Scan() {
			_, _ = out.WriteString(separator)
			_, _ = out.Write(lines.Bytes())
			separator = between
		}
		if err := lines.Err(); err != nil {
			return err
		}
	}
	_, _ = out.WriteString(end)
	return out.Flush()
}
