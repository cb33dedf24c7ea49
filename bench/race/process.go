package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"cure/internal/localserver"
)

// child has a hidden command of this program do a job.
func (r *race) child(ctx context.Context, command string, job any, server *localserver.Server) (l lap, _ error) {
	self, err := os.Executable()
	if err != nil {
		return l, err
	}
	home, err := r.freshHome()
	if err != nil {
		return l, err
	}
	p := process{home: home, program: self, args: []string{command}, input: job}
	if server != nil {
		p.server = server.PID
	}
	l.Seconds, l.Memory, err = p.time(ctx, &l)
	return l, err
}

// serve is the other end of child.
func serve[Job any](do func(Job) (lap, error)) error {
	var job Job
	if err := json.NewDecoder(os.Stdin).Decode(&job); err != nil {
		return err
	}
	l, err := do(job)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(l)
}

// A process reads and writes JSON.
type process struct {
	home, program string
	args          []string
	input         any
	// server, if set, is a process whose memory counts as its own.
	server int
}

var warning = regexp.MustCompile(`(?m)^warning: .*\n`)

func (p process) time(ctx context.Context, output any) (seconds float64, peak int64, _ error) {
	input, err := json.Marshal(p.input)
	if err != nil {
		return 0, 0, err
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, p.program, p.args...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), "CURE_HOME="+p.home, "CURE_CONFIG="+os.DevNull), bytes.NewReader(input), &stdout, &stderr
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return 0, 0, err
	}
	exited := make(chan error)
	go func() { exited <- cmd.Wait() }()
	// A server's memory is looked at seldom, since that takes a core from it.
	for tick := time.Tick(5 * time.Second); ; {
		select {
		case <-tick:
			peak = max(peak, resident(p.server))
		case err := <-exited:
			if seconds = time.Since(started).Seconds(); err != nil {
				return 0, 0, fmt.Errorf("%w\n%s", err, stderr.Bytes()[max(stderr.Len()-2000, 0):])
			}
			_, _ = os.Stderr.Write(bytes.Join(warning.FindAll(stderr.Bytes(), -1), nil))
			own := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
			if runtime.GOOS == "linux" {
				own <<= 10
			}
			return seconds, own + max(peak, resident(p.server)), json.Unmarshal(stdout.Bytes(), output)
		}
	}
}

// resident adds up the memory of a process and all its descendants, on Linux.
func resident(root int) (bytes int64) {
	if root == 0 {
		return 0
	}
	parents, pages := map[int]int{}, map[int]int{}
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, _ := os.ReadFile(file) // a process may have ended
		// After the name, which may hold anything, come the fields from the third on.
		const parent, rss = 4 - 3, 24 - 3
		if fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:])); len(fields) > rss {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			parents[pid], _ = strconv.Atoi(fields[parent])
			pages[pid], _ = strconv.Atoi(fields[rss])
		}
	}
	for pid, size := range pages {
		for ; pid > 0; pid = parents[pid] {
			if pid == root {
				bytes += int64(size) * int64(os.Getpagesize())
				break
			}
		}
	}
	return bytes
}
