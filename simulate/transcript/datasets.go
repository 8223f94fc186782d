package transcript

import (
	"fmt"
	"slices"
	"strings"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// In these formats a record is one conversation.

func (d *decoder) about(record value) dialogue {
	return dialogue{
		id:     record.First("id", "custom_id", "question_id", "conversation_id").Text(),
		time:   recordTime(record),
		fields: d.fields(record),
	}
}

// readChat reads OpenAI chat and Anthropic Messages.
func readChat(d *decoder, record value) error {
	if tokens := gradedTokens(record); tokens != nil {
		return d.graded(record, tokens)
	}
	about := d.about(record)
	about.args = promptArgs(record)
	return d.chat(record, about)
}

func (d *decoder) chat(body value, about dialogue) error {
	d.system(body.Get("system"))
	if err := d.messagesUnder(body, "messages"); err != nil {
		return err
	}
	about.model, about.tools = body.Get("model").Str(), d.tools(body)
	d.conversation(about)
	return nil
}

// readBatch reads the input of OpenAI's and Anthropic's batch APIs.
func readBatch(d *decoder, record value) error {
	body := record.First("body", "params").Inner()
	about := dialogue{id: record.Get("custom_id").Text(), fields: d.fields(record, body)}
	switch url := record.Get("url").Name(); {
	case !body.Exists():
		return fmt.Errorf(`there is no "body" in %s`, shape(record))
	case body.Get("messages").Exists() || strings.HasSuffix(url, "/chat/completions"):
		return d.chat(body, about)
	case url == "" || strings.HasSuffix(url, "/responses"):
		return d.responses(body, about)
	}
	d.skip(notChat)
	return nil
}

const notChat = "not a chat call"

func readShareGPT(d *decoder, record value) error {
	d.system(record.Get("system"))
	key := "conversations"
	if !record.Get(key).Exists() && record.Get("conversation").Exists() {
		key = "conversation"
	}
	if err := d.messagesUnder(record, key); err != nil {
		return err
	}
	about := d.about(record)
	about.tools = d.tools(record)
	d.conversation(about)
	return nil
}

func readMTBench(d *decoder, record value) error {
	turns := record.Get("turns")
	if turns.Kind() != jsonscan.Array {
		return fmt.Errorf(`there is no list of "turns" in %s`, shape(record))
	}
	if err := d.spokenList(turns, func() error { return d.addTurns(turns) }); err != nil {
		return err
	}
	d.conversation(d.about(record))
	return nil
}

func (d *decoder) addTurns(turns value) error {
	for i, turn := range turns.Items() {
		var err error
		switch {
		case isMessage(turn):
			err = d.message(turn)
		case turn.IsSet():
			err = d.content(simulate.User, turn)
		default:
			err = fmt.Errorf("expected text, but found %s", shape(turn))
		}
		if err != nil {
			return fmt.Errorf("turn %d: %w", i+1, err)
		}
	}
	return nil
}

func readAlpaca(d *decoder, record value) error {
	instruction, input := record.Get("instruction"), record.Get("input")
	if instruction.Kind() != jsonscan.String {
		return fmt.Errorf(`there is no text for "instruction" in %s`, shape(record))
	}
	d.system(record.Get("system"))
	for i, pair := range record.Get("history").Items() {
		if pair.At(0).Kind() != jsonscan.String || pair.At(1).Kind() != jsonscan.String {
			return fmt.Errorf(`item %d of "history" should be a pair of strings, but is %s`, i+1, shape(pair))
		}
		d.addText(simulate.User, pair.At(0).Str())
		d.addText(simulate.Assistant, pair.At(1).Str())
	}
	prompt := joinLines(instruction.Str(), input.Text())
	if context := record.Get(contextName).Str(); context != "" && takesContext("instruction", d.Options) {
		prompt = joinLines(prompt, context)
	}
	d.addText(simulate.User, prompt)
	if output := record.First("output", "response"); output.IsSet() {
		d.addText(simulate.Assistant, output.Text())
	}
	d.conversation(d.about(record))
	return nil
}

// readField reads a record of no known format, whose prompt is the given value.
func (d *decoder) readField(record, prompt value) error {
	if prompt.Kind() == jsonscan.Null || prompt.Raw() == `""` {
		d.skip(emptyPrompt)
		return nil
	}
	if err := d.addPrompt(prompt); err != nil {
		return err
	}
	// A "system" of one word is likelier the name of a program.
	if system := record.First("system_prompt", "system"); strings.Contains(system.Name(), " ") && system != prompt {
		d.prependSystem(system.Str())
	}
	d.conversation(d.about(record))
	return nil
}

// prependSystem puts the system prompt that stands beside a prompt before its messages, unless they have their own.
func (d *decoder) prependSystem(text string) {
	if text == "" || len(d.drafts) == 0 || d.drafts[0].Role == simulate.System {
		return
	}
	system := simulate.Message{Role: simulate.System, Blocks: d.textBlocks(text)}
	d.drafts = slices.Insert(d.drafts, 0, draft{Message: system})
}

const emptyPrompt = "an empty prompt"
