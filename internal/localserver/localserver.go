// Package localserver starts Ollama and llama-server on loopback, each with a
// folder of its own, for tests and benchmarks.
package localserver

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// A Server is a running program.
type Server struct {
	URL string
	PID int

	log    string
	cancel context.CancelFunc
	exited chan struct{}
}

// Stop returns once the program has exited.
func (s *Server) Stop() {
	s.cancel()
	<-s.exited
}

// Log returns what the program has printed so far.
func (s *Server) Log() []byte {
	log, _ := os.ReadFile(s.log)
	return log
}

// Tail returns the end of the log.
func (s *Server) Tail() []byte {
	log := s.Log()
	return log[max(len(log)-3000, 0):]
}

// LlamaServer starts llama-server on a model.
func LlamaServer(ctx context.Context, home, model string, flags ...string) (*Server, error) {
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	args := append([]string{"--model", model, "--host", "127.0.0.1", "--port", port}, flags...)
	return start(ctx, home, "http://127.0.0.1:"+port, "/health", []string{"HOME=" + home}, "llama-server", args...)
}

func freePort(ctx context.Context) (string, error) {
	l, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port), l.Close()
}

// start returns once the server answers at the path ready.
func start(ctx context.Context, home, url, ready string, env []string, program string, args ...string) (*Server, error) {
	log, err := os.Create(filepath.Join(home, program+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	ctx, cancel := context.WithCancel(ctx)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = append(devices(), env...), log, log, 10*time.Second
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) } // so that Ollama stops its runners
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, err
	}
	s := &Server{URL: url, PID: cmd.Process.Pid, log: log.Name(), cancel: cancel, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	for deadline := time.After(2 * time.Minute); !answers(ctx, url+ready); {
		select {
		case <-time.After(50 * time.Millisecond):
			continue
		case <-s.exited:
		case <-deadline:
		}
		s.Stop()
		return nil, fmt.Errorf("%s did not become ready; its log ends with:\n%s", program, s.Tail())
	}
	return s, nil
}

// devices passes on the variables by which a server would find the same GPUs.
func devices() (env []string) {
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "CUDA_VISIBLE_DEVICES"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func answers(ctx context.Context, url string) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return false
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}
