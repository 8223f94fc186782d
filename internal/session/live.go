package session

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/journal"
	"routerctl/internal/live"
	"routerctl/plan"
)

// AllModels among LiveOptions.Models stands for every model.
const AllModels = "..."

// LiveOptions says which real models may be called, and within which limits.
type LiveOptions struct {
	// Models is nil unless calls are allowed.
	Models []string
	// Hosts are as typed: HOST[=VARIABLE].
	Hosts   []string
	Journal string
	// Rate is in requests a second, if it is not 0.
	Rate     float64
	MaxCalls *int
	MaxCost  *float64
}

// calling reports whether real calls may be made.
func (s *Session) calling() bool { return s.options.Live.Models != nil }

// usesRealModels reports whether calls are answered by real models, now or from the journal.
func (s *Session) usesRealModels() bool { return s.calling() || s.options.Live.Journal != "" }

// liveNames lists the only models that may be called. It is empty if all or none may.
func (s *Session) liveNames() (names []string) {
	if slices.Contains(s.options.Live.Models, AllModels) {
		return nil
	}
	for _, name := range s.options.Live.Models {
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// openLive prepares for real calls. It opens no socket.
func (s *Session) openLive() error {
	given := s.options.Live
	if s.calling() && len(given.Models) == 0 {
		return errors.New("--live= names no model: name some, or write --live for all")
	}
	options := live.Options{
		Live:      s.calling(),
		Only:      s.liveNames(),
		Endpoints: s.conf.Endpoints,
		Prices:    s.Prices,
		Jobs:      s.options.Jobs,
		Rate:      given.Rate,
		MaxCalls:  given.MaxCalls,
		MaxCost:   given.MaxCost,
		Notice:    func(text string) { s.listener.Notice(text) },
	}
	for _, host := range given.Hosts {
		grant, err := live.ParseGrant(host)
		if err != nil {
			return err
		}
		options.Grants = append(options.Grants, grant)
	}
	if given.Journal != "" {
		if err := s.openJournal(given.Journal); err != nil {
			return err
		}
	}
	options.Journal = s.journal
	s.live = live.New(options)
	return nil
}

func (s *Session) openJournal(path string) (err error) {
	open := journal.Read
	if s.calling() {
		open = journal.Open
	}
	s.journal, err = open(path)
	if errors.Is(err, fs.ErrNotExist) && !s.calling() {
		return fmt.Errorf("%s: no such journal; a run with --live makes one", path)
	} else if err != nil {
		return err
	}
	if damaged := s.journal.Damaged(); len(damaged) > 0 {
		s.notice("%s:%d: not a journal entry; such lines are passed over (%d in all)", path, damaged[0], len(damaged))
	}
	return nil
}

// checkLiveNames refuses a name in --live that is no model of these jobs or of routerctl.yaml's endpoints.
func (s *Session) checkLiveNames(jobs []*plan.Job) error {
	if len(jobs) == 0 {
		return nil
	}
	known := slices.AppendSeq(s.calledModels(jobs), maps.Keys(s.conf.Endpoints))
	for _, job := range jobs {
		known = append(known, embeddingModels(job)...)
	}
	for _, name := range s.liveNames() {
		if err := checkCalled(name, known); err != nil {
			return fmt.Errorf("--live=%w", err)
		}
	}
	return nil
}

func embeddingModels(job *plan.Job) (names []string) {
	for _, router := range job.Routers() {
		if name := router.Strategy.Args.Get("embedding_model").Str(); name != "" {
			names = append(names, name)
		}
	}
	for _, agent := range job.Agents {
		for _, resource := range agent.Resources {
			if resource.Type == "embedding_model" {
				names = append(names, resource.Name)
			}
		}
	}
	return names
}
