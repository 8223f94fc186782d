package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
)

// serve speaks Ollama's chat protocol until standard input ends. So it stops
// with the script that holds that pipe, however the script ends.
func serve() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s\n", listener.Addr())

	http.HandleFunc("POST /api/chat", chat)
	ended := make(chan error, 2)
	go func() { ended <- http.Serve(listener, nil) }()
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		ended <- err
	}()
	return <-ended
}

func chat(w http.ResponseWriter, r *http.Request) {
	var call struct {
		Model    string
		Messages []message
	}
	err := json.NewDecoder(r.Body).Decode(&call)
	if err != nil || len(call.Messages) == 0 {
		http.Error(w, "expected a model and its messages", http.StatusBadRequest)
		return
	}
	text, err := reply(call.Model, call.Messages[len(call.Messages)-1].Content)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{ // it fails only if the caller has gone
		"message":           message{"assistant", text},
		"done":              true,
		"done_reason":       "stop",
		"prompt_eval_count": tokensOf(call.Messages...),
		"eval_count":        tokensOf(message{Content: text}),
	})
}

func reply(model, lastMessage string) (string, error) {
	if model == referee {
		return verdict(lastMessage)
	}
	return answer(model, lastMessage), nil
}

func tokensOf(messages ...message) (tokens int) {
	const bytesPerToken, perMessage = 4, 4
	for _, m := range messages {
		tokens += perMessage + len(m.Content)/bytesPerToken
	}
	return tokens
}
