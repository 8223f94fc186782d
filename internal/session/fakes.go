package session

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"routerctl/internal/replay"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate/fake"
)

// readScripts lays --reply and --fail over the fakes in routerctl.yaml.
func (s *Session) readScripts(jobs []*plan.Job) error {
	models := s.calledModels(jobs)
	s.scripts = overlay(s.conf.Fakes)
	// A real model takes the place of its configured fake. Only a flag scripts it.
	maps.DeleteFunc(s.scripts, func(model string, _ fake.Script) bool { return s.live.IsReal(model) })
	for _, reply := range s.options.Replies {
		if err := s.scriptReply(reply, models); err != nil {
			return fmt.Errorf("--reply %w", err)
		}
	}
	for _, failure := range s.options.Failures {
		if err := s.scriptFailure(failure, models); err != nil {
			return fmt.Errorf("--fail %w", err)
		}
	}
	return nil
}

func (s *Session) scriptReply(reply string, models []string) error {
	model, text, found := strings.Cut(reply, "=")
	if !found {
		return fmt.Errorf("%s: write MODEL=TEXT", reply)
	}
	old := s.scripts[model]
	s.scripts[model] = fake.Script{Response: fake.Response{
		Reply:        &text,
		FinishReason: old.FinishReason,
		Tokens:       old.Tokens,
		Latency:      old.Latency,
		Fail:         old.Fail,
	}}
	return checkCalled(model, models)
}

func (s *Session) scriptFailure(failure string, models []string) error {
	model, share, partly := strings.Cut(failure, "=")
	if err := checkCalled(model, models); err != nil {
		return err
	}
	script := s.scripts[model]
	script.Fail = new(fake.Failure)
	if partly {
		script.Fail.Share = new(fake.Share)
		if err := script.Fail.Share.UnmarshalText([]byte(share)); err != nil {
			return fmt.Errorf("%s: %w", model, err)
		}
	}
	s.scripts[model] = script
	return nil
}

// calledModels lists the chat and decision models that the jobs' routers can call, and the grader.
func (s *Session) calledModels(jobs []*plan.Job) (models []string) {
	if s.options.Grader != "" {
		models = append(models, s.options.Grader)
	}
	for _, job := range jobs {
		for _, router := range job.Routers() {
			models = append(models, replay.Models(router)...)
		}
	}
	return models
}

// checkCalled refuses a name that is none of models, unless there are no models to go by.
func checkCalled(model string, models []string) error {
	if len(models) == 0 || slices.Contains(models, model) {
		return nil
	}
	known := slices.Compact(slices.Sorted(slices.Values(models)))
	return fmt.Errorf("%s: no router calls such a model; %s", model, suggest.Hint(model, known))
}
