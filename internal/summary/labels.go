package summary

import (
	"maps"
	"slices"
	"strings"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

// Labels is how often the router selected the model that a label names.
type Labels struct {
	// Requests have a label and a known outcome; Unknown have only the label.
	Requests int      `json:"requests"`
	Correct  int      `json:"correct"`
	Unknown  int      `json:"unknown"`
	Accuracy *float64 `json:"accuracy"`
	// Confusion counts the selected models for each label; "" is none.
	Confusion map[string]map[string]int `json:"confusion"`
	// Strangers are the labels that name no candidate.
	Strangers []string `json:"labels_without_candidate"`
	// Wrong holds the first wrong cases.
	Wrong []Example `json:"wrong"`
	// Spread holds a few of them, from each pair of label and selected model in turn.
	Spread []Example `json:"-"`
}

const maxWrong = 50

type labelSums struct {
	Labels
	wrong spread[[2]string, Example]
}

func (s *labelSums) add(d *runfile.Decision) {
	switch {
	case d.Label == "":
		return
	case d.Status == simulate.StatusUnknown:
		s.Unknown++
		return
	}
	s.Requests++
	if d.Label == string(d.SelectedModel) {
		s.Correct++
	} else {
		s.addWrong(d)
	}
	if s.Confusion == nil {
		s.Confusion = map[string]map[string]int{}
	}
	if s.Confusion[d.Label] == nil && len(s.Confusion) < maxKeys {
		s.Confusion[strings.Clone(d.Label)] = map[string]int{}
	}
	if row := s.Confusion[d.Label]; row != nil {
		row[string(d.SelectedModel)]++
	}
}

func (s *labelSums) addWrong(d *runfile.Decision) {
	if len(s.Wrong) < maxWrong {
		s.Wrong = append(s.Wrong, ExampleOf(d))
	}
	kind := [2]string{strings.Clone(d.Label), string(d.SelectedModel)}
	s.wrong.add(kind, func() Example { return ExampleOf(d) })
}

func (s *labelSums) result(candidates []string) *Labels {
	if s.Requests+s.Unknown == 0 {
		return nil
	}
	if s.Requests > 0 {
		s.Accuracy = new(float64(s.Correct) / float64(s.Requests))
	} else {
		s.Confusion = map[string]map[string]int{}
	}
	s.Wrong, s.Strangers = append([]Example{}, s.Wrong...), []string{}
	s.Spread = s.wrong.list()
	for _, label := range slices.Sorted(maps.Keys(s.Confusion)) {
		if !slices.Contains(candidates, label) {
			s.Strangers = append(s.Strangers, label)
		}
	}
	return &s.Labels
}
