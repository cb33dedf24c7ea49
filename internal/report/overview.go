package report

import (
	"cmp"
	"fmt"
	"slices"

	"cure/internal/journal"
	"cure/pipeline"
)

// An overview is laid out as the paper's Table 1, with the two means of its Table 2.
type overview struct {
	datasets []string
	kinds    map[string][]string // the data sets in each mean
	most     map[string]int      // questions behind any figure on each data set
	rows     []*row
}

// A row has a figure for some data sets.
type row struct {
	run, method string
	figures     map[string]figure
	difference  bool
}

type figure struct {
	value     float64
	questions int
}

func (o *overview) put(g Group, method string, f figure, difference bool) {
	i := slices.IndexFunc(o.rows, func(r *row) bool { return r.run == g.Run && r.method == method })
	if i < 0 {
		i, o.rows = len(o.rows), append(o.rows, &row{g.Run, method, map[string]figure{}, difference})
	}
	o.rows[i].figures[g.Dataset], o.most[g.Dataset] = f, max(o.most[g.Dataset], f.questions)
}

// add takes a group's figures. The series are those of its run on all data sets.
func (o *overview) add(g Group, run []*series) {
	if !slices.Contains(o.datasets, g.Dataset) {
		kind := map[string]string{pipeline.SystemMath: "reasoning", pipeline.SystemMedical: "knowledge"}[g.set.settings.System]
		o.datasets, o.kinds[kind] = append(o.datasets, g.Dataset), append(o.kinds[kind], g.Dataset)
	}
	focus := g.set.focus()
	for _, m := range g.Methods {
		name := m.series.nameAmong(run, "--scorer-model", "--pool") // which the paper varies with the data
		if slices.ContainsFunc(g.set.series, func(s *series) bool { return s != m.series && s.nameAmong(run, "--scorer-model", "--pool") == name }) {
			name = m.Name
		}
		if m.Accuracy != nil {
			o.put(g, name, figure{m.Accuracy.Estimate, m.graded}, false)
		}
		for _, p := range g.Pairs {
			if p.Test != nil && p.A == focus.name && p.B == m.Name && focus.Method == journal.CURE && (p.Primary || m.Method == "zero-shot") {
				o.put(g, "Δ to "+name, figure{p.Difference.Estimate, p.Questions}, true)
			}
		}
	}
}

func (r *Report) accuracyTable() table {
	o, byRun := overview{kinds: map[string][]string{}, most: map[string]int{}}, map[string][]*series{}
	for _, g := range r.Groups {
		byRun[g.Run] = append(byRun[g.Run], g.set.series...)
	}
	for _, g := range r.Groups {
		if g.graded() {
			o.add(g, byRun[g.Run])
		}
	}
	means := []string{"mean"}
	if o.kinds["mean"] = o.datasets; len(o.datasets) == 1 {
		means = nil
	} else if len(o.kinds["reasoning"]) > 1 && len(o.kinds["knowledge"]) > 1 {
		means = []string{"reasoning", "knowledge", "mean"}
	}
	firstRow := func(run string) int { return slices.IndexFunc(r.Groups, func(g Group) bool { return g.Run == run }) }
	slices.SortStableFunc(o.rows, func(a, b *row) int {
		return cmp.Or(cmp.Compare(firstRow(a.run), firstRow(b.run)), cmp.Compare(one(a.difference), one(b.difference)))
	})
	t := table{Title: "Accuracy in percent (* on fewer questions than others)", Labels: 2, Head: slices.Concat([]string{"run", "method"}, o.datasets, means)}
	for _, r := range o.rows {
		cells := []string{r.run, r.method}
		for _, name := range o.datasets {
			cells = append(cells, o.mean(r, name))
		}
		for _, name := range means {
			cells = append(cells, o.mean(r, o.kinds[name]...))
		}
		t.add(cells...)
	}
	return t
}

// mean is blank unless the row has all the data sets, so that means can be compared.
func (o *overview) mean(r *row, datasets ...string) string {
	sum, mark := 0.0, ""
	for _, name := range datasets {
		f, ok := r.figures[name]
		if !ok {
			return "-"
		}
		if sum += f.value / float64(len(datasets)); f.questions < o.most[name] {
			mark = "*"
		}
	}
	if r.difference {
		return mark + points(sum)
	}
	return fmt.Sprintf("%s%.1f", mark, 100*sum)
}
