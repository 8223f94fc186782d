package transcript

import (
	"slices"
	"strings"

	"routerctl/simulate"
)

// botID is the field that only a bot's messages have in Slack's exports.
const botID = "botid"

// flaggedRole returns whose message it is when a field such as is_bot or from_customer is true, or "".
func flaggedRole(field string) simulate.Role {
	name := lastName(field)
	switch name {
	case "inbound", "incoming", "outbound", "outgoing":
		return speakerRole(name)
	case botID:
		return simulate.Assistant
	}
	for _, prefix := range []string{"isfrom", "is", "from", "sentby"} {
		side, found := strings.CutPrefix(name, prefix)
		if role := speakerRole(side); found && (role == simulate.User || role == simulate.Assistant) {
			return role
		}
	}
	return ""
}

// flagIn reads such a field. known is false if it holds anything but true or false.
func flagIn(field, text string) (set, known bool) {
	if lastName(field) == botID {
		return unlessMissing(text) != "", true
	}
	switch strings.ToLower(text) {
	case "true", "t", "1", "yes":
		return true, true
	case "false", "f", "0", "no":
		return false, true
	}
	return false, text == ""
}

// learnFlag takes a field for the speaker if it is a flag. One with an unusual
// name must part the sample's messages into two sides, unless the caller named it.
func (l *messageLayout) learnFlag(sample []value, field string, named bool) bool {
	role := flaggedRole(field)
	if role == "" {
		return false
	}
	seen := map[bool]bool{}
	for _, record := range sample {
		set, known := flagIn(field, strings.TrimSpace(lookup(record, field).Text()))
		if !known {
			return false
		}
		seen[set] = true
	}
	// Beside a prompt, is_customer says who asks. And is_ai labels who wrote an essay, unless there is a chat.
	name := lastName(field)
	usual := name == "isuser" || name == "isbot" || name == "inbound"
	chat := !slices.Contains(askNames, plainName(l.text)) && (usual || name == botID || l.conversation != "")
	if !named && (!chat || !usual && len(seen) < 2) {
		return false
	}
	l.flagged = role
	return true
}

// roleByFlag returns the role of a message whose flag has this text.
func (l *messageLayout) roleByFlag(text string) simulate.Role {
	set, known := flagIn(l.speaker, text)
	switch {
	case !known:
		return ""
	case set == (l.flagged == simulate.User):
		return simulate.User
	}
	return simulate.Assistant
}
