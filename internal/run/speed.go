package run

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"cure/internal/atomicfile"
	"cure/internal/journal"
)

// enoughToTime is the fewest replies from which a speed is recorded.
const enoughToTime = 8

// A speed is that of a model's latest run. It is zero if there was none.
type speed struct {
	Seconds float64 `json:"seconds_per_reply"`
	Tokens  float64 `json:"tokens_per_reply"`
}

func (j Job) speedFile() string {
	sum := sha256.Sum256([]byte(j.Backend.Describe().Chat.Digest))
	return filepath.Join(j.Home, "speeds", fmt.Sprintf("%x.json", sum[:8]))
}

func (j Job) speed() (s speed) {
	if data, err := os.ReadFile(j.speedFile()); j.Home == "" || err != nil || json.Unmarshal(data, &s) != nil || s.Tokens < 1 {
		return speed{}
	}
	return s
}

// recordSpeed passes over a job with scores, which are no replies. A failure costs only an estimate.
func (j Job) recordSpeed(u journal.Usage) {
	n := float64(u.Generations)
	if j.Home != "" && n >= enoughToTime && !j.any(scores) && os.MkdirAll(filepath.Dir(j.speedFile()), 0o755) == nil {
		_ = atomicfile.WriteJSON(j.speedFile(), speed{u.Busy.Seconds() / n, float64(u.GeneratedTokens) / n}, 0o644)
	}
}

// tokens returns the likely length of a reply in a job, at least 1.
func (s speed) tokens(j Job) int { return max(min(int(s.Tokens), j.Solver.Sampling.MaxTokens), 1) }

// seconds returns the likely time for such a reply.
func (s speed) seconds(j Job) float64 {
	return s.Seconds * min(float64(j.Solver.Sampling.MaxTokens)/max(s.Tokens, 1), 1)
}
