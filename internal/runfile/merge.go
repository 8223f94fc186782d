package runfile

import (
	"fmt"
	"strconv"
	"strings"
)

// Merge returns the run line of the single run that the shards are parts of.
func (f *Files) Merge() (Run, error) {
	first := f.shards[0]
	whole := Run{
		Type:          "run",
		FormatVersion: FormatVersion,
		Setup:         first.run.Setup,
		Shard:         1,
		Shards:        1,
		Partial:       first.run.Partial,
	}
	present := map[int]*shard{}
	for _, s := range f.shards {
		run := &s.run
		switch earlier := present[run.Shard]; {
		case run.PlanHash != whole.PlanHash:
			return Run{}, fmt.Errorf("%s is a run of another plan than %s", s.name, first.name)
		case run.SettingsHash != whole.SettingsHash || run.Flink != whole.Flink || run.JDK != whole.JDK:
			return Run{}, fmt.Errorf("%s was run on other input or with other settings than %s", s.name, first.name)
		case run.Shards != first.run.Shards || run.Shard < 1 || run.Shard > run.Shards:
			return Run{}, fmt.Errorf("%s is shard %d/%d, but %s is one of %d",
				s.name, run.Shard, run.Shards, first.name, first.run.Shards)
		case earlier != nil:
			return Run{}, fmt.Errorf("shard %d/%d is repeated: in %s and in %s",
				run.Shard, run.Shards, earlier.name, s.name)
		case run.Partial && run.Shards > 1:
			return Run{}, fmt.Errorf("%s: shard %d/%d was interrupted; run it again", s.name, run.Shard, run.Shards)
		}
		present[run.Shard] = s
		whole.Add(&run.Tally)
	}
	const listed = 20
	var missing []string
	for number := 1; number <= first.run.Shards && len(missing) < listed; number++ {
		if present[number] == nil {
			missing = append(missing, strconv.Itoa(number)+"/"+strconv.Itoa(first.run.Shards))
		}
	}
	if missing != nil {
		return Run{}, fmt.Errorf("missing shard %s", strings.Join(missing, ", "))
	}
	return whole, nil
}
