//go:build linux

package sandbox

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A family is a command and all that it starts, which are known by its own temporary folder in their environment.
type family struct {
	t      *testing.T
	cmd    *exec.Cmd
	temp   string
	output *os.File // a pipe would be held open by what is left
}

func startFamily(t *testing.T, cmd *exec.Cmd) *family {
	t.Helper()
	f := &family{t: t, cmd: cmd}
	for _, entry := range cmd.Env {
		if temp, ok := strings.CutPrefix(entry, "TMPDIR="); ok {
			f.temp = temp
		}
	}
	var err error
	f.output, err = os.Create(filepath.Join(t.TempDir(), "output"))
	must(t, err)
	cmd.Stdout, cmd.Stderr = f.output, f.output
	must(t, cmd.Start())
	t.Cleanup(func() {
		for pid := range f.running() {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		t.Logf("output:\n%s", f.said())
		_ = f.output.Close()
	})
	return f
}

// running returns the command line of each, by its process id.
func (f *family) running() map[int]string {
	found := map[int]string{}
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		env, _ := os.ReadFile(dir + "/environ")
		if bytes.Contains(env, []byte("TMPDIR="+f.temp+"/")) || bytes.Contains(env, []byte("TMPDIR="+f.temp+"\x00")) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			line, _ := os.ReadFile(dir + "/cmdline")
			found[pid] = strings.NewReplacer("\x00", " ", "\n", " ").Replace(string(line))
		}
	}
	return found
}

func (f *family) said() string {
	text, _ := os.ReadFile(f.output.Name())
	return string(text)
}

func (f *family) await(what string, done func() bool) {
	f.t.Helper()
	for start := time.Now(); !done(); time.Sleep(200 * time.Millisecond) {
		if time.Since(start) > 5*time.Minute {
			f.t.Fatalf("waited in vain for %s; these run: %v", what, f.running())
		}
	}
}

// awaitPrograms waits for command lines that hold the names. A name after a line break must start one.
func (f *family) awaitPrograms(names ...string) {
	f.t.Helper()
	f.await(strings.Join(names, ", "), func() bool {
		var all string
		for _, line := range f.running() {
			all += "\n" + line
		}
		return !slices.ContainsFunc(names, func(name string) bool { return !strings.Contains(all, name) })
	})
}

func TestAKilledCheckLeavesNoProcess(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		content  files
		programs []string
	}{
		"in the synth": {files{"cdktf.json": `{"app": "trap '' HUP TERM; sleep 1001 & sleep 1002"}`}, []string{"\nsleep 1001", "\nsleep 1002"}},
		"in the apply": {files{"main.tf": `
			resource "aws_iam_user" "a" { name = "a" }
			resource "time_sleep" "a" { create_duration = "1000s" }`,
		}, []string{" apply -json", "terraform-provider-aws_v", "terraform-provider-time_v", "moto_server"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := startFamily(t, command(t, folder(t, tt.content), "check"))
			f.awaitPrograms(tt.programs...)
			must(t, f.cmd.Process.Kill())
			_ = f.cmd.Wait()
			f.await("all to end", func() bool { return len(f.running()) == 0 })
			must(t, os.RemoveAll(f.temp)) // nothing was left to remove the files
		})
	}
}

func TestATerminatedRunTellsTheCommandAndLeavesNoProcess(t *testing.T) {
	t.Parallel()
	const script = `
		(sleep 1001 &)
		setsid sleep 1002 &
		(trap '' TERM; exec sleep 1003) &
		trap 'echo told; exit 9' TERM
		sleep 1004`
	f := startFamily(t, command(t, folder(t, nil), "run", "--", "sh", "-c", script))
	f.awaitPrograms("\nsleep 1001", "\nsleep 1002", "\nsleep 1003", "\nsleep 1004", "moto_server")
	must(t, f.cmd.Process.Signal(syscall.SIGTERM))
	f.await("the command to be told", func() bool { return strings.Contains(f.said(), "told") })
	if err := f.cmd.Wait(); f.cmd.ProcessState.ExitCode() != 9 {
		t.Errorf("%v, want the command's status", err)
	}
	if left := f.running(); len(left) > 0 {
		t.Errorf("left running: %v", left)
	}
}
