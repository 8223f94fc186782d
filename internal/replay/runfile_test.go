package replay

import (
	"os"
	"strings"
	"testing"

	"routerctl/internal/runfile"
	"routerctl/internal/summary"
)

// Every later release must read this file as it stands.
const versionOne = "testdata/run-v1.jsonl"

func TestAVersionOneRunFileOpens(t *testing.T) {
	sums, err := summary.OfFiles([]string{versionOne}, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if sums.Requests != 10 || sums.Selected["pro"] != 3 || sums.Changed != 2 || !sums.Cost.Total.Known || sums.Labels.Correct != 8 {
		t.Errorf("read as %+v", sums)
	}
	stored, err := LoadStoredRun(versionOne, nil)
	if err != nil {
		t.Fatal(err)
	}
	if found := stored.find(&runfile.Decision{ID: "parcel", Turn: 2}); found == nil || found.Decision.Model != "pro" {
		t.Errorf("the stored decision is %+v", found)
	}
}

func FuzzRunFiles(f *testing.F) {
	sample, err := os.ReadFile(versionOne)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(string(sample))
	f.Add(`{"type":"decision","scores":[{}],"need":1,"changed":true}` + "\n" + `{"type":"run","requests":1,"shard":1,"shards":1}`)
	f.Fuzz(func(t *testing.T, text string) {
		sums, err := summary.OfFiles([]string{"-"}, strings.NewReader(text), nil)
		if err == nil && sums.OK+sums.Failed+sums.Dropped+sums.Unknown != sums.Requests {
			t.Errorf("the statuses do not add up to %d requests", sums.Requests)
		}
	})
}
