package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"routerctl/simulate"
	"routerctl/simulate/transcript/internal/jsonscan"
)

// In these formats a record is a tree of messages, in which an answer or a prompt may have alternatives.

func fitsChatGPT(record value) bool {
	return hasAny(record, "mapping") && hasAny(record, "current_node")
}

// readChatGPT reads a conversation of ChatGPT's data export: the branch that its user last saw.
func readChatGPT(d *decoder, record value) error {
	nodes := map[string]value{}
	for id, node := range record.Get("mapping").Members() {
		nodes[id] = node
	}
	var branch []value
	for id := record.Get("current_node").Name(); nodes[id].Exists(); {
		node := nodes[id]
		delete(nodes, id) // so that a loop of parents ends
		branch, id = append(branch, node.Get("message")), node.Get("parent").Name()
	}
	if branch == nil {
		return errors.New(`"current_node" is no message of "mapping"`)
	}
	var asked []value
	for _, message := range slices.Backward(branch) {
		role := roleOf(message.Get("author").Get("role").Name())
		blocks := chatGPTBlocks(message.Get("content"))
		hidden := message.Get("metadata").Get("is_visually_hidden_from_conversation").Raw() == "true"
		if role == "" || blocks == nil || hidden {
			continue
		}
		if role == simulate.User {
			asked = append(asked, message)
		}
		d.drafts = append(d.drafts, draft{Message: simulate.Message{Role: role, Blocks: blocks}})
	}
	d.conversation(d.about(record))
	requests := d.records[len(d.records)-1].Requests
	for i := range requests {
		if when := recordTime(asked[requests[i].Turn-1]); !when.IsZero() {
			requests[i].Time = when
		}
	}
	return nil
}

func chatGPTBlocks(content value) []simulate.Block {
	var blocks []simulate.Block
	addText := func(text value) {
		if text.Str() != "" {
			blocks = append(blocks, simulate.Block{Type: simulate.TextBlock, Text: text.Str()})
		}
	}
	addText(content.Get("text"))
	for _, part := range content.Get("parts").Items() {
		addText(part.Get("text").Or(part))
		if part.Get("content_type").Name() == "image_asset_pointer" {
			blocks = append(blocks, simulate.Block{Type: simulate.ImageBlock, Media: &simulate.Media{}})
		}
	}
	return blocks
}

func fitsOASST(record value) bool {
	return record.Get("prompt").Get("replies").Kind() == jsonscan.Array
}

// readOASST reads an OpenAssistant tree. Each user message in it is a request, with the messages above it.
func readOASST(d *decoder, record value) error {
	if !fitsOASST(record) {
		return fmt.Errorf(`there is no "prompt" with "replies" in %s`, shape(record))
	}
	tree := replyTree{decoder: d, about: d.about(record)}
	tree.about.id = cmp.Or(record.Get("message_tree_id").Text(), tree.about.id)
	if _, err := tree.visit([]value{record.Get("prompt")}); err != nil {
		return err
	}
	if tree.requests == nil {
		d.add(Record{Skipped: "no user message", Fields: tree.about.fields})
		return nil
	}
	d.add(Record{Requests: tree.requests, Fields: tree.about.fields})
	return nil
}

type replyTree struct {
	*decoder
	about    dialogue
	requests []simulate.Request
}

// visit reads the last of path and what is under it, and reports whether that has a user message.
func (t *replyTree) visit(path []value) (asks bool, err error) {
	node, place := path[len(path)-1], len(t.requests)
	for _, reply := range node.Get("replies").Items() {
		below, err := t.visit(append(path, reply))
		if err != nil {
			return false, err
		}
		asks = asks || below
	}
	if roleOf(node.Get("role").Name()) != simulate.User || asks && t.LastTurn {
		return asks, nil
	}
	if answer := node.Get("replies").At(0); roleOf(answer.Get("role").Name()) == simulate.Assistant {
		path = append(path, answer)
	}
	for _, message := range path {
		if err := t.message(message); err != nil {
			return false, err
		}
	}
	t.conversation(t.about)
	made := t.records[len(t.records)-1].Requests
	t.records = t.records[:len(t.records)-1]
	if len(made) > 0 {
		request := made[len(made)-1]
		request.ID = cmp.Or(node.Get("message_id").Text(), t.about.id)
		request.Conversation, request.Time = t.about.id, recordTime(node)
		t.requests = slices.Insert(t.requests, place, request)
	}
	return true, nil
}
