package backend_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"cure/internal/backend"
	"cure/internal/badinput"
	"cure/internal/fakeserver"
	"cure/internal/testserver"
	"cure/llm"
	"cure/retrieval"
)

// replace answers some paths with a text.
func replace(texts map[string]string) fakeserver.Hook {
	return func(w http.ResponseWriter, _ *http.Request, r fakeserver.Request) bool {
		text, ok := texts[r.Path]
		if ok {
			_, _ = fmt.Fprint(w, text)
		}
		return ok
	}
}

func script(reply func(fakeserver.Stream)) fakeserver.Hook {
	return func(w http.ResponseWriter, _ *http.Request, r fakeserver.Request) bool {
		if r.Chats() {
			reply(fakeserver.Stream{Writer: w, Request: r})
		}
		return r.Chats()
	}
}

func TestEverySettingIsSent(t *testing.T) {
	const messages = `"messages":[{"content":"You are a helpful assistant.","role":"system"},{"content":"hi","role":"user"}]`
	for kind, want := range map[string]string{
		backend.Ollama: `{` + messages + `,"model":"chat:latest","options":{"frequency_penalty":0,"min_p":0,"num_ctx":8192,"num_predict":9,` +
			`"presence_penalty":0,"repeat_last_n":0,"repeat_penalty":1,"seed":0,"temperature":0,"top_k":0,"top_p":1,"typical_p":1},"shift":false,"truncate":false}`,
		backend.OpenAI: `{"chat_template_kwargs":{"date_string":"26 Jul 2024"},"frequency_penalty":0,"max_tokens":9,` + messages + `,"min_p":0,"model":"chat:latest",` +
			`"presence_penalty":0,"repetition_penalty":1,"seed":0,"stream":true,"stream_options":{"include_usage":true},"temperature":0,"top_k":-1,"top_p":1}`,
	} {
		s := fakeserver.Start(t, nil)
		generate(t, start(t, open(t, on(kind, s), &warnings{})), request(0, 9, "hi"))
		if got, _ := json.Marshal(s.Requests(fakeserver.Request.Chats)[0].Body.Value()); string(got) != want {
			t.Errorf("%s got\n%s, want\n%s", kind, got, want)
		}
	}
}

func TestAnUnknownServerIsSentThePapersOrderAndRecorded(t *testing.T) {
	s := fakeserver.Start(t, replace(map[string]string{"/v1/models": `{"data":[{"id":"chat:latest"},{"id":"embedding:latest"}]}`}))
	b := open(t, on(backend.OpenAI, s), &warnings{})
	generate(t, start(t, b), request(0, 9, "hi"))
	if sent := s.Requests(fakeserver.Request.Chats)[0].Body; sent.Get("samplers").Raw != `["temperature","top_p"]` || len(b.Describe().Deviations) != 1 {
		t.Errorf("sent %s, recorded %q", sent, b.Describe().Deviations)
	}
}

