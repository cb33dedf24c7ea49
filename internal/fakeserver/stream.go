package fakeserver

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// A Stream writes a reply in the API that its request used.
type Stream struct {
	Writer  http.ResponseWriter
	Request Request
}

// Raw sends one event as it is given.
func (s Stream) Raw(data string) {
	if s.Request.ollama() {
		_, _ = fmt.Fprintln(s.Writer, data)
	} else {
		s.Writer.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(s.Writer, "data: %s\n\n", data)
	}
	s.Writer.(http.Flusher).Flush()
}

func (s Stream) event(value any) {
	data, _ := json.Marshal(value)
	s.Raw(string(data))
}

// Piece sends some text in a field of the message, such as "content".
func (s Stream) Piece(field, text string) {
	if s.Request.ollama() {
		s.event(object{"message": object{"role": "assistant", field: text}, "done": false})
	} else {
		s.event(object{"choices": []object{{"delta": object{field: text}, "finish_reason": nil}}})
	}
}

// End says that the reply is complete, for a reason such as "stop", after a prompt of 10 tokens.
func (s Stream) End(reason string, generated int) {
	if s.Request.ollama() {
		s.event(object{"done": true, "done_reason": reason, "prompt_eval_count": 10, "eval_count": generated})
		return
	}
	s.event(object{"choices": []object{{"delta": object{"content": nil}, "finish_reason": reason}}})
	s.event(object{"choices": []object{}, "usage": object{"prompt_tokens": 10, "completion_tokens": generated}})
	s.Raw("[DONE]")
}

// Reply sends a whole reply.
func (s Stream) Reply(pieces ...string) {
	for _, text := range pieces {
		s.Piece("content", text)
	}
	s.End("stop", len(pieces)+1)
}
