package session

import (
	"context"
	"errors"
	"slices"

	"routerctl/internal/check"
	"routerctl/internal/diff"
	"routerctl/internal/replay"
	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/simulate/transcript"
)

// Review says how to compare plans under the session's options.
func (s *Session) Review(ofRepository bool) diff.Review {
	return diff.Review{
		Router:       s.options.Router,
		OfRepository: ofRepository,
		Check:        s.checkChange,
		Options: diff.Options{
			Profile:  check.Profiles(s.conf, &plan.Job{}, s.settings)[0],
			JDK:      s.conf.JDK,
			Settings: s.settings,
		},
	}
}

// ReplayChanges routes transcripts through both sides of each router that both
// can run, and fills in its Traffic. It returns the first, or nil if there is none.
func (s *Session) ReplayChanges(ctx context.Context, report *diff.Report, options replay.Options) (first *summary.Summary, err error) {
	for _, p := range report.Plans {
		options.Scoring.Others = slices.Concat(options.Scoring.Others, p.Versions.Old.Job.Routers(), p.Versions.New.Job.Routers())
	}
	for _, p := range report.Plans {
		for _, router := range p.Routers {
			if !router.Runs {
				continue
			}
			if first != nil && slices.ContainsFunc(options.Paths, IsPipe) {
				return nil, errors.New("a pipe can be replayed through only one router: name it with --router, or give a file")
			}
			// A class that the old plan had needs no registry, on either side.
			had := executorClasses(p.Versions.Old.Job)
			summaries, err := s.Replay(ctx, Run{
				Targets: []Target{{Router: router.New, Profile: p.Profile, Registered: had}},
				Against: &Target{Router: router.Old, Profile: p.OldProfile, Registered: had},
				Options: options,
			})
			if err != nil {
				return nil, err
			}
			router.Traffic = summaries[0]
			if first == nil {
				first = router.Traffic
			}
		}
	}
	if first != nil {
		return first, nil
	}
	// A path that is wrong must show now, and not first on the day that a plan changes.
	reader, err := transcript.Open(options.Paths, options.Reading)
	if err != nil {
		return nil, err
	}
	return nil, reader.Close()
}