func TestThinkingIsFoundWhereverItIs(t *testing.T) {
	for _, c := range []struct {
		kind, model, field, first, second, reason, thinking, text string
	}{
		{backend.Ollama, "chat", "thinking", "hm", "7", "stop", "hm", "7"},
		{backend.Ollama, "chat", "thinking", `\boxed{1}`, "", "length", `\boxed{1}`, ""},
		{backend.Ollama, "chat", "content", "<think>hm</th", "ink>\n7", "stop", "hm", "7"},
		{backend.OpenAI, "any", "reasoning", "hm", "7", "stop", "hm", "7"},
		{backend.OpenAI, "any", "reasoning_content", "hm", "7", "stop", "hm", "7"},
		{backend.OpenAI, "any", "content", `<think>\boxed{1}`, " or", "length", `\boxed{1} or`, ""},
		{backend.OpenAI, "any", "content", "hm</think>", "7", "stop", "hm", "7"},
		{backend.OpenAI, "DeepSeek-R1-0528-Qwen3-8B", "content", `\boxed{1}`, " or", "length", `\boxed{1} or`, ""},
		{backend.OpenAI, "Qwen3-8B", "content", `\boxed{1}`, " or", "length", "", `\boxed{1} or`},
		{backend.OpenAI, "Qwen3-4B-Instruct-2507", "content", `\boxed{1}`, " or", "length", "", `\boxed{1} or`},
	} {
		list := replace(map[string]string{"/v1/models": fmt.Sprintf(`{"data":[{"id":%q},{"id":"embedding:latest"}]}`, c.model)})
		reply := script(func(s fakeserver.Stream) {
			s.Piece(c.field, c.first)
			s.Piece("content", c.second)
			s.End(c.reason, 9)
		})
		config := on(c.kind, fakeserver.Start(t, func(w http.ResponseWriter, raw *http.Request, r fakeserver.Request) bool {
			return reply(w, raw, r) || list(w, raw, r)
		}))
		config.Chat.Model = c.model
		if r := generate(t, start(t, open(t, config, &warnings{})), request(0, 9, "hi")); r.Thinking != c.thinking || r.Text != c.text {
			t.Errorf("%+v: got %+v", c, r)
		}
	}
}

func TestTheLimitIsLeftToAServerThatWantsRoomForIt(t *testing.T) {
	for _, refusal := range []string{
		"This model's maximum context length is 4096 tokens. However, you requested 8202 tokens (10 in the messages, 8192 in the completion).",
		"Requested token count exceeds the model's maximum context length of 4096 tokens.",
		"max_tokens=8192 cannot be greater than max_model_len=max_total_tokens=4096. Please request fewer output tokens.",
		"'max_tokens' or 'max_completion_tokens' is too large: 8192.",
	} {
		s := fakeserver.Start(t, script(func(s fakeserver.Stream) {
			switch {
			case s.Request.Body.Get("max_tokens").Exists() || s.Request.LastTurn() == "long":
				fakeserver.Refuse(s.Writer, http.StatusBadRequest, refusal)
			case s.Request.LastTurn() == "endless":
				s.Piece("content", "and so on")
				s.End("length", 4086)
			default:
				s.Reply("7")
			}
		}))
		g := start(t, open(t, on(backend.OpenAI, s), &warnings{}))
		if r := generate(t, g, request(0, 8192, "a", "b", "c")); r.Text != "7" || s.Requests(fakeserver.Request.Chats)[1].Body.Get("messages.#").Int() != 4 {
			t.Errorf("got %+v", r)
		}
		for _, turn := range []string{"long", "endless"} {
			if _, err := g.Generate(t.Context(), request(0, 8192, turn)); !errors.Is(err, llm.ErrTooLong) || !strings.Contains(err.Error(), "--max-model-len") {
				t.Errorf("%s: %v", turn, err)
			}
		}
	}
}

func TestAServerThatDoesNotStreamOrCount(t *testing.T) {
	var w warnings
	s := fakeserver.Start(t, script(func(s fakeserver.Stream) {
		s.Writer.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(s.Writer, `{"error":null,"choices":[{"message":{"content":"7"},"finish_reason":"stop"}]}`)
	}))
	if r := generate(t, start(t, open(t, on(backend.OpenAI, s), &w)), request(0, 9, "hi")); r.Text != "7" || !strings.Contains(w.String(), "does not count tokens") {
		t.Errorf("got %+v and the warnings %q", r, &w)
	}
}

