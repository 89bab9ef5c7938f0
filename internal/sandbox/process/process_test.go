package process

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestWhatACommandLeavesRunningIsKilledAndIsNoFailure(t *testing.T) {
	// The child inherits the pipe, so the pipe ends when the child does.
	ended, held, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = ended.Close() }()
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c", "sleep 30 & echo done")
	cmd.Stdout, cmd.ExtraFiles = &output, []*os.File{held}
	if err := Run(cmd); err != nil || output.String() != "done\n" {
		t.Errorf("output %q and error %v, want done and none", &output, err)
	}
	_ = held.Close()
	_ = ended.SetReadDeadline(time.Now().Add(10 * time.Second))
	if _, err := ended.Read(make([]byte, 1)); os.IsTimeout(err) {
		t.Error("the child is still running")
	}
}
