package gguf

import (
	"fmt"
	"regexp"
	"strconv"
)

var partName = regexp.MustCompile(`^(.*)-\d{5}-of-(\d{5})\.gguf$`)

// Parts returns, in order, the names of all files of the model that has a
// file of this name.
func Parts(name string) []string {
	m := partName.FindStringSubmatch(name)
	if m == nil || m[2] == "00000" {
		return []string{name}
	}
	n, _ := strconv.Atoi(m[2])
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf("%s-%05d-of-%s.gguf", m[1], i+1, m[2])
	}
	return parts
}
