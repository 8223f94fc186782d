package grade

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"routerctl/internal/replay"
	"routerctl/internal/runfile"
	"routerctl/internal/summary"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

const shownFaults = 5

// Traffic is what the transcripts hold.
type Traffic struct {
	Requests int
	// Unrouted counts the requests for which an old or new plan's choice is not known.
	Unrouted int
	// Moved counts those that reach another model than under the old plan.
	Moved int
	// Cut counts those that could not be drawn because their recording lacks a part.
	Cut int
	// Gradable counts those from which the sample is drawn.
	Gradable int
	// LeftOut says why requests could not be drawn, and Skipped why records gave none.
	LeftOut, Skipped []summary.Cause
	// Unreadable counts records, and Faults has the first few.
	Unreadable int
	Faults     []runfile.Fault
}

// Sample is the requests to grade.
type Sample struct {
	Traffic
	items []*item
	// recordedBy counts the recorded answers of each model, in all the traffic.
	recordedBy []int
}

// Size returns how many requests were drawn.
func (s *Sample) Size() int { return len(s.items) }

// sighting is a request as it is read. It lives as long as its batch.
type sighting struct {
	record  *transcript.Record
	request *simulate.Request
	// from and to are what the old and the new plan select, unless why is set.
	from, to int
	why      *simulate.Unknown
}

// drawing is one pass over the transcripts.
type drawing struct {
	*Grading
	Sample
	sampler *sampler
	wanted  replay.Addressees
	// hasExpected says that some request has an expected answer.
	hasExpected bool
}

// Draw reads the transcripts once, and keeps only the sample. Against an old
// plan it runs both strategies on every request, and calls no candidate.
func (g *Grading) Draw(ctx context.Context) (*Sample, error) {
	reading := g.options.Reading
	if g.options.Expected != "" {
		reading.Fields = []string{g.options.Expected}
	}
	addressees := g.addressees()
	addressees.Watch(&reading)
	reader, err := transcript.Open(g.options.Paths, reading)
	if err != nil {
		return nil, err
	}
	defer reader.Close()

	d := &drawing{Grading: g, sampler: newSampler(g.options.Sample), wanted: addressees}
	d.recordedBy = make([]int, len(g.lineup.models))
	for {
		batch, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return d.finish()
		} else if err != nil {
			return nil, err
		}
		if err := d.take(ctx, batch.Records()); err != nil {
			return nil, err
		}
		if !g.runsUsersCode() {
			batch.Release()
		}
		read, total := reader.Progress()
		g.progress(replay.Progress{Requests: d.Requests, Read: read, Total: total})
	}
}

// runsUsersCode reports whether an executor runs, which may hold on to a request's text.
func (g *Grading) runsUsersCode() bool {
	isCustom := func(side *replay.Side) bool { return side.Router.Strategy.Type == plan.Custom }
	return g.setup.Old != nil && (isCustom(g.setup.Old) || isCustom(g.setup.New))
}

func (d *drawing) take(ctx context.Context, records []transcript.Record) error {
	var seen []sighting
	for i := range records {
		seen = d.appendSightings(seen, &records[i])
	}
	d.Requests += len(seen)
	if d.setup.Old != nil {
		route := func(i int) error { return d.route(ctx, &seen[i]) }
		if err := inParallel(ctx, len(seen), d.setup.RoutingJobs, route); err != nil {
			return err
		}
	}
	seen = slices.DeleteFunc(seen, func(s sighting) bool { return !d.admits(s) })
	inRecord := map[*transcript.Record]int{}
	for _, s := range seen {
		inRecord[s.record]++
	}
	var clone cloner
	for _, s := range seen {
		d.offer(s, inRecord[s.record], &clone)
	}
	return ctx.Err()
}

func (d *drawing) appendSightings(seen []sighting, record *transcript.Record) []sighting {
	switch {
	case record.Err != nil:
		d.Unreadable++
		if len(d.Faults) < shownFaults {
			fault := runfile.Fault{File: record.File, Line: record.Line, Message: strings.Clone(record.Err.Error())}
			d.Faults = append(d.Faults, fault)
		}
	case record.Skipped != "":
		countCause(&d.Skipped, &simulate.Unknown{Cause: record.Skipped})
	}
	for i := range record.Requests {
		request := &record.Requests[i]
		if d.wanted.Include(request.Target) || d.wanted.Inherit(record, request.Target) {
			seen = append(seen, sighting{record: record, request: request})
		} else {
			countCause(&d.Skipped, &simulate.Unknown{
				Cause: "sent to another router or model", Remedy: "--all-requests takes these too",
			})
		}
	}
	return seen
}

func (g *Grading) addressees() replay.Addressees {
	routers := []*plan.Router{g.setup.New.Router}
	if g.setup.Old != nil {
		routers = append(routers, g.setup.Old.Router)
	}
	return replay.Addressees{Routers: routers, All: g.options.AllRequests}
}

func (g *Grading) route(ctx context.Context, s *sighting) error {
	request := *s.request
	request.Target = ""
	var selected [2]string
	for i, side := range []*replay.Side{g.setup.Old, g.setup.New} {
		result, err := side.Simulator.Select(ctx, request)
		if err != nil {
			return err
		}
		if result.Status != simulate.StatusOK {
			s.why = &simulate.Unknown{Cause: result.StatusReason, Remedy: result.Remedy}
			return nil
		}
		selected[i] = result.SelectedModel
	}
	s.from, s.to = g.lineup.before[selected[0]], g.lineup.now[selected[1]]
	return nil
}

