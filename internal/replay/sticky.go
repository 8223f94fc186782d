package replay

import (
	"context"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// watchedConversations bounds the memory for counting switches. A conversation
// that stays silent while this many others speak is taken for a new one.
const watchedConversations = 100_000

// sticky is the cache that Flink's design proposed and never shipped.
type sticky struct {
	cache  *simplelru.LRU[conversation, simulate.Stored]
	latest *simplelru.LRU[conversation, selections]
}

// conversation is a session that a log names, or else one record: ids repeat from file to file.
type conversation struct {
	session string
	record  runfile.Place
}

type selections struct{ with, without string }

func newSticky(size int) *sticky {
	// These fail only for a size below 1.
	cache, _ := simplelru.NewLRU[conversation, simulate.Stored](size, nil)
	latest, _ := simplelru.NewLRU[conversation, selections](max(size, watchedConversations), nil)
	return &sticky{cache, latest}
}

func (s *sticky) route(ctx context.Context, sim *simulate.Simulator, twin *Side, request *simulate.Request, place runfile.Place) (result simulate.Result, use *runfile.StickyUse, err error) {
	key := conversation{record: place}
	if request.Conversation != "" && request.Conversation != request.ID {
		key = conversation{session: strings.Clone(request.Conversation)}
	}
	stored, hit := s.cache.Get(key)
	use = &runfile.StickyUse{Hit: hit}
	if hit {
		result, err = sim.Restore(ctx, *request, stored)
	} else if result, err = sim.Route(ctx, *request); result.SelectedModel != "" && result.InitialSource != simulate.FromDefault {
		s.cache.Add(key, simulate.Stored{Decision: simulate.Decision{Model: result.SelectedModel, Reason: result.Reason, Score: result.Score}})
	}
	uncached := result
	if err == nil && (hit || twin != nil) {
		if twin != nil {
			sim = twin.Simulator
		}
		if uncached, err = sim.Select(ctx, *request); hit {
			use.CallsSaved = uncached.DecisionSteps
		}
		for _, step := range uncached.Steps {
			if step.Origin == simulate.Live {
				use.LiveCalls++
			}
		}
	}
	now := selections{result.SelectedModel, uncached.SelectedModel}
	before, _ := s.latest.Get(key)
	s.latest.Add(key, now)
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	use.Without, use.Switched, use.SwitchedWithout = runfile.Optional(now.without), differ(before.with, now.with), differ(before.without, now.without)
	return result, use, err
}
