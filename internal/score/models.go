package score

import (
	"cmp"

	"routerctl/plan"
)

// Swap is a name that two routers share, with another model behind it in each.
type Swap struct {
	Name string `json:"name"`
	// Old and New are the providers' ids.
	Old string `json:"old"`
	New string `json:"new"`
}

// Swaps lists the candidates of a router that stood for another model in an older one.
func Swaps(old, new *plan.Router) (swaps []Swap) {
	ids := modelIDs([]*plan.Router{old, new})
	for _, name := range new.CandidateNames() {
		before, shared := ids[0][name]
		if shared && before != ids[1][name] {
			swaps = append(swaps, Swap{Name: name, Old: before, New: ids[1][name]})
		}
	}
	return swaps
}

// modelIDs gives the provider's id of each router's candidates. A router alone declares
// no models, so they are taken to be those of the others, or else their names stand for them.
func modelIDs(routers []*plan.Router) []map[string]string {
	all := make([]map[string]string, len(routers))
	for i, router := range routers {
		all[i] = map[string]string{}
		for _, name := range router.CandidateNames() {
			id := declaredID(router, name)
			for _, other := range routers {
				if router.Agent.Bare {
					id = cmp.Or(id, declaredID(other, name))
				}
			}
			all[i][name] = cmp.Or(id, name)
		}
	}
	return all
}

func declaredID(router *plan.Router, name string) string {
	model := router.Agent.Resource(plan.ChatModel, name)
	if model == nil {
		return ""
	}
	return cmp.Or(model.Args.Get("model_of_azure_deployment").Str(), router.Agent.ModelID(model))
}
