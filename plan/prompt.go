package plan

import (
	"cmp"
	"strings"
)

func (r *Resource) readInlinePrompt() {
	if prompt := r.Args.Get("prompt"); prompt.Is(Map) {
		r.Prompt = readTemplate(prompt)
	}
}

// readTemplate reads a prompt in any of its forms: an agent file's entry, and
// Java's and Python's serialized objects.
func readTemplate(node *Node) []PromptMessage {
	switch {
	case node.Is(String):
		return []PromptMessage{{Role: "user", Content: node.Text}}
	case node.Is(List):
		messages := make([]PromptMessage, len(node.Items))
		for i, item := range node.Items {
			messages[i] = PromptMessage{Role: strings.ToLower(cmp.Or(item.Get("role").Str(), "user")), Content: messageText(item)}
		}
		return messages
	}
	for _, key := range []string{"template", "messages", "text", "content"} {
		if inner := node.Get(key); inner.Str() != "" || len(inner.Elements()) > 0 || inner.Is(Map) {
			return readTemplate(inner)
		}
	}
	// A serialized template may be empty, and is a bound prompt all the same.
	if empty := cmp.Or(node.Get("template"), node.Get("content")); empty.Is(String) {
		return readTemplate(empty)
	}
	if node.Get("messages").Is(List) {
		return []PromptMessage{}
	}
	return nil
}

func messageText(message *Node) string {
	if content := message.Get("content"); !content.Is(Null) {
		return cmp.Or(content.Written, content.Text)
	}
	var text strings.Builder
	for _, block := range message.Get("blocks").Elements() {
		text.WriteString(block.Get("text").Str())
	}
	return text.String()
}
