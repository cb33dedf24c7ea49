package report

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"

	"github.com/ollama/ollama/format"

	"cure/internal/atomicfile"
)

// DefaultConversations is how many bytes of conversations a page holds.
const DefaultConversations = 10_000_000

var (
	//go:embed page/page.html
	pageSource string
	//go:embed page/page.css
	style string
	//go:embed page/math.js
	mathScript string
	//go:embed page/browser.js
	browserScript string

	page = template.Must(template.New("").Funcs(template.FuncMap{
		"px": func(at float64) string { return fmt.Sprintf("%.1f", at) },
	}).Parse(pageSource))
)

// A pageSection is a section with what only the page has.
type pageSection struct {
	section
	Outcome  Outcome
	Charts   []chart
	Settings map[string]string
	Open     bool
}

// WriteHTML writes a page that needs nothing else, with conversations up to
// about so many bytes. It holds private questions, so only its owner may read it.
func (r *Runs) WriteHTML(path string, report *Report, conversations int) error {
	data, kept, all := r.browse(conversations)
	held := "It holds every conversation."
	if kept < all {
		held = fmt.Sprintf("It holds every answer and vote, and %s of conversations: all of those of %s out of %s, disputed ones first.",
			format.HumanBytes(int64(conversations)), questions(kept), whole(all))
	}
	details, overview := report.sections()
	var sections []pageSection
	for _, s := range append(overview, details...) {
		shown := pageSection{section: s, Open: len(sections) == 0 || len(details) <= 3}
		if g := s.group; g != nil {
			shown.Outcome, shown.Charts, shown.Settings = g.Outcome, g.charts(), g.Settings
		}
		sections = append(sections, shown)
	}

	script := mathScript + browserScript
	sum := sha256.Sum256([]byte(script))
	var out bytes.Buffer
	if err := page.Execute(&out, map[string]any{
		"Title": sections[0].Title, "Sections": sections, "Held": held, "Data": data,
		"Style": template.CSS(style), "Script": template.JS(script),
		// Only this script may run, and nothing may be fetched, whatever a question spells.
		"Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
	}); err != nil {
		return err
	}
	return atomicfile.Write(path, out.Bytes(), 0o600)
}