func TestOllamaFailuresThatWouldRecurAreNotRetried(t *testing.T) {
	for want, reply := range map[string]func(fakeserver.Stream){
		`the model wrote "3" 31 times in a row`: func(s fakeserver.Stream) {
			for range 31 {
				s.Piece("content", "3")
			}
		},
		"lower --ctx (now 8192)": func(s fakeserver.Stream) {
			fakeserver.Refuse(s.Writer, http.StatusInternalServerError, "model requires more system memory (9 GiB) than is available (4 GiB)")
		},
	} {
		s := fakeserver.Start(t, script(reply))
		_, err := start(t, open(t, on(backend.Ollama, s), &warnings{})).Generate(t.Context(), request(0, 99, "hi"))
		if n := len(s.Requests(func(r fakeserver.Request) bool { return r.LastTurn() == "hi" })); err == nil || !strings.Contains(err.Error(), want) || n != 1 {
			t.Errorf("got %v after %d requests, want %q", err, n, want)
		}
	}
}

func TestAReplyThatOllamaBreaksOffIsDrawnAgain(t *testing.T) {
	s := fakeserver.Start(t, script(func(s fakeserver.Stream) {
		if s.Request.Body.Get("options.seed").Int() != 0 {
			s.Reply("7")
			return
		}
		for range 31 {
			s.Piece("content", "3")
		}
	}))
	if r := generate(t, start(t, open(t, on(backend.Ollama, s), &warnings{})), request(0.6, 99, "hi", "", "again")); r.Text != "7" {
		t.Errorf("got %+v", r)
	}
	if turn := s.Requests(fakeserver.Request.Chats)[0].Body.Get("messages.2.content").Str; turn != " " {
		t.Errorf("an empty turn was sent as %q, and a template without .Messages would drop the one before", turn)
	}
}

func TestAStreamThatEndsBeforeItsCountsIsNotComplete(t *testing.T) {
	s := fakeserver.Start(t, script(func(s fakeserver.Stream) { s.Raw(`{"choices":[{"delta":{"content":"7"},"finish_reason":"length"}]}`) }))
	if r, err := start(t, open(t, on(backend.OpenAI, s), &warnings{})).Generate(t.Context(), request(0, 99, "hi")); err == nil {
		t.Errorf("got %+v", r)
	}
}

