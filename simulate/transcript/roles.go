package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// A field called "role" or "author" may as well hold a job title or a name, and
// one called anything may hold roles. So its values decide whether it is the speaker.

// likeliestSpeaker returns the field that most often holds a role, or else the first with a speaker's name.
func (l *messageLayout) likeliestSpeaker(sample []value, names fieldNames) string {
	best, most := names.first(speakerNames), 0
	others := slices.Sorted(maps.Keys(names))
	if best != "" && lookup(sample[0], best).Kind() == jsonscan.Object {
		// A speaker who is an object goes by a field of it.
		inner := plainName(best) + "."
		best = cmp.Or(names.first([]string{inner + "name", inner + "username", inner + "id"}), best)
	}
	for _, name := range slices.Concat(speakerNames, kindNames, others[:min(len(others), otherFieldCount)]) {
		field := names[name]
		if field == "" || field == l.text {
			continue
		}
		count := countRoles(sample, field)
		usual := slices.Contains(speakerNames, name) || slices.Contains(kindNames, name)
		twoSided := count.users > 0 && count.assistants > 0 && count.strangers == 0
		if roles := count.users + count.assistants; roles > most && (usual || twoSided) {
			best, most = field, roles
		}
	}
	if count := countRoles(sample, best); count.users > 0 && count.assistants > 0 {
		return best
	}
	for _, name := range others {
		if trial := *l; trial.learnFlag(sample, names[name], false) {
			return names[name]
		}
	}
	return best
}

type roleCount struct{ users, assistants, strangers int }

func countRoles(sample []value, field string) (count roleCount) {
	for _, record := range sample {
		speaker := strings.TrimSpace(lookup(record, field).Text())
		const longest = 100
		role := simulate.Role("")
		if len(speaker) <= longest {
			role = turnRole(speaker)
		}
		switch {
		case role == simulate.User:
			count.users++
		case role == simulate.Assistant:
			count.assistants++
		case role == "" && speaker != "":
			count.strangers++
		}
	}
	return count
}

// assignRoles reports whether the speaker's field tells users from assistants. named is
// true if the caller chose that field, and together if the sample is one conversation.
func (l *messageLayout) assignRoles(sample []value, named, together bool) (bool, error) {
	if l.speaker == "" {
		return false, nil
	}
	speakers, field := valuesOf(sample, l.speaker), plainName(l.speaker)
	has := func(wanted string) bool {
		return slices.ContainsFunc(speakers, func(name string) bool { return strings.EqualFold(name, wanted) })
	}
	if l.user == "" && l.learnFlag(sample, l.speaker, named) {
		return true, nil
	}
	if l.user != "" {
		l.strangers = simulate.Assistant
		if !has(l.user) {
			return false, lacks("speaker", l.user, speakers)
		}
		return true, nil
	}
	l.user = firstWithRole(speakers, simulate.User)

	count := countRoles(sample, l.speaker)
	grouped := together || l.conversation != ""
	chat := !slices.Contains(askNames, plainName(l.text))
	// A field such as "type" may say who wrote a text, and not who speaks in a chat.
	kind := !named && !slices.Contains(speakerNames, field)
	talk := named || chat && !kind && (grouped || field != "role" && field != "author")
	holdsNames := !strings.HasSuffix(field, "type") && !strings.HasSuffix(field, "role")
	switch {
	case len(speakers) == 0:
		return false, nil
	case kind && !grouped && !has("user") && !strings.HasSuffix(plainName(l.text), "content"):
		return false, nil
	case !named && !chat && !grouped && !slices.ContainsFunc(speakers, isAssistant):
		// Beside a prompt, "customer" and "support" are who asks.
		return false, nil
	case count.users > 0 && count.assistants > 0:
		return talk || count.users+count.assistants > count.strangers, nil
	case count.strangers == 0:
		return named || chat && (!kind || count.users > 0), nil
	case talk && count.assistants > 0 && holdsNames:
		// A bot among people.
		l.strangers = simulate.User
		return true, nil
	case named, talk && (together || count.users+count.assistants > 0 || len(speakers) == 2 && grouped):
		user := cmp.Or(l.user, firstWithRole(speakers, ""))
		return false, &unclearSpeakers{l.speaker, speakers, flag("--role", l.speaker+"="+user)}
	}
	return false, nil
}

func isAssistant(name string) bool { return roleOf(name) == simulate.Assistant }

func firstWithRole(speakers []string, role simulate.Role) string {
	for _, name := range speakers {
		if turnRole(name) == role {
			return name
		}
	}
	return ""
}

// unclearSpeakers is the error of messages whose speakers have no usual names.
type unclearSpeakers struct {
	field    string
	speakers []string
	flag     string
}

func (e *unclearSpeakers) Error() string {
	return fmt.Sprintf("%q does not say which messages are the assistant's: found %s; name the user, as in %s",
		e.field, listed(e.speakers), e.flag)
}
