package transcript

import (
	"fmt"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// geminiBody returns a generateContent request, which a batch file puts under "request".
func geminiBody(record value) value { return record.Get("request").Inner().Or(record) }

func fitsGemini(record value) bool {
	contents := geminiBody(record).Get("contents")
	return hasAny(contents.At(0).Or(contents), "parts")
}

// fitsGeminiCall is for a request with its response, as a batch job writes them.
func fitsGeminiCall(record value) bool { return hasAny(record, "response") && fitsGemini(record) }

func readGemini(d *decoder, record value) error {
	body := geminiBody(record)
	if !body.Get("contents").IsSet() {
		return fmt.Errorf(`there is no "contents" in %s`, shape(body))
	}
	if hasAny(record, "response") {
		return d.geminiCall(record, body)
	}
	if err := d.contents(body); err != nil {
		return err
	}
	about := d.about(record)
	about.model, about.tools = body.Get("model").Str(), d.tools(body)
	if about.id == "" {
		about.id = record.Get("key").Text()
	}
	d.conversation(about)
	return nil
}

func (d *decoder) geminiCall(record, body value) error {
	response := record.Get("response").Inner()
	if isEmpty(response) && !isEmpty(record.First("status", "error")) {
		d.skip(failedCall)
		return nil
	}
	d.origin = &origin{
		id:    record.First("id", "key").Or(response.Get("responseId")).Text(),
		start: instant(response.Get("createTime").Or(record.First("processed_time", "timestamp"))),
	}
	var counted tokens
	counted.readResponse(response)
	recorded := &simulate.Recording{RequestedModel: body.Get("model").Str(), Usage: counted.usage()}
	request := simulate.Request{Recorded: recorded}
	if err := d.loggedInput(&request, body, "log the request's contents"); err != nil {
		return err
	}
	d.loggedOutput(recorded, response)
	d.loggedCall(request, d.fields(record))
	return nil
}

// contents adds the messages of a Gemini request. One without a role is the user's.
func (d *decoder) contents(body value) error {
	for _, settings := range []value{body, body.Get("config")} {
		instruction := settings.First("systemInstruction", "system_instruction")
		d.system(instruction.Get("parts").Or(instruction))
	}
	contents := body.Get("contents")
	add := func(content value) error {
		if content.Get("role").Text() == "" {
			return d.content(simulate.User, content.Get("parts").Or(content))
		}
		return d.message(content)
	}
	if contents.Kind() != jsonscan.Array || !hasAny(contents.At(0), "parts", "role") {
		return add(contents)
	}
	for i, content := range contents.Items() {
		if err := add(content); err != nil {
			return fmt.Errorf("message %d: %w", i+1, err)
		}
	}
	return nil
}
