package replay

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// watchedConversations bounds the memory for counting switches. A conversation
// that stays silent while this many others speak is taken for a new one.
const watchedConversations = 100_000

// Sticky is the per-conversation cache of decisions that Flink's design proposed and never shipped.
type Sticky struct {
	Size int
	// Uncached, if set, is the router once more, to show what it does without the cache.
	// An executor that keeps state needs it.
	Uncached *simulate.Simulator
}

type stickyCache struct {
	uncached *simulate.Simulator
	cache    *simplelru.LRU[conversation, simulate.Stored]
	latest   *simplelru.LRU[conversation, selections]
}

// conversation is a session that a log names, or else one record: ids repeat from file to file.
type conversation struct {
	session string
	record  runfile.Place
}

type selections struct{ with, without string }

func newStickyCache(sticky *Sticky) *stickyCache {
	// These fail only for a size below 1.
	cache, _ := simplelru.NewLRU[conversation, simulate.Stored](sticky.Size, nil)
	latest, _ := simplelru.NewLRU[conversation, selections](max(sticky.Size, watchedConversations), nil)
	return &stickyCache{sticky.Uncached, cache, latest}
}

func (s *stickyCache) route(
	ctx context.Context, sim *simulate.Simulator, request *simulate.Request, place runfile.Place,
) (simulate.Result, *runfile.StickyUse, error) {
	key := conversation{record: place}
	if request.Conversation != "" && request.Conversation != request.ID {
		key = conversation{session: strings.Clone(request.Conversation)}
	}
	result, hit, err := s.routeCached(ctx, sim, request, key)
	use := &runfile.StickyUse{Hit: hit}
	uncached := result
	if err == nil && (hit || s.uncached != nil) {
		uncached, err = cmp.Or(s.uncached, sim).Select(ctx, *request)
		if hit {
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
	use.Without = runfile.Optional(now.without)
	use.Switched = differ(before.with, now.with)
	use.SwitchedWithout = differ(before.without, now.without)
	return result, use, err
}

// routeCached routes by the conversation's stored decision, or else stores the one that is made.
func (s *stickyCache) routeCached(
	ctx context.Context, sim *simulate.Simulator, request *simulate.Request, key conversation,
) (result simulate.Result, hit bool, err error) {
	if stored, found := s.cache.Get(key); found {
		result, err = sim.Restore(ctx, *request, stored)
		return result, true, err
	}
	result, err = sim.Route(ctx, *request)
	if result.SelectedModel != "" && result.InitialSource != simulate.FromDefault {
		decision := simulate.Decision{Model: result.SelectedModel, Reason: result.Reason, Score: result.Score}
		s.cache.Add(key, simulate.Stored{Decision: decision})
	}
	return result, false, err
}
