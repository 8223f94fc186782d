package replay

import (
	"fmt"
	"io"
	"maps"
	"time"

	"routerctl/internal/runfile"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// StoredRun holds the decisions of a run file, as a savepoint holds those of requests in flight.
type StoredRun struct {
	// strategy is the one that made the decisions.
	strategy  plan.StrategyType
	decisions []storedDecision
	byKey     map[storedKey]int
}

type storedDecision struct {
	simulate.Stored
	baseline runfile.Baseline
	record   transcript.Record
}

// storedKey finds a decision by id and turn. Ids may repeat, so the record's place is tried first.
type storedKey struct {
	id    string
	turn  runfile.Turn
	place runfile.Place
}

// LoadStoredRun reads a run file, or the shards of one in a single file.
func LoadStoredRun(path string, stdin io.Reader) (*StoredRun, error) {
	files, err := runfile.Open([]string{path}, stdin)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	stored := &StoredRun{strategy: files.Strategy(), byKey: map[storedKey]int{}}
	return stored, files.Each(func(d *runfile.Decision) error {
		// Flink stores no decision for a strategy that failed.
		if d.SelectedModel != "" {
			stored.add(d)
		}
		return nil
	})
}

// Caveats warns of a change that makes Flink discard what it stored: it matches
// records by position and id, and judges and decision models store theirs first.
func (s *StoredRun) Caveats(router *plan.Router) []string {
	asks := func(strategy plan.StrategyType) bool {
		return strategy == plan.LLMJudge || strategy == plan.DecisionRouting
	}
	if now := router.Strategy.Type; now != s.strategy && (asks(now) || asks(s.strategy)) {
		return []string{fmt.Sprintf("The stored decisions stand here, but they were made by %s and the plan has %s. "+
			"Flink's stored steps would no longer line up, and it would route these requests afresh.",
			s.strategy, now)}
	}
	return nil
}

func (s *StoredRun) add(d *runfile.Decision) {
	for _, key := range []storedKey{{d.ID, d.Turn, d.Place}, {d.ID, d.Turn, runfile.Place{}}} {
		if _, taken := s.byKey[key]; !taken {
			s.byKey[key] = len(s.decisions)
		}
	}
	loss := &simulate.Loss{Newest: "a run file holds no messages: name its transcripts too"}
	request := simulate.Request{ID: d.ID, Turn: int(d.Turn), Lost: loss}
	request.Messages = []simulate.Message{simulate.NewMessage(simulate.User, d.Text)}
	s.decisions = append(s.decisions, storedDecision{
		Stored: storedOf(d),
		baseline: runfile.Baseline{
			Kind: runfile.RecordedBaseline, SelectedModel: d.SelectedModel, FinalModel: d.FinalModel, Status: d.Status,
			InitialSource: string(d.InitialSource), Reason: string(d.Reason),
			Cost: runfile.TotalCost(d.Calls), ToolRoundCost: runfile.ToolRoundCost(d.Calls).Amount,
		},
		record: transcript.Record{
			File:     d.File,
			Line:     d.Line,
			Input:    d.Input,
			Ordinal:  d.Ordinal,
			Requests: []simulate.Request{request},
		},
	})
}

// storedOf returns the decision as Flink stores it: before an abstention became the default,
// or a non-candidate an abstention.
func storedOf(d *runfile.Decision) simulate.Stored {
	stored := simulate.Stored{
		Decision:     simulate.Decision{Reason: string(d.Reason), Score: d.Score, Metadata: d.Metadata},
		DecisionTime: time.Duration(d.DecisionMS*float64(time.Millisecond) + 0.5),
	}
	rejected, _ := d.Metadata["rejected_model"].(string)
	switch decision := &stored.Decision; {
	case d.InitialSource != runfile.Optional(simulate.FromDefault):
		decision.Model, stored.Source = string(d.SelectedModel), simulate.Source(d.InitialSource)
	case rejected != "":
		decision.Model, decision.Metadata = rejected, maps.Clone(d.Metadata)
		decision.Reason, _ = d.Metadata["rejected_reason"].(string)
		delete(decision.Metadata, "rejected_model")
		delete(decision.Metadata, "rejected_reason")
	default:
		decision.Abstain = true
	}
	for _, call := range d.Calls {
		if call.Purpose != simulate.ForSignal || call.Error != "" {
			continue
		}
		answer := simulate.Answer{Type: simulate.Refusal}
		if call.Probability != nil {
			answer = simulate.Answer{Type: simulate.Predicate, Probability: *call.Probability}
		}
		if stored.Signals == nil {
			stored.Signals = map[string][]simulate.Answer{}
		}
		stored.Signals[call.DurableID] = append(stored.Signals[call.DurableID], answer)
	}
	return stored
}

// find returns the stored decision for a request, or nil. A nil StoredRun has none.
func (s *StoredRun) find(d *runfile.Decision) *storedDecision {
	if s == nil {
		return nil
	}
	for _, key := range []storedKey{{d.ID, d.Turn, d.Place}, {d.ID, d.Turn, runfile.Place{}}} {
		if i, ok := s.byKey[key]; ok {
			return &s.decisions[i]
		}
	}
	return nil
}

// records returns a record for each stored decision in the shard that reading selects.
func (s *StoredRun) records(reading transcript.Options) (records []transcript.Record) {
	var previous runfile.Place
	for _, decision := range s.decisions {
		record := decision.record
		place := placeOf(&record)
		record.OpensConversation, previous = place != previous, place
		if reading.Shards < 2 || record.Ordinal%reading.Shards == reading.Shard%reading.Shards {
			records = append(records, record)
		}
	}
	return records
}
