package live

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"routerctl/internal/secret"
	"routerctl/plan"
	"routerctl/simulate"
)

// Grant is the user's permission to call a host.
type Grant struct {
	// port is empty for any port.
	host, port string
	// paired: the host gets the key in variable, or none if that is empty, in place of its protocol's usual one.
	paired   bool
	variable string
}

// ParseGrant reads HOST[:PORT][=VARIABLE]. A URL may stand for its host.
func ParseGrant(text string) (Grant, error) {
	address, variable, paired := strings.Cut(strings.TrimSpace(text), "=")
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		address = "[" + address + "]"
	}
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	parsed := parseURL(address)
	if parsed == nil || strings.Contains(parsed.Host, "*") {
		return Grant{}, errors.New("--allow-host takes HOST, HOST:PORT or HOST=VARIABLE, without wildcards")
	}
	if strings.ContainsFunc(variable, func(r rune) bool { return r != '_' && !unicode.IsUpper(r) && !unicode.IsDigit(r) }) {
		// It is not shown, since it may be the key itself.
		return Grant{}, fmt.Errorf("--allow-host %s: after = comes the name of an environment variable, in capitals, not its value", parsed.Host)
	}
	return Grant{hostOf(parsed), parsed.Port(), paired, variable}, nil
}

func hostOf(address *url.URL) string { return strings.ToLower(address.Hostname()) }

func portOf(address *url.URL) string {
	if address.Scheme == "http" {
		return cmp.Or(address.Port(), "80")
	}
	return cmp.Or(address.Port(), "443")
}

func sameOrigin(a, b *url.URL) bool {
	return a.Scheme == b.Scheme && hostOf(a) == hostOf(b) && portOf(a) == portOf(b)
}

func isLoopback(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return hostOf(address) == "localhost" || err == nil && ip.IsLoopback()
}

func isSecure(address *url.URL) bool { return address.Scheme == "https" && portOf(address) == "443" }

func isOwnHost(address *url.URL, of provider) bool {
	return isSecure(address) && regexp.MustCompile("^("+of.ownHosts+")$").MatchString(hostOf(address))
}

// atAzure reports whether a target is an Azure resource. Anyone can name one, so it is not an own host.
func (t *target) atAzure() bool {
	_, domain, _ := strings.Cut(hostOf(t.url), ".")
	return t.protocol == azure && isSecure(t.url) &&
		slices.Contains([]string{"openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"}, domain)
}

// grantFor returns the last grant that covers an address.
func (s *Session) grantFor(address *url.URL) (Grant, bool) {
	for _, grant := range slices.Backward(s.options.Grants) {
		if grant.host == hostOf(address) && (grant.port == "" || grant.port == portOf(address)) {
			return grant, true
		}
	}
	return Grant{}, false
}

// authorize checks that a target's host may be called, and gives it its
// headers. The plan's own key and headers go only to the address in the plan.
func (s *Session) authorize(t *target, asPlanned bool) *simulate.Unknown {
	grant, granted := s.grantFor(t.url)
	if !granted && !t.atOwnHost && !t.atAzure() && !isLoopback(t.url) {
		return t.notAllowed()
	}
	t.header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json"}, "User-Agent": {"routerctl"},
	}
	var planned string
	if asPlanned {
		t.addPlannedHeaders()
		planned = t.plannedKey()
	}
	var key string
	if grant.paired {
		t.keyVariable = grant.variable
		if grant.variable != "" {
			key = strings.TrimSpace(s.options.Getenv(grant.variable))
		}
	} else if (granted || t.atOwnHost) && secret.IsPlaceholder(planned) {
		key = t.keyFromEnvironment(s.options.Getenv)
	}
	// A stand-in such as "EMPTY" may be what a server of one's own expects. ${NAME} is never looked up.
	hosted := t.atOwnHost || t.atAzure()
	if key == "" && grant.variable == "" && !strings.Contains(planned, "${") &&
		(!hosted || !secret.IsPlaceholder(planned)) {
		key, t.planKey = planned, planned != ""
	}
	if key == "" && t.signer == nil && (hosted || grant.variable != "") {
		cause := fmt.Sprintf("%q needs a key for %s", t.name, t.url.Host)
		return &simulate.Unknown{Cause: cause, Remedy: t.keyRemedy()}
	}
	t.setKey(key)
	t.secrets = secretsOf(t.url, t.header, t.signer.secrets()...)
	if key == "" && asPlanned && t.connection != nil && t.header.Get("Authorization") == "" {
		t.setKey(t.provider.standInKey)
	}
	for name, values := range t.header {
		if !isToken(name) || strings.ContainsFunc(values[0], unicode.IsControl) {
			return &simulate.Unknown{
				Cause:  fmt.Sprintf("the header %q of %q holds a character that HTTP does not allow", name, t.name),
				Remedy: "look for a line break or a space in the key or in default_headers",
			}
		}
	}
	return nil
}

