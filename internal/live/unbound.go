package live

import "routerctl/plan"

// Unbound prepares one chat model for calls of routerctl's own, which offer it no tools.
// It fails if the model is live and cannot be called.
func (s *Session) Unbound(profile plan.Profile, agent *plan.Agent, name string, fakes Fakes) (*Models, error) {
	alone := &plan.Router{Agent: agent, Strategy: plan.Strategy{JudgeModel: name}}
	models, err := s.ModelsUnder(profile, alone, fakes)
	if err != nil {
		return nil, err
	}
	if t := models.models[modelName{chatKind, name}].target; t != nil {
		t.tools = nil
	}
	return models, nil
}