// admits counts a request, and reports whether it may be drawn.
func (d *drawing) admits(s sighting) bool {
	if author := d.author(s.request); author != nobody {
		d.recordedBy[author]++
	}
	d.hasExpected = d.hasExpected || s.expected() != ""
	if s.why != nil {
		d.Unrouted++
		countCause(&d.LeftOut, s.why)
		return false
	}
	if d.setup.Old != nil {
		if s.from == s.to {
			return false
		}
		d.Moved++
	}
	why := d.whyUngradable(s)
	if why != nil {
		countCause(&d.LeftOut, why)
	}
	return why == nil
}

func (d *drawing) whyUngradable(s sighting) *simulate.Unknown {
	if lacks := lacking(s.request); lacks != "" {
		d.Cut++
		return &simulate.Unknown{Cause: "the recording lacks part of the request", Remedy: lacks}
	}
	switch {
	case d.options.Expected == "" || s.expected() != "":
		return nil
	case !s.endsRecord():
		return &simulate.Unknown{Cause: "an earlier turn, while the expected answer is to a record's last"}
	}
	return &simulate.Unknown{Cause: fmt.Sprintf("nothing in the field %q", d.options.Expected)}
}

func lacking(request *simulate.Request) (lacks string) {
	if lost := request.Lost; lost != nil {
		lacks = cmp.Or(lost.Newest, lost.Oldest, lost.Args)
	}
	for i := range request.Messages {
		lacks = cmp.Or(lacks, request.Messages[i].Cut)
	}
	return lacks
}

func (s sighting) endsRecord() bool {
	return s.request == &s.record.Requests[len(s.record.Requests)-1]
}

func (s sighting) expected() string {
	if len(s.record.Fields) == 0 || !s.endsRecord() {
		return ""
	}
	return strings.TrimSpace(s.record.Fields[0])
}

// author returns the model whose whole answer a request's recording holds, or nobody.
func (g *Grading) author(request *simulate.Request) int {
	recorded := request.Recorded
	if !hasWholeReply(recorded) {
		return nobody
	}
	author := g.lineup.author(request)
	if author == nobody && g.options.RecordedBy != "" && recorded.FinalModel == "" {
		return g.lineup.find(g.options.RecordedBy)
	}
	return author
}

func hasWholeReply(recorded *simulate.Recording) bool {
	return recorded != nil && recorded.Reply.Role != "" && recorded.Reply.Cut == ""
}

func (d *drawing) offer(s sighting, inRecord int, clone *cloner) {
	request, record := s.request, s.record
	// An id that the reader made up holds the file's path, which may be typed otherwise next time.
	id := strings.TrimPrefix(request.ID, record.File+"#")
	turn := strconv.Itoa(request.Turn)
	hash := hashOf(strconv.FormatUint(d.options.Seed, 10), id, turn, request.LastUserMessage().Text())
	conversation := request.Conversation
	if conversation == request.ID {
		conversation = strconv.Itoa(record.Input) + ":" + strconv.Itoa(record.Ordinal)
	}
	kept := d.sampler.offer(hash, hashOf(conversation), inRecord)
	if kept == nil {
		return
	}
	kept.request = clone.request(request)
	kept.conversation = strings.Clone(conversation)
	kept.expected = strings.Clone(s.expected())
	kept.author = d.author(request)
	kept.from, kept.to = s.from, s.to
	kept.id = kept.request.ID
	if len(record.Requests) > 1 {
		kept.id += "/" + turn
	}
}

func hashOf(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

func (d *drawing) finish() (*Sample, error) {
	d.items, d.Gradable = d.sampler.finish(), d.sampler.offered
	switch {
	case d.Requests > 0 && d.options.Expected != "" && !d.hasExpected:
		return nil, fmt.Errorf("--expected %s: that field is empty in every request", d.options.Expected)
	case d.Requests > 0:
		return &d.Sample, nil
	case len(d.Faults) > 0:
		first := d.Faults[0]
		return nil, fmt.Errorf("no request was read: %s:%d: %s", first.File, first.Line, first.Message)
	case len(d.Skipped) > 0:
		first := d.Skipped[0]
		cause := strings.TrimSuffix(first.Cause+"; "+first.Remedy, "; ")
		return nil, fmt.Errorf("no request was read: %d skipped (%s)", first.Requests, cause)
	}
	return nil, errors.New("no request was read: the transcripts hold no record with a user's message")
}

// countCause adds a request to its cause. Past a few kinds, the last takes the rest.
func countCause(causes *[]summary.Cause, why *simulate.Unknown) {
	const mostKinds = 50
	i := slices.IndexFunc(*causes, func(c summary.Cause) bool { return c.Cause == why.Cause })
	switch {
	case i >= 0:
	case len(*causes) == mostKinds:
		i = mostKinds - 1
		(*causes)[i].Cause, (*causes)[i].Remedy = "other causes", ""
	default:
		i = len(*causes)
		*causes = append(*causes, summary.Cause{Cause: strings.Clone(why.Cause), Remedy: strings.Clone(why.Remedy)})
	}
	(*causes)[i].Requests++
}