func (t *target) notAllowed() *simulate.Unknown {
	where := t.url.Scheme + "://" + t.url.Host
	if t.urlVariable != "" {
		where += " (from " + t.urlVariable + ")"
	}
	return &simulate.Unknown{
		Cause: fmt.Sprintf("%q is at %s, which is neither its provider's own host nor loopback",
			t.name, where),
		Remedy: "if you trust that host with your prompts and key, add --allow-host " + t.url.Host,
	}
}

func (t *target) addPlannedHeaders() {
	sources := []*plan.Node{t.clientOptions["extra_headers"], t.clientOptions["headers"]}
	// Flink's other connections have no such argument.
	if slices.Contains([]string{openAI, responses, vLLM}, t.protocol) {
		sources = slices.Insert(sources, 0, t.connection.Get("default_headers"))
	}
	for _, headers := range sources {
		for _, field := range headers.Entries() {
			t.header.Set(field.Key.Text, text(field.Value))
		}
	}
	if workspace := t.clientOptions["workspace"].Str(); workspace != "" {
		t.header.Set("X-DashScope-WorkSpace", workspace)
	}
}

func (t *target) plannedKey() string {
	if t.protocol == bedrock || t.inVertexProject() {
		return ""
	}
	return strings.TrimSpace(text(cmp.Or(t.clientOptions["api_key"], t.connection.Get("api_key"))))
}

// keyFromEnvironment takes the credentials that the provider's client would find in variables.
func (t *target) keyFromEnvironment(getenv func(string) string) string {
	t.keyVariable = t.provider.keyVariables[0]
	for _, variable := range t.provider.keyVariables {
		if key := strings.TrimSpace(getenv(variable)); key != "" {
			t.keyVariable, t.bearer = variable, variable == anthropicTokenVariable
			t.addAccount(getenv)
			return key
		}
	}
	if t.protocol == bedrock {
		t.signer = awsSignerFor(t, getenv)
		t.keyVariable = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or " + t.keyVariable
	}
	return ""
}

// addAccount says whom to bill, as OpenAI's Python client does.
func (t *target) addAccount(getenv func(string) string) {
	if t.protocol != openAI || t.language != plan.Python {
		return
	}
	for header, variable := range map[string]string{
		"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID",
	} {
		if value := cmp.Or(t.header.Get(header), getenv(variable)); value != "" {
			t.header.Set(header, value)
		}
	}
}

func (t *target) keyRemedy() string {
	switch {
	case t.keyVariable != "":
		return "set " + t.keyVariable
	case t.protocol == bedrock:
		return "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and add --allow-host " + t.url.Host
	}
	return fmt.Sprintf("set %s and add --allow-host %s=%[1]s", t.provider.keyVariables[0], t.url.Host)
}

func (t *target) setKey(key string) {
	if t.protocol == anthropic {
		t.header.Set("Anthropic-Version", "2023-06-01")
	}
	switch {
	case key == "":
	case t.protocol == anthropic && !t.bearer:
		t.header.Set("X-Api-Key", key)
	case t.protocol == azure:
		t.header.Set("Api-Key", key)
	case t.protocol == gemini && !t.inVertexProject():
		t.header.Set("X-Goog-Api-Key", key)
	default:
		t.header.Set("Authorization", "Bearer "+key)
	}
}

func isToken(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}
