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

	url     *url.URL
	header  http.Header
	secrets secrets
	timeout time.Duration
	retries int
	// planKey: the call carries the plan's own key, so a refusal is one that Flink would get too.
	planKey bool
	// keyVariable is where in the environment the key was looked for, if anywhere.
	keyVariable string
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
func (s *Session) resolve(agent *plan.Agent, of kind, name string) (*target, error) {
	t := &target{name: name, kind: of, language: plan.Java, endpoint: s.options.Endpoints[name]}
	setupType, connectionType := of.resourceTypes()
	setup := agent.Resource(setupType, name)
	var connection *plan.Resource
	if setup != nil {
		t.setup, t.model, t.language = setup.Args, agent.ModelID(setup), setup.Language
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
	if t.model == "" {
		return nil, &simulate.Unknown{
			Cause:  fmt.Sprintf("nothing says which of the provider's models %q is", name),
			Remedy: fmt.Sprintf("set model in its setup, or under endpoints.%s in %s", name, config.FileName),
		}
	}
	t.provider = providerFor(t.protocol, of, t.language)
	if t.protocol != planProtocol {
		t.connection = nil
	}
	t.readParams(t.protocol == planProtocol)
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
	if t.endpoint.Model == "" && t.kind != embeddingKind {
		t.rate, t.window = prices.Rate(agent, t.name), prices.ContextWindow(agent, t.name)
		return
	}
	t.rate = cmp.Or(prices.Rate(nil, t.name), prices.Rate(nil, t.model))
	t.window = cmp.Or(prices.ContextWindow(nil, t.name), prices.ContextWindow(nil, t.model))
}

// connect settles the address, the key and the patience of a target, or says why it cannot be called.
func (s *Session) connect(t *target) *simulate.Unknown {
	t.timeout, t.retries = t.provider.timeout, t.provider.retries
	if seconds, ok := number(t.connection.Get(t.provider.timeoutArg)); ok {
		const day = 24 * 60 * 60
		t.timeout = time.Duration(min(seconds, day) * float64(time.Second))
	}
	if retries, ok := number(t.connection.Get("max_retries")); ok && t.protocol != ollama {
		t.retries = int(min(retries, maxRetries))
	}
	t.timeout = cmp.Or(t.endpoint.Timeout, t.timeout)
	t.retries = min(*cmp.Or(t.endpoint.MaxRetries, &t.retries), maxRetries)

	var written string
	for _, name := range t.provider.urlArgs {
		written = cmp.Or(written, t.connection.Get(name).Str())
	}
	if written == "" && t.provider.urlVariable != "" {
		written = s.options.Getenv(t.provider.urlVariable)
	}
	planned := parseURL(cmp.Or(written, t.provider.url))
	base := planned
	if t.endpoint.URL != "" {
		base = parseURL(t.endpoint.URL)
	}
	if base == nil {
		// The text is not shown, since a URL may hold a password.
		return &simulate.Unknown{
			Cause:  fmt.Sprintf("%q has no URL that starts with http:// or https://", t.name),
			Remedy: fmt.Sprintf("set one in its connection, or as endpoints.%s.url in %s", t.name, config.FileName),
		}
	}
	t.url = t.route(base)
	if fault := s.authorize(t, planned != nil && sameOrigin(planned, base)); fault != nil {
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

// parseURL returns nil for anything but an HTTP address.
func parseURL(text string) *url.URL {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil
	}
	return parsed
}

// route returns the address that a target's calls are posted to.
func (t *target) route(base *url.URL) *url.URL {
	path := "chat/completions"
	switch {
	case t.protocol == typeSafe:
		path = "v1/systemone"
	case t.kind == decisionKind:
		path = "decisions"
	case t.protocol == ollama && t.kind == embeddingKind:
		path = "api/embed"
	case t.kind == embeddingKind:
		path = "embeddings"
	case t.protocol == ollama:
		path = "api/chat"
	case t.protocol == anthropic:
		path = "v1/messages"
	case t.protocol == responses:
		path = "responses"
	}
	if t.protocol != azure || strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/openai/v1") {
		return base.JoinPath(path)
	}
	query := base.Query()
	version := cmp.Or(query.Get("api-version"), text(t.connection.Get("api_version")))
	if version == "" || strings.EqualFold(t.connection.Get("azure_url_path_mode").Str(), "UNIFIED") {
		return base.JoinPath("openai/v1", path)
	}
	address := base.JoinPath("openai/deployments", url.PathEscape(t.model), path)
	query.Set("api-version", version)
	address.RawQuery = query.Encode()
	return address
}
