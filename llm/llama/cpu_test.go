//go:build linux && amd64

package llama_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestAnOlderCPUGetsAMessage(t *testing.T) {
	if _, err := exec.LookPath("qemu-x86_64"); err != nil || !hasKernel {
		t.Skip("it needs qemu-x86_64, and a build for AVX2")
	}
	out, err := exec.CommandContext(t.Context(), "qemu-x86_64", "-cpu", "Nehalem", os.Args[0], "-test.run=^$").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "built for a newer CPU, and this one lacks avx2") {
		t.Errorf("got %v:\n%s", err, out)
	}
}
