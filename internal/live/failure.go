package live

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"routerctl/internal/config"
	"routerctl/simulate"
)

// failure is a failed attempt, such as Flink would have had.
type failure struct {
	message string
	// retry: the connection tries again, after wait if that is not negative.
	retry bool
	wait  time.Duration
	// lasting: the same call would fail again, so the journal keeps it.
	lasting bool
	// free: nothing was billed. unreached: no server was found.
	free, unreached bool
}

func (f *failure) Error() string { return f.message }

// malformed is a reply that is not of its protocol. Something between us and the model may have sent it.
func malformed(format string, args ...any) error {
	return &failure{message: "malformed reply: " + fmt.Sprintf(format, args...)}
}

// apiError is an error body in any provider's shape.
type apiError struct {
	Message      string
	Type, Status string
	Code         any
	Details      struct {
		ErrorCode string `json:"error_code"`
	}
}

// UnmarshalJSON also takes a bare string, as Ollama sends, and keeps what it can of other shapes.
func (e *apiError) UnmarshalJSON(data []byte) error {
	type fields apiError
	if json.Unmarshal(data, &e.Message) != nil {
		_ = json.Unmarshal(data, (*fields)(e))
	}
	return nil
}

// outOfMoney recognises the errors that no retry cures but a payment does.
func (e *apiError) outOfMoney() bool {
	return e.Type == "insufficient_quota" || e.Code == "insufficient_quota" || e.Type == "billing_error" || e.Type == "budget_exceeded" ||
		e.Details.ErrorCode == "enforced_spend_limit_reached" ||
		mentions(e.Message, "credit balance", "usage limit", "billing hard limit", "budget has been exceeded")
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	for _, phrase := range phrases {
		if strings.Contains(text, phrase) {
			return true
		}
	}
	return false
}

// refused describes a reply whose status is not 2xx.
func (t *target) refused(status int, header http.Header, body []byte) error {
	var reply struct {
		Error   apiError
		Message string
		Code    any
	}
	// A body that is not JSON is quoted as it stands.
	_ = json.Unmarshal(body, &reply)
	said := cmp.Or(reply.Error.Message, reply.Message, string(body))
	failed := &failure{message: fmt.Sprintf("HTTP %d: %s", status, t.quote(cmp.Or(said, http.StatusText(status)))), wait: retryAfter(header)}
	// A gateway that gave up may have left the model at work.
	failed.free = status != http.StatusGatewayTimeout
	unknown := &simulate.Unknown{}
	// Gemini answers a wrong key with 400.
	wrongKey := t.protocol == gemini && status == http.StatusBadRequest && mentions(said, "api key")
	switch {
	case status/100 == 3:
		unknown.Cause = fmt.Sprintf("%s redirects the calls of %q (HTTP %d), and redirects are not followed", t.url.Host, t.name, status)
		unknown.Remedy = fmt.Sprintf("set endpoints.%s.url in %s to the final address", t.name, config.FileName)
	case status == http.StatusUnauthorized, status == http.StatusForbidden, wrongKey:
		// Providers quote part of a wrong key, so the body is not shown.
		failed.message = fmt.Sprintf("HTTP %d: %s refused the key", status, t.url.Host)
		if t.planKey {
			return failed
		}
		unknown.Cause = fmt.Sprintf("%s refused access to %q (HTTP %d)", t.url.Host, t.name, status)
		unknown.Remedy = t.keyRemedy() + ", with a key that may use the model"
	case status == http.StatusNotFound && (t.endpoint.URL != "" || t.endpoint.Model != ""):
		unknown.Cause = fmt.Sprintf("%s does not have %q: %s", t.url.Host, t.name, failed.message)
		unknown.Remedy = fmt.Sprintf("check protocol, url and model under endpoints.%s in %s", t.name, config.FileName)
	case reply.Error.Status == "FAILED_PRECONDITION":
		// Google says so of the caller's country or account, not of the request.
		unknown.Cause = fmt.Sprintf("%s does not serve %q from here: %s", t.url.Host, t.name, failed.message)
		unknown.Remedy = "run where the job runs, with a key of its account"
	case reply.Error.outOfMoney(), reply.Code == "Arrearage":
		return failed
	default:
		failed.retry = status == http.StatusRequestTimeout || status == http.StatusConflict || status == http.StatusTooManyRequests || status >= 500
		// Bedrock's status for an error in the model.
		failed.retry = failed.retry || t.protocol == bedrock && status == http.StatusFailedDependency
		if wish := header.Get("X-Should-Retry"); wish == "true" || wish == "false" {
			failed.retry = wish == "true"
		}
		failed.lasting = !failed.retry && !mentions(said, "api key", "api_key") &&
			(status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity)
		return failed
	}
	// A 403 can be about one request; the others would meet every call.
	if status != http.StatusForbidden {
		t.fault.Store(unknown)
	}
	return unknown
}

// quote makes a server's words fit to show: no key, one line, and short.
func (t *target) quote(said string) string {
	const shortestSecret, longest = 3, 300
	said = t.secrets.mask(said, shortestSecret)
	if len(said) > longest {
		said = strings.ToValidUTF8(said[:longest], "") + "…"
	}
	return strings.Join(strings.Fields(said), " ")
}
