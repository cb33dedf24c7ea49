package dataset

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cure/extract"
	"cure/internal/table"
)

var optionLike = regexp.MustCompile(`^(incorrect|wrong|distractor|mc1|firstoption)|answer1|^(option|choice)s?.?(text)?$|^targetscores$`)

// noticeUnread warns of signs that the model would not get all of a question.
func (r *reader) noticeUnread() {
	for _, f := range r.named(contextNames) {
		if i := slices.IndexFunc(r.table.Rows, f.filled); i >= 0 && !r.joined {
			r.warnf(i, "the model is not shown %s; if the questions need it, give --question-column %q", r.name(f[0]),
				r.table.Columns[f[0]]+","+r.file.Question[0])
		}
	}
	if len(r.opts.OptionColumns) > 0 {
		return
	}
	next, used := -1, r.used()
	if len(r.each) > 0 {
		next = r.each[len(r.each)-1][0] + 1
	}
	for column, k := range r.keys {
		follows := column == next && endsInLabel(r.table.Columns[column], len(r.each))
		if (follows || optionLike.MatchString(k)) && !slices.Contains(used, column) {
			if i := slices.IndexFunc(r.table.Rows, field{column}.filled); i >= 0 {
				r.warnf(i, "%s is not read; if it holds options, name all their columns with --options-column", r.name(column))
				return
			}
		}
	}
	r.noticeKeys()
}

func endsInLabel(name string, option int) bool {
	words := strings.Fields(strings.ToUpper(strings.ReplaceAll(name, "_", " ")))
	return len(words) > 1 && (words[len(words)-1] == letter(option) || words[len(words)-1] == strconv.Itoa(option+1))
}

// noticeKeys warns if most open questions have a gold that only a choice would have.
func (r *reader) noticeKeys() {
	var letters, golds, first int
	for i, row := range slices.Backward(r.rows) {
		if row.Kind != extract.Choice && row.Gold != "" {
			golds++
			if len(row.Gold) == 1 && 'A' <= row.Gold[0] && row.Gold[0] <= 'J' || slices.Contains(keyNames, r.keys[r.goldCells[i].Column]) {
				letters, first = letters+1, i
			}
		}
	}
	if 2*letters > golds && r.opts.Kind == "" {
		r.warnf(first, "the gold %s seems to name an option, but the row has none; name their columns with --options-column, or label them (A), (B) in the question",
			table.Excerpt(r.rows[first].Gold))
	}
}

// noticeRivals warns where another column could have been meant.
func (r *reader) noticeRivals() {
	if rivals := r.named(slices.Concat(questionNames, vagueQuestionNames)); rivals != nil && !r.joined && !strings.Contains(r.rows[0].Stem, " ") && len(r.rows[0].Stem) < 10 {
		r.warnf(0, "the question is %s; if it should come from %s, give --question-column", table.Excerpt(r.rows[0].Stem), r.name(rivals[0][0]))
	}
	if heading := table.Trim(r.table.Columns[r.question[0][0]]); strings.Contains(heading, " ") && (strings.HasSuffix(heading, "?") || strings.Count(heading, " ") > 5) {
		r.warnf(0, "%s above this row is read as the header; if it is a question, give --no-header", table.Excerpt(heading))
	}
	if r.gold == nil || r.opts.GoldColumn != "" {
		return
	}
	chosen, rivals := r.gold[0][0], r.named([]string{"correct", "expected", "target"})
	if slices.Contains(vagueGoldNames, r.keys[chosen]) {
		rivals = r.named(vagueGoldNames)
	}
	if rivals != nil {
		r.warnf(0, "the gold is read from %s; if it should come from %s, give --gold-column", r.name(chosen), r.name(rivals[0][0]))
	} else if r.keys[chosen] == "key" && r.rows[0].Options == nil {
		r.warnf(0, "the gold is read from %s; if that holds ids, give --id-column", r.name(chosen))
	}
}

// noticeDamage warns of what a program did to a row before it came here.
func (r *reader) noticeDamage() {
	for i, row := range r.rows {
		if strings.ContainsAny(row.Stem, "\f\b") || strings.Contains(row.Stem, "\times") || strings.Contains(row.Stem, "\theta") || strings.Contains(row.Stem, "\text{") {
			r.warnf(i, `the question has a control character where LaTeX such as \frac or \times may have been; in JSON, write each backslash as \\`)
		}
		if row.Kind == extract.Math && r.table.Workbook && date.MatchString(row.Gold) {
			r.warnf(i, "the gold is the date %s; if the spreadsheet made that of a fraction, type it again after an apostrophe", row.Gold)
		}
		if r.table.Separator != "" && len(row.Gold) > 1 && strings.HasSuffix(row.Gold, "?") {
			r.warnf(i, "the gold %s looks like the end of its question; if so, put the question in double quotes", table.Excerpt(row.Gold))
		}
		if len(row.Stem) < 20 && slices.Contains(questionNames, key(row.Stem)) {
			r.warnf(i, "this looks like another header, but is read as a question; put each table in a file of its own")
		}
	}
}
