package transcript_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"routerctl/simulate/transcript"
)

// BenchmarkRead reads the OpenAI chat JSON Lines named by ROUTERCTL_BENCH_TRANSCRIPT,
// or a generated file, beside a library tokenizer that only finds the last user message.
func BenchmarkRead(b *testing.B) {
	path := os.Getenv("ROUTERCTL_BENCH_TRANSCRIPT")
	if path == "" {
		text := strings.Repeat(`Why is the \"orders\" query slow once the table has a million rows?\n`, 5)
		line := fmt.Sprintf(`{"messages":[{"role":"user","content":"%s"},{"role":"assistant","content":"%[1]s"},{"role":"user","content":"%[1]s"}]}`+"\n", text)
		path = filepath.Join(b.TempDir(), "chat.jsonl")
		must(b, os.WriteFile(path, bytes.Repeat([]byte(line), 20_000), 0o600))
	}
	info, err := os.Stat(path)
	must(b, err)
	last := transcript.Options{LastTurn: true, UserTextOnly: true}
	for _, tc := range []struct {
		name string
		read func(*testing.B)
	}{
		{"jsontext", func(b *testing.B) { readWithLibrary(b, path) }},
		{"last-user-text", func(b *testing.B) { readBatches(b, path, last, true) }},
		{"last-user-text-kept", func(b *testing.B) { readBatches(b, path, last, false) }},
		{"everything", func(b *testing.B) { readBatches(b, path, transcript.Options{}, true) }},
		{"everything-kept", func(b *testing.B) { readBatches(b, path, transcript.Options{}, false) }},
	} {
		b.Run(tc.name, func(b *testing.B) {
			b.SetBytes(info.Size())
			b.ReportAllocs()
			for b.Loop() {
				tc.read(b)
			}
		})
	}
}

func readBatches(b *testing.B, path string, options transcript.Options, release bool) {
	reader, err := transcript.Open([]string{path}, options)
	must(b, err)
	for {
		batch, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must(b, err)
		if records := batch.Records(); len(records) > 0 && records[0].Err != nil {
			b.Fatal(records[0].Err)
		}
		if release {
			batch.Release()
		}
	}
}

func readWithLibrary(b *testing.B, path string) {
	file, err := os.Open(path)
	must(b, err)
	defer file.Close()
	decoder := jsontext.NewDecoder(file, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	var last, text []byte
	user, content := false, false
	for {
		if decoder.PeekKind() == '"' {
			var raw jsontext.Value
			if raw, err = decoder.ReadValue(); content && user {
				last = append(last[:0], raw...)
			}
			user, content = string(raw) == `"user"` || user && !content, string(raw) == `"content"`
		} else if _, err = decoder.ReadToken(); err == nil && decoder.StackDepth() == 0 {
			text, _ = jsontext.AppendUnquote(text[:0], last)
		}
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
