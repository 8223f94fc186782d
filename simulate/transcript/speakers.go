package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// Two values of Options.RoleField name no field.
const (
	// noRoles is for records that are all prompts, although a field of theirs looks like a speaker.
	noRoles = "none"
	// alternating is for lists of texts in which the user and the assistant take turns.
	alternating = "alternating"
)

// speakerField returns the field that RoleField names, or "".
func (o *Options) speakerField() string {
	if o.RoleField == noRoles || o.RoleField == alternating {
		return ""
	}
	field, _, _ := strings.Cut(o.RoleField, "=")
	return field
}

// messageLayout names the fields of records that are one message each. All but text may be empty.
type messageLayout struct {
	speaker, text, conversation string
	id, parent, position, time  string
	// user is the speaker who is the user, if that is known.
	user string
	// strangers is the role of a speaker with no usual name, or "" if there can be none.
	strangers simulate.Role
	// flagged is the role of a message whose speaker is true, where that field is a flag.
	flagged simulate.Role
}

// speakerRole adds what help desks call the two sides to the roles of chat formats.
func speakerRole(name string) simulate.Role {
	if role := roleOf(name); role != "" {
		return role
	}
	switch plainName(name) {
	case "customer", "client", "visitor", "lead", "requester", "enduser", "usr", "inbound", "incoming":
		return simulate.User
	case "agent", "support", "operator", "llm", "claude", "gemini", "copilot", "outbound", "outgoing":
		return simulate.Assistant
	}
	if strings.HasSuffix(name, "Bot") || strings.HasSuffix(name, " bot") || strings.HasSuffix(name, "[bot]") {
		return simulate.Assistant
	}
	return ""
}

// turnRole also knows the sides by what they send.
func turnRole(name string) simulate.Role {
	switch plainName(name) {
	case "question", "request":
		return simulate.User
	case "answer", "response":
		return simulate.Assistant
	}
	return speakerRole(name)
}

func (l *messageLayout) speakerOf(record value) string {
	if l.speaker == "" {
		return ""
	}
	return strings.TrimSpace(lookup(record, l.speaker).Text())
}

// role returns "" for a speaker who could be anyone.
func (l *messageLayout) role(record value) simulate.Role {
	speaker := l.speakerOf(record)
	switch {
	case l.speaker == "", l.user != "" && strings.EqualFold(speaker, l.user):
		return simulate.User
	case l.flagged != "":
		return l.roleByFlag(speaker)
	case speaker == "":
		return ""
	}
	return cmp.Or(turnRole(speaker), l.strangers)
}

func (l *messageLayout) unknownSpeaker(record value) error {
	speaker := l.speakerOf(record)
	if speaker == "" {
		return fmt.Errorf("the message has no %q to say whose it is", l.speaker)
	}
	return fmt.Errorf("unknown role %.60q; to take all but the user for the assistant, use %s",
		speaker, flag("--role", l.speaker+"="+cmp.Or(l.user, "user")))
}

// mayBeMessage reports whether a file that has this record is worth a learnMessages.
func mayBeMessage(record value, options *Options) bool {
	if record.Kind() != jsonscan.Object || options.RoleField == noRoles && options.ConversationField == "" {
		return false
	}
	if name := formatOf(record); name != "" && (name != "openai-responses" || !options.namesMessages()) {
		return false
	}
	if isReply(record) && !options.namesMessages() && options.TextField == "" {
		return false
	}
	names := fieldNamesOf(record)
	for _, name := range names {
		if role := lookup(record, name).Name(); len(role) <= len("assistant") && turnRole(role) != "" || flaggedRole(name) != "" {
			return true
		}
	}
	// In Slack's exports, only a later message may show that there is a bot.
	if names["user"] != "" && names["ts"] != "" {
		return true
	}
	return options.namesMessages() || names.first(speakerNames) != ""
}

func (o *Options) namesMessages() bool {
	return o.speakerField() != "" || o.ConversationField != ""
}

