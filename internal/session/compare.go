package session

import (
	"context"
	"fmt"

	"routerctl/internal/replay"
	"routerctl/internal/summary"
	"routerctl/plan"
)

// Compare replays transcripts once through a router of each job. The names stand for the jobs in the result.
func (s *Session) Compare(ctx context.Context, names []string, jobs []*plan.Job, options replay.Options) (*summary.Ranking, error) {
	run := Run{Options: options}
	for i, job := range jobs {
		target, err := s.Target(job, "")
		if err != nil {
			return nil, fmt.Errorf("%s: %w", names[i], err)
		}
		run.Targets = append(run.Targets, target)
	}
	summaries, err := s.Replay(ctx, run)
	if err != nil {
		return nil, err
	}
	return summary.Rank(names, summaries), nil
}
