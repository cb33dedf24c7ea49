package remote

import (
	"errors"
	"fmt"
	"strings"

	"cure/llm"
	"cure/llm/internal/chat"
)

// longestReply stops a server that ignores the token limit.
const longestReply = 64 << 20

// A Draft is a reply as it arrives.
type Draft struct {
	// Reason is the server's word for why the reply ended. While it is empty,
	// the reply is not complete.
	Reason string
	// The server's counts, which stay 0 if it gives none.
	PromptTokens, CachedTokens, GeneratedTokens int

	probabilities
	req            llm.Request
	text, thinking strings.Builder
	pieces         int
	progress       func()
}

// errEnough ends a stream that has reached its request's Until. A server could
// do that itself, but would not say whether the model had finished instead.
var errEnough = errors.New("the reply has reached its end")

// Add takes the next piece of the reply. After an error, the stream must end with it.
func (d *Draft) Add(text, thinking string) error {
	if d.pieces == 0 {
		text = strings.TrimPrefix(text, d.req.Prefix) // some servers open with it
	}
	if text == "" && thinking == "" {
		return nil
	}
	d.text.WriteString(text)
	d.thinking.WriteString(thinking)
	d.pieces++
	d.progress()
	if _, reached := chat.CutAfter(d.text.String(), d.req.Until); reached {
		d.Reason = string(llm.StopUntil)
		return errEnough
	}
	if d.text.Len()+d.thinking.Len() > longestReply {
		return Final(errors.New("the reply goes on past any token limit"))
	}
	return nil
}

// Empty reports whether nothing of the reply has arrived.
func (d *Draft) Empty() bool { return d.pieces == 0 }

// complete says why the draft is not a whole reply, if it is not.
func (d *Draft) complete() error {
	switch d.Reason {
	case "stop", "length", string(llm.StopUntil):
		return nil
	case "":
		return errors.New("the reply broke off before its end")
	case "content_filter", "tool_calls":
		return Final(fmt.Errorf("the server ended the reply with %q: turn its filters and tools off", d.Reason))
	}
	return fmt.Errorf("the server ended the reply with %q", d.Reason)
}

// reply reads a complete draft. Servers say "length" for a full context as
// they do for the token limit, so only the count tells them apart.
func (d *Draft) reply(cfg Config) (llm.Reply, error) {
	req := d.req
	r := llm.Reply{Stop: llm.StopEnd, PromptTokens: d.PromptTokens, CachedTokens: d.CachedTokens, GeneratedTokens: d.GeneratedTokens}
	if d.Reason != "stop" {
		r.Stop = llm.Stop(d.Reason)
	}
	switch counted := d.GeneratedTokens > 0; {
	case r.Stop == llm.StopLength && (counted && d.GeneratedTokens < req.MaxTokens || !counted && d.pieces == 0 && req.MaxTokens > 1):
		return llm.Reply{}, fmt.Errorf("%w: its %d tokens and an unfinished reply of %d fill the server's context", llm.ErrTooLong, d.PromptTokens, d.GeneratedTokens)
	case cfg.Context > 0 && d.PromptTokens+d.GeneratedTokens > cfg.Context+1: // the last token is not kept
		return llm.Reply{}, fmt.Errorf("%w: its %d tokens and a reply of %d do not fit a context of %d", llm.ErrTooLong, d.PromptTokens, d.GeneratedTokens, cfg.Context)
	case !counted:
		r.GeneratedTokens = d.pieces
	}

	r.Text, _ = chat.CutAfter(d.text.String(), req.Until)
	if r.Thinking = strings.TrimSpace(d.thinking.String()); r.Thinking == "" {
		r.Thinking, r.Text = chat.Split(r.Text, openedThinking(req, r, cfg.Thinks && !req.NoThinking))
	}
	if req.NoThinking && r.Thinking != "" {
		return llm.Reply{}, fmt.Errorf("%w: the model thinks although it is told not to", llm.ErrUnsupported)
	}
	if err := d.fill(req, &r); err != nil {
		return llm.Reply{}, err
	}
	return r, nil
}

// openedThinking guesses whether the server's template opened a thinking
// block, so that the reply starts within one.
func openedThinking(req llm.Request, r llm.Reply, thinks bool) bool {
	if !strings.Contains(r.Text, chat.ThinkClose) {
		return thinks && r.Stop == llm.StopLength
	}
	for _, m := range req.Messages {
		if strings.Contains(m.Content, chat.ThinkClose) {
			return thinks // another model is only quoting
		}
	}
	return true
}
