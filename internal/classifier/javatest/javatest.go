// Package javatest runs Classifier.java for tests and benchmarks.
package javatest

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"routerctl/internal/testenv"
)

// Classes is a folder of compiled classes, which is also where models are found.
type Classes string

// Compile compiles the classifier and its harness for Java 11, against the stand-in for Flink's API.
func Compile(t testing.TB) Classes {
	t.Helper()
	return Classes(testenv.CompileJava(t, testenv.FlinkAPI("java"), filepath.Join(testenv.Root(), "internal", "classifier")))
}

// Add puts a file on the classpath.
func (c Classes) Add(t testing.TB, name string, content []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(string(c), name), content, 0o600); err != nil {
		t.Fatal(err)
	}
}

// Job is a classifier's strategy_args, the router's candidates, and requests to route.
func Job(args map[string]any, candidates []string, requests []any) any {
	var names []any
	for _, name := range candidates {
		names = append(names, name)
	}
	return map[string]any{"args": args, "candidates": names, "requests": requests}
}

// Request is one for a Job. Its text is a string, or UTF-16 that need not be well-formed.
func Request(text any, args map[string]any, messages int) any {
	return map[string]any{"text": text, "args": args, "messages": messages}
}

// Run returns the lines that the harness prints in a mode: route, time or characters.
func (c Classes) Run(t testing.TB, java, mode string, jobs ...any) []string {
	t.Helper()
	command := exec.Command(java, "-XX:+UseSerialGC", "-cp", string(c), "Harness", mode)
	command.Stdin = bytes.NewReader(encode(nil, jobs))
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", java, err, output)
	}
	return strings.Split(strings.TrimSpace(strings.ReplaceAll(string(output), "\r", "")), "\n")
}

func encode(out []byte, value any) []byte {
	order := binary.BigEndian
	switch value := value.(type) {
	case string:
		return encode(out, utf16.Encode([]rune(value)))
	case []uint16:
		out = order.AppendUint32(append(out, 's'), uint32(len(value)))
		for _, unit := range value {
			out = order.AppendUint16(out, unit)
		}
	case int:
		out = order.AppendUint64(append(out, 'i'), uint64(value))
	case float64:
		out = order.AppendUint64(append(out, 'f'), math.Float64bits(value))
	case bool:
		out, _ = binary.Append(append(out, 'b'), order, value)
	case []any:
		out = order.AppendUint32(append(out, 'l'), uint32(len(value)))
		for _, item := range value {
			out = encode(out, item)
		}
	case map[string]any:
		out = order.AppendUint32(append(out, 'm'), uint32(len(value)))
		for key, item := range value {
			out = encode(encode(out, key), item)
		}
	default:
		out = append(out, 'n')
	}
	return out
}
