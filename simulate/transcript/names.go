package transcript

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// The usual names of columns and fields, likeliest first, as plainName spells them.
var (
	surePromptNames = []string{"prompt", "text", "messages"}
	// askNames hold only what users ask, and chatNames what anyone says.
	askNames = []string{
		"prompt", "question", "query", "input", "instruction",
		"usermessage", "userprompt", "userinput", "prompts",
	}
	chatNames = []string{
		"content.parts", "content", "text", "message.content", "message.text", "message.data.content",
		"data.content", "message", "utterance", "messagetext", "messagecontent", "messagebody",
		"body", "msg", "parts", "value",
	}
	speakerNames = []string{
		"role", "sender", "author", "speaker", "from", "author.role", "sender.role", "message.role",
		"messagerole", "authorrole", "senderrole", "speakerrole", "sendertype", "authortype",
		"sender.type", "author.type", "actor", "participant", "direction", "authorid", "senderid",
	}
	// kindNames say who speaks only if they hold a role.
	kindNames         = []string{"type", "message.type", "messagetype", "source"}
	conversationNames = []string{
		"conversationid", "convid", "convoid", "threadid", "chatid", "sessionid", "dialogueid", "dialogid",
		"messagetreeid", "threadts", "ticketid", "conversation.id", "conversation", "thread", "session", "chat",
		"conv", "dialogue", "dialog", "ticket", "conversationuuid", "caseid", "callid", "roomid", "channelid",
	}
	messageIDNames = []string{"messageid", "id", "uuid"}
	parentNames    = []string{"parentid", "parentmessageid", "parentuuid", "parent"}
	positionNames  = []string{
		"messageindex", "seq", "sequence", "position", "turnindex", "turnnumber", "utteranceidx", "turn",
	}
	timeNames = []string{
		"timestamp", "createdat", "createtime", "created", "createddate", "tstamp", "ts", "time",
		"datetime", "eventtime", "sentat", "requesttime", "date",
	}
)

// plainName drops what differs between "Session ID", "sessionId" and "session_id".
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// fieldNames maps the plain names of records' fields to their real spelling.
type fieldNames map[string]string

func fieldNamesOf(records ...value) fieldNames {
	names := fieldNames{}
	for _, record := range records {
		names.add("", record, otherFieldDepth)
	}
	return names
}

func (n fieldNames) add(prefix string, object value, depth int) {
	for key, member := range object.Members() {
		if plain := plainName(prefix + key); n[plain] == "" {
			n[plain] = strings.Clone(prefix + key)
		}
		// JSON that a user typed is text, whatever its keys.
		if inner := member.Inner(); depth > 1 && (member.Name() == "" || key == "message" && isMessage(inner)) {
			n.add(prefix+key+".", inner, depth-1)
		}
	}
}

// first returns the first of the usual names that is there, or "".
func (n fieldNames) first(usual []string) string {
	for _, name := range usual {
		if n[name] != "" {
			return n[name]
		}
	}
	return ""
}

// contextName is the field in which data sets keep the passage that a prompt is about.
const contextName = "context"

// takesContext reports whether a prompt under this name is whole only with its
// context. A context that the caller asks for by name is a label.
func takesContext(prompt string, options *Options) bool {
	isContext := func(name string) bool { return plainName(name) == contextName }
	return slices.Contains(askNames, plainName(prompt)) && !slices.ContainsFunc(options.Fields, isContext)
}

// joinLines puts a line break between two parts of a prompt.
func joinLines(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}

// recordTime is timeOf for a record's usual field. It spells the names out, as
// it runs for every record.
func recordTime(record value) time.Time {
	for key, member := range record.Members() {
		switch key {
		case "timestamp", "@timestamp", "created_at", "createdAt", "create_time", "created", "created_date",
			"tstamp", "ts", "time", "datetime", "event_time", "sent_at", "request_time", "date":
			if when := timeOf(member); !when.IsZero() {
				return when
			}
		}
	}
	return time.Time{}
}

func timeOf(v value) time.Time { return timeIn(v.Text()) }

// timeIn reads a time or a day. A small number is a duration, and gives no time.
func timeIn(text string) time.Time {
	if text == "" {
		return time.Time{}
	}
	if when := instantText(text); when.Year() >= 2000 {
		return when
	}
	return time.Time{}
}
