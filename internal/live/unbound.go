package live

import "routerctl/plan"

// Unbound prepares one chat model for calls of routerctl's own, which offer it no tools.
// It fails if the model is live and cannot be called.
func (s *Session) Unbound(agent *plan.Agent, name string, fakes Fakes) (*Models, error) {
	models, err := s.Models(&plan.Router{Agent: agent, Strategy: plan.Strategy{JudgeModel: name}}, fakes)
	if err != nil {
		return nil, err
	}
	if t := models.models[modelName{chatKind, name}].target; t != nil {
		t.tools = nil
	}
	return models, nil
}
