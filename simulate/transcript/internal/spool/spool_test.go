package spool

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSpoolActsAsASlice(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	s := Spool{Memory: 2 * pageSize}
	random := rand.New(rand.NewPCG(1, 2))
	var want []byte
	for i := range 60 {
		more := bytes.Repeat([]byte{byte(i)}, 1+random.IntN(5000))
		s.Append(more)
		want = append(want, more...)

		at := max(0, len(want)-1-random.IntN(20000))
		patch := bytes.Repeat([]byte{^byte(i)}, random.IntN(len(want)-at))
		s.Write(patch, int64(at))
		copy(want[at:], patch)

		got := make([]byte, len(want)-at/2)
		if s.Read(got, int64(at/2)); !bytes.Equal(got, want[at/2:]) || s.Err() != nil {
			t.Fatalf("step %d reads other bytes: %v", i, s.Err())
		}
	}
	s.Close()
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("%v is left behind", left)
	}
}

func TestSpoolWithNowhereToWrite(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "absent"))
	s := Spool{Memory: pageSize}
	if s.Append(make([]byte, pageSize)); s.Err() != nil {
		t.Fatalf("what fits in memory needs no file: %v", s.Err())
	}
	s.Append([]byte("c"))
	s.Read(make([]byte, 3), 0)
	if err := s.Err(); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("got %v", err)
	}
}
