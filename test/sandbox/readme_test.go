package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheTranscriptInTheREADMEIsWhatTheCommandPrints(t *testing.T) {
	t.Parallel()
	checkout, err := filepath.Abs("../..")
	must(t, err)
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(checkout, name))
		must(t, err)
		return string(text)
	}
	parts := regexp.MustCompile("(?s)```go\n(.*?)```.*?```console\n\\$ (.*?)\n\\$ steady (.*?) 2>/dev/null\n(.*?)```").
		FindStringSubmatch(read("README.md"))
	if parts == nil {
		t.Fatal("the README has no program followed by an edit and a transcript")
	}
	const library = "github.com/steady/steady"
	dir := edited(t, files{
		"main.go": parts[1], "cdktf.json": `{"app": "go run ."}`, "go.sum": read("go.sum"),
		"go.mod": strings.Replace(read("go.mod"), library, "app", 1) +
			"require " + library + " v0.0.0\nreplace " + library + ` => "` + checkout + `"` + "\n",
	}, nil)
	shell(t, dir, parts[2])

	var progress strings.Builder
	cmd := command(t, dir, strings.Fields(parts[3])...)
	cmd.Stderr = &progress
	out, err := cmd.Output()
	if diff := cmp.Diff(parts[4], string(out)); diff != "" || cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("%v, want status 1 and the transcript:\n%s\n%s\n%s", err, diff, out, &progress)
	}
}
