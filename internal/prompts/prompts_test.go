package prompts_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cure/internal/badinput"
	"cure/internal/prompts"
	"cure/pipeline"
)

func read(t *testing.T, content string) (set prompts.Set, warnings string, err error) {
	path := filepath.Join(t.TempDir(), "my.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	set, err = prompts.Read(path, func(w string) { warnings += w })
	return set, warnings, err
}

func TestWhatIsPrintedReadsBack(t *testing.T) {
	own := prompts.Set{Prompts: pipeline.Prompts{Correct: "C'est ça", Wrong: "'''\n\"\\", StepByStep: "\n{question} \\boxed{answer} {x}'"}}
	for _, set := range []prompts.Set{{}, own} {
		asJSON, _ := json.Marshal(set.Texts())
		for _, content := range []string{set.TOML(), "\ufeff" + strings.ReplaceAll(set.TOML(), "\n", "\r\n"), string(asJSON)} {
			if got, warnings, err := read(t, content); err != nil || got != set || warnings != "" {
				t.Errorf("got %+v, %q, %v from\n%s", got, warnings, err, content)
			}
		}
	}
}

func TestAFileNeedsOnlyWhatDiffers(t *testing.T) {
	set, warnings, err := read(t, "system_math = 'Rechne.'\nanswer_only = '{question}'")
	if want := map[string]string{"system_math": "Rechne.", "answer_only": "{question}"}; err != nil || !maps.Equal(set.Changed(), want) {
		t.Errorf("got %q, %v", set.Changed(), err)
	}
	if set.System(pipeline.SystemMath) != "Rechne." || set.System(pipeline.SystemMedical) != pipeline.SystemMedical || !strings.Contains(warnings, "my.toml:2: answer_only does not ask for") {
		t.Errorf("got %+v and the warnings %q", set, warnings)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for content, want := range map[string]string{
		"\nreward_rong = 'x'":                     "my.toml:2: reward_rong is no prompt; the names are answer_only, ",
		"step_by_step = 'Solve it'":               "my.toml:1: step_by_step lacks {question}",
		"step_by_step = '{question} {Options}'":   "has the placeholder {Options}, and takes {question}",
		"step_by_step = '{question} { question}'": "has the placeholder { question}",
		"reward_wrong = 'No: {question}'":         "and takes none",
		"judge = '{question}'":                    "lacks {steps}",
		`step_by_step = "{question} \boxed{}"`:    "use single quotes",
		"reward_wrong = ' '":                      "is empty",
		"reward_wrong = 3":                        "must be a text",
		"judge_yes = 'NO'":                        "two different words",
		"\n\nreward_wrong: no":                    "my.toml:3: ",
		"{\n\"reward_wrong\": no}":                "my.toml:2: ",
		"reward_wrong = 'caf\xe9'":                "UTF-8",
		"# nothing":                               "no prompts",
	} {
		if _, _, err := read(t, content); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}
