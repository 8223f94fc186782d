package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"routerctl/simulate"
)

const (
	defaultVoters = 10
	// A neighbour's vote falls by a factor of e with each voteScale of
	// similarity, so that one close example outweighs many vague ones.
	voteScale = 0.05
	noText    = "the request has no user text"
)

type similarityArgs struct {
	neighborArgs
	Examples   map[string][]string `json:"examples"`
	LabelField string              `json:"label_field"`
	Labels     map[string]string   `json:"labels"`
	Threshold  float64             `json:"threshold"`
}

// similarity selects the candidate whose examples are most like the last user message.
type similarity struct {
	*index
	names []string
	// owners and places say, for each example, whose it is and where it is written.
	owners    []int
	places    []string
	voters    int
	threshold float64
}

func (o Options) newSimilarity(given arguments) (simulate.Executor, error) {
	args := similarityArgs{LabelField: "label"}
	if err := given.decode(&args); err != nil {
		return nil, err
	}
	examples, err := o.newIndex(args.neighborArgs)
	if err := cmp.Or(err, o.checkCandidates("examples", maps.Keys(args.Examples)), o.checkCandidates("labels", maps.Values(args.Labels))); err != nil {
		return nil, err
	}
	if math.Abs(args.Threshold) > 1 {
		return nil, errors.New("the argument threshold is a cosine similarity, from -1 to 1")
	}
	e := &similarity{
		index: examples, names: o.Router.CandidateNames(), threshold: args.Threshold,
		voters: int(min(cmp.Or(args.Neighbors, defaultVoters), maxExamples)),
	}
	if args.ExamplesFile != "" {
		err = o.eachExample(args.neighborArgs, []string{args.LabelField}, func(r row) error {
			owner := e.ownerOf(strings.TrimSpace(r.fields[0]), args.Labels)
			if owner < 0 {
				return fmt.Errorf("its %q is none of %s: correct it, or map it to one under labels", args.LabelField, strings.Join(e.names, ", "))
			}
			return e.addExample(r.text(), owner, r.place)
		})
	}
	for owner, candidate := range o.Router.Candidates {
		for i, text := range args.Examples[candidate.Name] {
			err = cmp.Or(err, e.addExample(text, owner, fmt.Sprintf("examples.%s[%d]", candidate.Name, i)))
		}
		if !slices.Contains(e.owners, owner) {
			err = cmp.Or(err, e.addExample(candidate.Description, owner, "candidate_descriptions."+candidate.Name))
		}
	}
	if err == nil && len(e.texts) == 0 {
		err = errors.New("it has nothing to compare with: give it examples or an examples_file, or describe the candidates")
	}
	return e, err
}

func (e *similarity) ownerOf(label string, labels map[string]string) int {
	name := cmp.Or(labels[label], label)
	if owner := slices.Index(e.names, name); owner >= 0 {
		return owner
	}
	return slices.IndexFunc(e.names, func(candidate string) bool { return strings.EqualFold(candidate, name) })
}

func (e *similarity) addExample(text string, owner int, place string) error {
	if strings.TrimSpace(text) == "" {
		return nil
	}
	e.owners, e.places = append(e.owners, owner), append(e.places, place)
	return e.add(text)
}

func (e *similarity) Route(ctx context.Context, routing *simulate.RoutingContext) (simulate.Decision, error) {
	text := routing.LastUserText()
	if strings.TrimSpace(text) == "" {
		return simulate.Decision{Abstain: true, Reason: noText}, nil
	}
	neighbors, err := e.nearest(ctx, text, e.voters, false)
	if err != nil {
		return simulate.Decision{}, err
	}
	votes := make([]float64, len(e.names))
	for _, n := range neighbors {
		votes[e.owners[n.example]] += math.Exp((n.similarity - neighbors[0].similarity) / voteScale)
	}
	winner := slices.Index(votes, slices.Max(votes))
	closest := neighbors[slices.IndexFunc(neighbors, func(n neighbor) bool { return e.owners[n.example] == winner })]
	decision := simulate.Decision{
		Score:    rounded(closest.similarity),
		Metadata: map[string]any{"nearest_candidate": e.names[winner], "nearest_example": e.places[closest.example]},
	}
	if *decision.Score < e.threshold {
		decision.Abstain, decision.Reason = true, fmt.Sprintf("similarity is below the threshold %v", e.threshold)
	} else {
		decision.Model, decision.Reason = e.names[winner], "most like the examples of "+e.names[winner]
	}
	return decision, nil
}
