package live

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"routerctl/internal/config"
	"routerctl/internal/price"
	"routerctl/internal/suggest"
	"routerctl/plan"
	"routerctl/simulate"
)

// target is one model, with its plan, Flink's defaults and routerctl.yaml laid over each other.
type target struct {
	// name is the model's name in the plan, and model the provider's id of it.
	name, model string
	kind        kind
	protocol    string
	language    plan.Language
	provider    provider
	// setup and connection are the plan's arguments, where they apply.
	setup, connection *plan.Node
	endpoint          config.Endpoint
	// clientOptions are those of Python's additional_kwargs that are not for the body.
	clientOptions map[string]*plan.Node
	// renamed: the model called is not the one by which the plan is priced.
	renamed bool
	// vertex is set for a Gemini model on Vertex AI.
	vertex *vertex
	// params are the parts of a request that are the same in every call.
	params object
	// limit caps a reply's tokens, and limitField is its name in OpenAI's protocol. 0 is no cap.
	limit      int
	limitField string
	tools      []tool
	// toolsLeftOut names those that Flink offers too, and whose schemas are not in the plan.
	toolsLeftOut []string
	rate         *price.Rate
	window       int

	url *url.URL
	// urlVariable is where in the environment the address came from, if anywhere.
	urlVariable string
	atOwnHost   bool
	// signer is set if requests are signed, in place of carrying a key.
	signer  *awsSigner
	header  http.Header
	secrets secrets
	timeout time.Duration
	retries int
	// planKey: the call carries the plan's own key, so a refusal is one that Flink would get too.
	planKey bool
	// keyVariable is where in the environment the key was looked for, if anywhere.
	keyVariable string
	// bearer: Anthropic's key goes as a bearer token.
	bearer bool
	// fault, once set, is why the model cannot be called from here. Its journal can still be read.
	fault atomic.Pointer[simulate.Unknown]
	// answered: the server has been reached.
	answered atomic.Bool
	// undercounts gives the notice that the server's token counts are not believed.
	undercounts sync.Once
}

// errUndeclared marks a model that a plan ought to declare and does not.
var errUndeclared = errors.New("the plan does not declare it")

// resolve works out what a model is sent, and where. It opens no socket.
// Without a profile, default model ids are those of the agent's default profile.
func (s *Session) resolve(profile *plan.Profile, agent *plan.Agent, of kind, name string) (*target, error) {
	t := &target{name: name, kind: of, language: plan.Java, endpoint: s.options.Endpoints[name]}
	setupType, connectionType := of.resourceTypes()
	setup := agent.Resource(setupType, name)
	var connection *plan.Resource
	if setup != nil {
		t.setup, t.language = setup.Args, setup.Language
		t.model = agent.ModelID(setup)
		if profile != nil {
			id := profile.ModelID(agent, setup)
			t.model, t.renamed = id, id != t.model
		}
		connection = agent.Resource(connectionType, setup.Args.Get("connection").Str())
	}
	if connection != nil {
		t.protocol, t.connection, t.language = protocolOf(connection.Provider), connection.Args, connection.Language
		t.model = cmp.Or(t.model, connection.Args.Get("model").Str())
	}
	planProtocol := t.protocol
	t.protocol = cmp.Or(protocolOf(strings.ToLower(t.endpoint.Protocol)), t.protocol)
	t.model = cmp.Or(t.endpoint.Model, t.model)
	if !slices.Contains(of.protocols(), t.protocol) {
		return nil, t.unspoken(agent, setup, connection)
	}
	native := t.protocol == planProtocol
	if !native {
		t.connection = nil
	} else if of == embeddingKind {
		t.model = cmp.Or(t.model, providerFor(t.protocol, of, t.language).defaultModel)
	}
	if t.model == "" {
		return nil, &simulate.Unknown{
			Cause:  fmt.Sprintf("nothing says which of the provider's models %q is", name),
			Remedy: fmt.Sprintf("set model in its setup, or under endpoints.%s in %s", name, config.FileName),
		}
	}
	t.readParams(native)
	t.readProvider(s.options.Getenv)
	t.readPatience()
	t.readTools(agent)
	t.readPrice(s.options.Prices, agent)
	t.fault.Store(s.connect(t))
	return t, nil
}

// unspoken explains why a model has no protocol that we speak.
func (t *target) unspoken(agent *plan.Agent, setup, connection *plan.Resource) error {
	remedy := fmt.Sprintf("give it a protocol (%s), url and model under endpoints.%s in %s",
		strings.Join(t.kind.protocols(), ", "), t.name, config.FileName)
	var cause string
	switch {
	case t.endpoint.Protocol != "":
		cause = fmt.Sprintf("endpoints.%s: %q is not a protocol for %s models", t.name, t.endpoint.Protocol, t.kind)
		remedy = suggest.Hint(t.endpoint.Protocol, t.kind.protocols())
	case setup == nil && agent != nil && !agent.Bare && t.kind != embeddingKind:
		return errUndeclared
	case setup == nil:
		cause = fmt.Sprintf("the plan does not declare the %s model %q", t.kind, t.name)
	case connection == nil:
		cause = fmt.Sprintf("the plan does not declare the connection of %q", t.name)
	default:
		cause = fmt.Sprintf("routerctl does not speak %s, the provider of %q", cmp.Or(connection.Provider, connection.Class), t.name)
	}
	return &simulate.Unknown{Cause: cause, Remedy: remedy}
}

// readPrice finds the price of the model that is really called.
func (t *target) readPrice(prices *price.Table, agent *plan.Agent) {
	if t.endpoint.Model == "" && !t.renamed && t.kind != embeddingKind {
		t.rate, t.window = prices.Rate(agent, t.name), prices.ContextWindow(agent, t.name)
		return
	}
	// LiteLLM lists many models only under their provider's name.
	for _, id := range []string{t.name, t.model, t.protocol + "/" + t.model} {
		t.rate = cmp.Or(t.rate, prices.Rate(nil, id))
		t.window = cmp.Or(t.window, prices.ContextWindow(nil, id))
	}
}

// readPatience settles a target's time-out and retries.
func (t *target) readPatience() {
	t.timeout, t.retries = t.provider.timeout, t.provider.retries
	for _, given := range []*plan.Node{
		t.connection.Get(t.provider.timeoutArg), t.clientOptions[t.provider.timeoutArg],
	} {
		if seconds, ok := number(given); ok {
			const day = 24 * 60 * 60
			t.timeout = time.Duration(min(seconds, day) * float64(time.Second))
		}
	}
	if retries, ok := number(t.connection.Get(t.provider.retriesArg)); ok {
		t.retries = int(min(retries, maxRetries))
	}
	t.timeout = cmp.Or(t.endpoint.Timeout, t.timeout)
	t.retries = min(*cmp.Or(t.endpoint.MaxRetries, &t.retries), maxRetries)
}

// connect settles the address and the key of a target, or says why it cannot be called.
func (s *Session) connect(t *target) *simulate.Unknown {
	asPlanned, fault := t.locate(s.options.Getenv)
	if fault != nil {
		return fault
	}
	if fault := s.authorize(t, asPlanned); fault != nil {
		return fault
	}
	if s.options.MaxCost != nil && t.rate == nil {
		return &simulate.Unknown{
			Cause:  fmt.Sprintf("--max-cost cannot be kept: %q (%s) has no price", t.name, t.model),
			Remedy: fmt.Sprintf("give it one with --prices or under prices in %s (0 for a local model), or use --max-calls", config.FileName),
		}
	}
	return nil
}
