package live

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"routerctl/internal/config"
	"routerctl/plan"
	"routerctl/simulate"
)

// locate settles where a target's calls go, and reports whether the job's go there too.
func (t *target) locate(getenv func(string) string) (asPlanned bool, fault *simulate.Unknown) {
	planned := t.plannedURL(getenv)
	base := planned
	if t.endpoint.URL != "" {
		base, t.urlVariable = parseURL(t.endpoint.URL), ""
	}
	if base == nil {
		// The text is not shown, since a URL may hold a password.
		return false, &simulate.Unknown{
			Cause: fmt.Sprintf("%q has no URL that starts with http:// or https://", t.name),
			Remedy: fmt.Sprintf("set one in %s, or as endpoints.%s.url in %s",
				cmp.Or(t.urlVariable, "its connection"), t.name, config.FileName),
		}
	}
	t.url = t.route(base, getenv)
	t.atOwnHost = isOwnHost(t.url, t.provider)
	asPlanned = planned != nil && sameOrigin(planned, base)
	if extra := t.clientOptions["extra_query"].Entries(); asPlanned && len(extra) > 0 {
		query := t.url.Query()
		for _, field := range extra {
			query.Set(field.Key.Text, text(field.Value))
		}
		t.url.RawQuery = query.Encode()
	}
	return asPlanned, nil
}

// plannedURL returns the base address that Flink's connection would use, or nil.
func (t *target) plannedURL(getenv func(string) string) *url.URL {
	written := t.clientOptions["base_address"].Str()
	for _, name := range t.provider.urlArgs {
		written = cmp.Or(written, t.connection.Get(name).Str())
	}
	for _, variable := range t.provider.urlVariables {
		if written == "" && getenv(variable) != "" {
			written, t.urlVariable = getenv(variable), variable
		}
	}
	written = strings.TrimSpace(cmp.Or(written, t.provider.url))
	if t.protocol == ollama && t.language == plan.Python {
		return parseOllamaHost(written)
	}
	return parseURL(written)
}

// parseURL returns nil for anything but an HTTP address.
func parseURL(text string) *url.URL {
	parsed, err := url.Parse(strings.TrimSpace(text))
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil
	}
	return parsed
}

// parseOllamaHost reads an address as Ollama's Python client does: without a
// scheme, it is HTTP, and the host and the port may be left out too.
func parseOllamaHost(text string) *url.URL {
	if strings.Contains(text, "://") {
		return parseURL(text)
	}
	parsed, err := url.Parse("http://" + text)
	if err != nil {
		return nil
	}
	host := cmp.Or(parsed.Hostname(), "127.0.0.1")
	parsed.Host = net.JoinHostPort(host, cmp.Or(parsed.Port(), "11434"))
	return parsed
}

// route returns the address that a target's calls are posted to.
func (t *target) route(base *url.URL, getenv func(string) string) *url.URL {
	layout := t.azureLayout(base, getenv)
	if layout.deployment {
		base = base.JoinPath("openai/deployments", pathSegment(t.model))
	}
	address := base.JoinPath(layout.prefix, t.path())
	if layout.version != "" {
		query := address.Query()
		query.Set("api-version", layout.version)
		address.RawQuery = query.Encode()
	}
	return address
}

func (t *target) path() string {
	embeds := t.kind == embeddingKind
	switch {
	case t.protocol == typeSafe:
		return "v1/systemone"
	case t.kind == decisionKind:
		return "decisions"
	case t.protocol == gemini:
		return t.geminiPath()
	case t.protocol == bedrock && embeds:
		return "model/" + pathSegment(t.model) + "/invoke"
	case t.protocol == bedrock:
		return "model/" + pathSegment(t.model) + "/converse"
	case t.protocol == dashScope && embeds:
		return "services/embeddings/text-embedding/text-embedding"
	case t.protocol == dashScope:
		return "services/aigc/text-generation/generation"
	case t.protocol == ollama && embeds:
		return "api/embed"
	case t.protocol == ollama:
		return "api/chat"
	case embeds:
		return "embeddings"
	case t.protocol == anthropic:
		return "v1/messages"
	case t.protocol == responses:
		return "responses"
	}
	return "chat/completions"
}

// pathSegment escapes a name so that it stays one segment of a path.
func pathSegment(name string) string {
	if strings.Trim(name, ".") == "" {
		return strings.ReplaceAll(name, ".", "%2E")
	}
	return strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
}

// azureLayout is what Azure adds to one of OpenAI's addresses. The zero value adds nothing.
type azureLayout struct {
	deployment      bool
	prefix, version string
}

func (t *target) azureLayout(base *url.URL, getenv func(string) string) azureLayout {
	unified := strings.HasSuffix(strings.TrimRight(base.Path, "/"), "/openai/v1")
	atPlannedURL := t.connection != nil && t.endpoint.URL == ""
	if t.protocol != azure {
		// OpenAI's Java client treats an Azure host as one, whichever connection made it.
		if atPlannedURL && t.language == plan.Java && t.protocol == openAI && t.kind != decisionKind &&
			isAzureToJava(base) && !unified {
			return azureLayout{deployment: true, version: "2024-10-21"}
		}
		return azureLayout{}
	}
	version := cmp.Or(base.Query().Get("api-version"), text(t.connection.Get("api_version")))
	var mode string
	if t.language == plan.Java {
		mode = strings.ToUpper(strings.TrimSpace(t.connection.Get("azure_url_path_mode").Str()))
	} else if t.connection != nil {
		version = cmp.Or(version, getenv("OPENAI_API_VERSION"))
	}
	dated := azureLayout{deployment: true, version: version}
	if atPlannedURL && version != "" {
		switch {
		case t.language == plan.Python, mode == "LEGACY":
			return dated
		case mode == "UNIFIED", isAzureToJava(base) && unified:
			return azureLayout{version: version}
		case isAzureToJava(base):
			return dated
		}
		return azureLayout{}
	}
	// An endpoint's URL is the resource's address, on whichever host.
	switch {
	case unified:
		return azureLayout{}
	case version == "", mode == "UNIFIED":
		return azureLayout{prefix: "openai/v1"}
	}
	return dated
}

func isAzureToJava(address *url.URL) bool {
	return slices.ContainsFunc([]string{
		".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com", ".azure-api.net",
	}, func(domain string) bool { return strings.HasSuffix(hostOf(address), domain) })
}
