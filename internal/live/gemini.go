package live

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"routerctl/internal/journal"
	"routerctl/simulate"
)

const (
	// vertexTokenVariable holds an access token, in place of Google's search for credentials.
	vertexTokenVariable = "GOOGLE_OAUTH_ACCESS_TOKEN"
	vertexHosts         = `([a-z]+-[a-z]+[0-9]+-)?aiplatform\.googleapis\.com|` +
		`aiplatform\.(us|eu)\.rep\.googleapis\.com`
	// unsignedCall is what Google gives as the signature of a tool call that has none on record.
	unsignedCall = "skip_thought_signature_validator"
	// madeUpCallID starts the ids that we give to calls without one. They are not sent back.
	madeUpCallID = "gemini-call-"
)

// vertex is where on Vertex AI a Gemini model is. Without a project, an API key is used.
type vertex struct{ project, location string }

// readVertex turns to Vertex AI where Google's client would.
func (t *target) readVertex(getenv func(string) string) {
	isSet := func(name string) bool { return strings.EqualFold(getenv(name), "true") }
	switch {
	case text(t.connection.Get("vertex_ai")) == "true":
		t.vertex = &vertex{
			project:  cmp.Or(text(t.connection.Get("project")), getenv("GOOGLE_CLOUD_PROJECT")),
			location: cmp.Or(text(t.connection.Get("location")), getenv("GOOGLE_CLOUD_LOCATION"), "global"),
		}
		t.provider.standInKey = ""
	case t.endpoint.URL != "":
		return
	case isSet("GOOGLE_GENAI_USE_VERTEXAI"), isSet("GOOGLE_GENAI_USE_ENTERPRISE"):
		t.vertex = &vertex{}
	default:
		return
	}
	host := "aiplatform.googleapis.com"
	if t.vertex.project != "" {
		t.provider.keyVariables = []string{vertexTokenVariable}
		switch location := t.vertex.location; location {
		case "global":
		case "us", "eu":
			host = "aiplatform." + location + ".rep.googleapis.com"
		default:
			host = location + "-" + host
		}
	}
	t.provider.ownHosts, t.provider.url = vertexHosts, "https://"+host
	t.provider.urlVariables = []string{"GOOGLE_VERTEX_BASE_URL"}
}

func (t *target) inVertexProject() bool { return t.vertex != nil && t.vertex.project != "" }

func (t *target) geminiPath() string {
	segments := strings.Split(t.model, "/")
	for i := range segments {
		segments[i] = pathSegment(segments[i])
	}
	model := strings.Join(segments, "/") + ":generateContent"
	collection, rest, _ := strings.Cut(model, "/")
	if t.vertex == nil {
		if collection != "models" && collection != "tunedModels" {
			model = "models/" + model
		}
		return "v1beta/" + model
	}
	switch {
	case rest == "":
		model = "publishers/google/models/" + model
	case collection != "projects" && collection != "publishers" && collection != "models":
		model = "publishers/" + collection + "/models/" + rest
	}
	if collection != "projects" && t.inVertexProject() {
		model = fmt.Sprintf("projects/%s/locations/%s/%s",
			pathSegment(t.vertex.project), pathSegment(t.vertex.location), model)
	}
	return "v1beta1/" + model
}

// writeGemini writes a generateContent request.
func writeGemini(body object, turns []turn, tools []tool) {
	var system []object
	contents := []object{}
	names := map[string]string{}
	for _, turn := range turns {
		said := object{"text": turn.text()}
		role, parts := "user", []object{said}
		switch {
		case turn.role == simulate.System:
			system = append(system, said)
			continue
		case turn.result != nil:
			name := cmp.Or(names[turn.result.CallID], turn.result.Name)
			response := object{"name": name, "response": object{"result": turn.text()}}
			parts = []object{{"functionResponse": response}}
		case turn.role == simulate.Assistant:
			role = "model"
		}
		if len(turn.content) == 0 && len(turn.calls) > 0 {
			parts = nil
		}
		for i, call := range turn.calls {
			names[call.CallID] = call.Name
			parts = append(parts, geminiCall(call, i == 0))
		}
		contents = append(contents, object{"role": role, "parts": parts})
	}
	body["contents"] = contents
	if system != nil {
		body["systemInstruction"] = object{"role": "user", "parts": system}
	}
	var declared []object
	for _, tool := range tools {
		declared = append(declared, tool.describe("parametersJsonSchema"))
	}
	if declared != nil {
		body["tools"] = []object{{"functionDeclarations": declared}}
	}
}

// geminiCall writes an earlier tool call. Gemini 3 wants the first of a message
// signed, as it is in a job, but transcripts keep no signatures.
func geminiCall(call *simulate.ToolUse, first bool) object {
	function := object{"name": call.Name, "args": arguments(call)}
	if call.CallID != "" && !strings.HasPrefix(call.CallID, madeUpCallID) {
		function["id"] = call.CallID
	}
	part := object{"functionCall": function}
	if first {
		part["thoughtSignature"] = unsignedCall
	}
	return part
}

type geminiReply struct {
	Candidates []struct {
		Content struct {
			Parts []struct {
				Text         string
				Thought      bool
				FunctionCall *struct {
					ID, Name string
					Args     json.RawMessage
				}
			}
		}
		FinishReason string
	}
	PromptFeedback struct{ BlockReason string }
	UsageMetadata  struct {
		Input    *int `json:"promptTokenCount"`
		Answer   int  `json:"candidatesTokenCount"`
		Thoughts int  `json:"thoughtsTokenCount"`
		Cached   int  `json:"cachedContentTokenCount"`
	}
}

// parseGemini reads a reply. As in Flink, one that the limit cut keeps Gemini's
// name for that, and so is an answer; any other early end is a failed call.
func parseGemini(body []byte) journal.Result {
	var reply geminiReply
	if err := decode(body, &reply); err != nil {
		return journal.Result{Err: err}
	}
	// Gemini leaves out a count of 0, and counts thoughts apart from the answer.
	counts := reply.UsageMetadata
	usage := usageOf(counts.Input, new(counts.Answer+counts.Thoughts),
		simulate.Usage{CachedInput: counts.Cached, Reasoning: counts.Thoughts})
	var blocks replyBuilder
	if len(reply.Candidates) == 0 {
		blocks.err = malformed("no candidates")
		if reason := reply.PromptFeedback.BlockReason; reason != "" {
			blocks.fail("the prompt was blocked: %.40s", reason)
		}
		return blocks.result("", usage)
	}
	candidate := reply.Candidates[0]
	for i, part := range candidate.Content.Parts {
		if part.Thought {
			blocks.add(simulate.ReasoningBlock, part.Text)
		} else {
			blocks.add(simulate.TextBlock, part.Text)
		}
		if call := part.FunctionCall; call != nil {
			blocks.addCall(cmp.Or(call.ID, fmt.Sprint(madeUpCallID, i)), call.Name, call.Args)
		}
	}
	finish := candidate.FinishReason
	switch finish {
	case "STOP":
		finish = "stop"
	case "", "FINISH_REASON_UNSPECIFIED", geminiCut:
	default:
		blocks.fail("the reply ended early: %.40s", finish)
	}
	return blocks.result(finish, usage)
}

const geminiCut = "MAX_TOKENS"
