package bikeshop

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"routerctl/internal/testenv"
)

func TestTheStory(t *testing.T) {
	testenv.DependOnProject(t)
	folder := filepath.Join(t.TempDir(), "a new folder")
	// The server shares this output, so the call returns only once it has ended too.
	output, err := exec.Command(testenv.Program(t, "sh"), "run.sh", folder).CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	chapters := strings.Split(string(output), "\n== ")

	// Each pattern must be in its chapter. The figure that it captures must lie between low and high.
	for _, outcome := range []struct {
		chapter   int
		pattern   string
		low, high float64
	}{
		{0, `are all made up`, 0, 0},
		{1, `Traffic  1,400 requests`, 0, 0},
		{2, `small is worse than large: settled`, 0, 0},
		{2, `(?m)^  small +400 .*?\) +([\d.]+)%`, 0, 2}, // the referee's bias wins it nothing
		{2, `orders disagreed on \d+ of 400 pairs \(([\d.]+)%`, 70, 90},
		{3, `([\d.]+)% less than with the dearest`, 55, 80},
		{3, `a random mix .* better`, 0, 0},
		{3, `large: '.*brakes.*warranty`, 0, 0},
		{4, `(?m)^  plan.yaml +\S+ +([\d.]+) .* no$`, 0.4, 0.46},
		{4, `(?m)^  learnt/plan.yaml +\S+ +([\d.]+) .* yes$`, 0.49, 0.51},
		{5, `(?s)needs-loader.*no problems.* 0 failed`, 0, 0},
		{6, `the change in quality is unknown`, 0, 0},
		{6, `Change in quality  (\S+) over all traffic`, -0.15, -0.08},
		{7, `the cost of a request fell`, 0, 0},
		{7, `battery +0 +(\d+)  more than noise`, 500, 620},
		{7, `--max-drift: the share of`, 0, 0},
		{8, `Change in quality  \S+ → \S+  (\S+) \(95%`, 0.14, 0.22},
	} {
		chapter := chapters[outcome.chapter]
		found := regexp.MustCompile(outcome.pattern).FindStringSubmatch(chapter)
		if found == nil {
			t.Errorf("no %s in\n%s", outcome.pattern, chapter)
			continue
		}
		for _, text := range found[1:] {
			figure, err := strconv.ParseFloat(text, 64)
			if err != nil || figure < outcome.low || figure > outcome.high {
				t.Errorf("%q: want %v to %v", found[0], outcome.low, outcome.high)
			}
		}
	}
}