func TestAServerThatComesBackWithAnotherModelIsRefused(t *testing.T) {
	cut, other := fakeserver.Fail("cut", fakeserver.Request.Chats), replace(map[string]string{"/v1/models": `{"data":[{"id":"chat:latest","root":"other"}]}`})
	s := fakeserver.Start(t, func(w http.ResponseWriter, raw *http.Request, r fakeserver.Request) bool {
		return r.Number == 0 && cut(w, raw, r) || r.Number > 0 && other(w, raw, r)
	})
	if r, err := start(t, open(t, on(backend.OpenAI, s), &warnings{})).Generate(t.Context(), request(0, 99, "hi")); !errors.Is(err, llm.ErrUnusable) {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestFewerRequestsGoToAServerWhoseSlotsShareAFullContext(t *testing.T) {
	var flying atomic.Int32
	var w warnings
	c := on(backend.OpenAI, fakeserver.Start(t, script(func(s fakeserver.Stream) {
		before := flying.Add(1)
		time.Sleep(300 * time.Millisecond)
		if after := flying.Add(-1); before > 1 || after > 0 {
			s.Raw(`{"error":{"message":"Context size has been exceeded."}}`)
			return
		}
		s.Reply("7")
	})))
	c.Parallel, c.Attempts = 4, 4
	if together(t, start(t, open(t, c, &w)), 4, 9); strings.Count(w.String(), "fewer are sent") != 1 {
		t.Errorf("warned %q", &w)
	}
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	for _, kind := range servers {
		var flying, most atomic.Int32
		c := on(kind, fakeserver.Start(t, script(func(s fakeserver.Stream) {
			for n := flying.Add(1); n > most.Load(); {
				most.CompareAndSwap(most.Load(), n)
			}
			for most.Load() < 3 {
				time.Sleep(time.Millisecond)
			}
			time.Sleep(5 * time.Millisecond)
			flying.Add(-1)
			s.Reply("7")
		})))
		c.Parallel = 3
		together(t, start(t, open(t, c, &warnings{})), 20, 9)
		if most.Load() != 3 {
			t.Errorf("%s had %d requests at once", kind, most.Load())
		}
	}
}

func together(t *testing.T, g llm.Generator, n, maxTokens int) {
	var all sync.WaitGroup
	for range n {
		all.Go(func() { generate(t, g, request(0, maxTokens, story)) })
	}
	all.Wait()
}

func TestOnlyASerialOllamaGetsTheWarning(t *testing.T) {
	for parallel, want := range map[int]int{1: 1, 2: 0} {
		t.Run(fmt.Sprint(parallel), func(t *testing.T) {
			url, _ := testserver.Ollama(t, parallel)
			var w warnings
			c := backend.Config{Chat: backend.Place{Backend: backend.Ollama, URL: url, Model: "smollm2-135m"}, Embedding: backend.Place{Backend: backend.Ollama, URL: url, Model: "minilm"}}
			together(t, start(t, open(t, c, &w)), 12, 16)
			if n := strings.Count(w.String(), "OLLAMA_NUM_PARALLEL"); n != want {
				t.Errorf("warned %q", &w)
			}
		})
	}
}

func TestProblemsAreFoundBeforeAnyQuestionIsSent(t *testing.T) {
	elsewhere := fakeserver.Start(t, nil)
	refuse := func(status string) fakeserver.Hook {
		return fakeserver.Fail(status, func(fakeserver.Request) bool { return true })
	}
	for _, c := range []struct {
		kind, chat, embedding string
		hook                  fakeserver.Hook
		want                  string
	}{
		{backend.Ollama, "", "embedding", nil, "fetch it with: ollama pull qwen2.5:7b-instruct-q8_0\n  or give --model one that it has: chat:latest, "},
		{backend.Ollama, "chat", "", nil, "ollama pull qwen3-embedding:0.6b-q8_0"},
		{backend.Ollama, "./my.gguf", "embedding", nil, "`ollama create`"},
		{backend.Ollama, "embedding", "embedding", nil, "cannot write replies"},
		{backend.Ollama, "chat", "chat", nil, "is not an embedding model"},
		{backend.Ollama, "gpt-oss:120b-cloud", "embedding", nil, "is a cloud model"},
		{backend.Ollama, "chat", "embedding", replace(map[string]string{"/api/show": `{"remote_host":"somewhere"}`}), "is a cloud model"},
		{backend.Ollama, "chat", "embedding", replace(map[string]string{"/api/version": `{"version":"0.9.6"}`}), "upgrade it"},
		{backend.Ollama, "chat", "embedding", refuse("404"), "use --backend openai"},
		{backend.OpenAI, "qwen3-8b", "", nil, "as in: --model chat:latest"},
		{backend.OpenAI, "", "", replace(map[string]string{"/v1/models": `{"data":[{"id":"one"}]}`}), "--embed-backend llama after: cure pull qwen3-embedding-0.6b"},
		{backend.OpenAI, "", "", replace(map[string]string{"/v1/models": `{"data":[{"id":"one","owned_by":"library"}]}`}), "use --backend ollama"},
		{backend.OpenAI, "", "", replace(map[string]string{"/v1/models": `{"data":[]}`}), "serves no model"},
		{backend.OpenAI, "", "", replace(map[string]string{
			"/v1/models": `{"data":[{"id":"me/one","owned_by":"me"}]}`, "/api/tags": fmt.Sprintf(`{"models":[{"digest":"%064d"}]}`, 1),
		}), "use --backend ollama"},
		{backend.OpenAI, "", "", refuse("401"), "set OPENAI_API_KEY"},
		{backend.OpenAI, "", "", refuse("404"), "ends in /v1"},
		{backend.OpenAI, "", "", func(w http.ResponseWriter, raw *http.Request, r fakeserver.Request) bool {
			http.Redirect(w, raw, elsewhere.URL+r.Path, http.StatusTemporaryRedirect)
			return true
		}, "redirects are not followed"},
	} {
		s := fakeserver.Start(t, c.hook)
		config := on(c.kind, s)
		config.Chat.Model, config.Embedding.Model = c.chat, c.embedding
		if _, err := tryOpen(t, config, &warnings{}); !badinput.Is(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	if sent := elsewhere.Requests(func(fakeserver.Request) bool { return true }); len(sent) > 0 {
		t.Errorf("a redirect was followed to %s", sent[0].Path)
	}
}

func TestAServerThatIsLoadingIsWaitedFor(t *testing.T) {
	for _, kind := range servers {
		s := fakeserver.Start(t, fakeserver.Fail("503", func(r fakeserver.Request) bool { return r.Number == 0 }))
		if d := open(t, on(kind, s), &warnings{}).Describe(); d.Chat.Name != fakeserver.Chat {
			t.Errorf("got %+v", d)
		}
	}
}

func TestQwen3OnAServerEmbedsQueriesApart(t *testing.T) {
	s := fakeserver.Start(t, replace(map[string]string{
		"/v1/models": `{"data":[{"id":"Qwen/Qwen3-Embedding-0.6B"},{"id":"Qwen/Qwen2.5-7B"},{"id":"Qwen/Qwen2.5-7B-Instruct"}]}`,
		"/api/tags":  `{"models":[{"name":"qwen2.5:7b-instruct-q8_0"},{"name":"qwen3-embedding:0.6b-q8_0"}]}`,
		"/api/show":  `{"model_info":{"general.architecture":"qwen3"}}`,
	}))
	for _, kind := range servers {
		c := on(kind, s)
		c.Chat.Model, c.Embedding.Model = "", ""
		b := open(t, c, &warnings{})
		_, err := b.Search(t.Context(), retrieval.Search{Pool: []string{"1", "2"}, Queries: []string{"1"}, K: 1, Instruction: retrieval.Instruction})
		sent := s.Requests(fakeserver.Request.Embeds)
		slices.Reverse(sent)
		if err != nil || sent[0].Body.Get("input.2").Str != retrieval.Instruction+"1" || !strings.Contains(strings.ToLower(b.Describe().Chat.Name), "instruct") {
			t.Errorf("%s: %v; sent %s to %+v", kind, err, sent[0].Body, b.Describe())
		}
	}
}

func TestOllamaPullsWhatItLacks(t *testing.T) {
	s := fakeserver.Start(t, func(w http.ResponseWriter, _ *http.Request, r fakeserver.Request) bool {
		stream := fakeserver.Stream{Writer: w, Request: r}
		switch {
		case r.Path != "/api/pull":
			return false
		case r.Body.Get("model").Str != "qwen3:8b-q4_K_M":
			stream.Raw(`{"error":"pull model manifest: file does not exist"}`)
		case r.Number == 0:
			stream.Raw(`{"digest":"a","total":10,"completed":4}`)
		default:
			stream.Raw(`{"digest":"a","total":10,"completed":10}`)
			stream.Raw(`{"status":"success"}`)
		}
		return true
	})
	var done int64
	pull := func(name string) (backend.Served, error) {
		return backend.Pull(t.Context(), on(backend.Ollama, s), name, func(now, _ int64) { done = now })
	}
	if m, err := pull("chat"); err != nil || m.Name != fakeserver.Chat || done != 0 {
		t.Errorf("got %+v, %v", m, err)
	}
	if m, err := pull("qwen3-8b:q4_k_m"); err != nil || m.Name != "qwen3:8b-q4_K_M" || done != 10 {
		t.Errorf("got %+v, %v after %d bytes", m, err, done)
	}
	if _, err := pull("nothing"); !badinput.Is(err) || !strings.Contains(err.Error(), "has no nothing") {
		t.Error(err)
	}
}