// learnMessages returns the layout of records that are one message each, or nil
// if these are not. together is true if they are known to be one conversation.
func learnMessages(sample []value, options *Options, together bool) (*messageLayout, error) {
	names := fieldNamesOf(sample...)
	l := &messageLayout{
		text:         cmp.Or(options.TextField, names.first(chatNames), names.first(askNames)),
		conversation: cmp.Or(options.ConversationField, names.first(conversationNames)),
		id:           names.first(messageIDNames),
		parent:       names.first(parentNames),
		position:     names.first(positionNames),
		time:         names.first(timeNames),
	}
	named := options.speakerField()
	holdsText := func(record value) bool {
		text := textField(record, l.text).Inner()
		return !isEmpty(text) && !isChat(text) && !isSpoken(text.At(0)) && !zipped(text).Exists() &&
			!l.field(text.At(0), named).Exists()
	}
	if l.text == "" || !slices.ContainsFunc(sample, holdsText) {
		return nil, nil
	}
	if l.conversation == "" && l.id != "" && runsOn(sample, l.id) {
		l.conversation, l.id = l.id, ""
	}
	for _, name := range []string{named, options.ConversationField} {
		if name != "" && len(valuesOf(sample, name)) == 0 {
			return nil, lacks("field", name, keys(sample[0]))
		}
	}
	switch {
	case options.RoleField == noRoles:
		return l, nil
	case named == "":
		for _, label := range options.Fields {
			delete(names, plainName(label))
		}
		// Events with no text are no messages, whatever they are called.
		sample = slices.DeleteFunc(slices.Clone(sample), func(record value) bool { return !l.hasText(record) })
		l.speaker = l.likeliestSpeaker(sample, names)
	default:
		l.speaker, l.user, _ = strings.Cut(options.RoleField, "=")
	}
	found, err := l.assignRoles(sample, named != "", together)
	switch {
	case err != nil:
		return nil, err
	case found:
		return l, nil
	case options.ConversationField != "":
		l.speaker, l.flagged = "", ""
		return l, nil
	}
	return nil, nil
}

func (l *messageLayout) hasText(record value) bool { return textField(record, l.text).Exists() }

// runsOn reports whether records often have the id of the one before, which makes it their conversation's.
func runsOn(sample []value, id string) bool {
	repeats := 0
	for i := 1; i < len(sample); i++ {
		if text := lookup(sample[i], id).Text(); text != "" && text == lookup(sample[i-1], id).Text() {
			repeats++
		}
	}
	return repeats > 0 && 5*repeats >= len(sample)
}

// isChat reports whether v holds a whole conversation.
func isChat(v value) bool { return isMessage(v.Get("messages").Or(v).At(0)) }

// valuesOf returns the different texts in a field, in the order of their first use.
func valuesOf(sample []value, field string) []string {
	var values []string
	seen := map[string]bool{"": true}
	for _, record := range sample {
		if text := strings.TrimSpace(lookup(record, field).Text()); !seen[text] {
			seen[text] = true
			values = append(values, strings.Clone(text))
		}
	}
	return values
}

// isSpoken reports whether v is a message, in a chat format's words or in others.
func isSpoken(v value) bool {
	if v.Kind() != jsonscan.Object || isMessage(v) {
		return isMessage(v)
	}
	names := fieldNamesOf(v)
	return names.first(speakerNames) != "" && names.first(chatNames) != ""
}

// addMessage adds a record whose role is known.
func (l *messageLayout) addMessage(d *decoder, record value, role simulate.Role) error {
	// A message in a chat format's own words may have tool calls too.
	holder, path := record, l.text
	if outer, inner, nested := strings.Cut(path, "."); nested {
		holder, path = record.Get(outer).Inner(), inner
	}
	text := textField(record, l.text)
	switch {
	case path == "content" && text.IsSet() && roleOf(holder.First("role", "type").Name()) == role,
		path == "content" && role == simulate.Assistant && holder.Get("role").Name() == "assistant":
		return d.message(holder)
	case strings.HasPrefix(l.speaker, l.text+".") && isMessage(text.Inner()):
		return d.message(text.Inner())
	case role == simulate.Tool:
		return d.toolMessage(record, text)
	case text.Kind() == jsonscan.Number, text.Kind() == jsonscan.Bool:
		d.addText(role, text.Text())
		return nil
	}
	return d.content(role, text)
}
