// Package run runs a user's command against a fresh local AWS.
package run

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/steady/steady/internal/sandbox/project"
	"github.com/steady/steady/internal/sandbox/workspace"
)

// Command runs args in the working directory, on this process's input and output, and returns the exit status
// as a shell would. ctx bounds only the start: from then on, signals are passed to the command.
func Command(ctx context.Context, args []string) (status int, err error) {
	state, err := findState(".")
	if err != nil {
		return 0, err
	}
	if state != "" {
		return 0, fmt.Errorf("this folder holds Terraform state (%s), which a run against an empty AWS would overwrite; "+
			"work in a copy without it, or use `steady-sandbox check`", state)
	}
	space, err := workspace.Open()
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, space.Close()) }()
	if err := space.Start(ctx); err != nil {
		return 0, err
	}
	// The shell looks the command up on the new PATH, and exits with 127 if it is not there.
	cmd := exec.Command("/bin/sh", append([]string{"-c", `exec "$@"`, "steady-sandbox"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Env = append(space.UserEnv(), workspace.InputVariables()...)
	if status, err = supervise(ctx, cmd); err != nil {
		return 0, err
	}
	if state, _ := findState("."); state != "" {
		fmt.Fprintln(os.Stderr,
			"steady-sandbox: the sandbox is gone; delete its state before you deploy or run again:", state)
	}
	return status, nil
}

func supervise(ctx context.Context, cmd *exec.Cmd) (int, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			// A terminal has sent its Ctrl-C to the command too, and Terraform takes a second as an order to abort.
			if s != os.Interrupt || !inForeground() {
				_ = cmd.Process.Signal(s)
			}
		case err := <-done:
			if cmd.ProcessState == nil {
				return 0, err
			}
			if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
				return 128 + int(status.Signal()), nil
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}

// findState lists the state in or below dir, or returns "". That includes the record of a backend that
// `terraform init` keeps in .terraform.
func findState(dir string) (string, error) {
	const most = 10
	var found []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil && path == dir:
			return err
		case err != nil:
			return nil // what we cannot read, the command cannot either
		case project.IsState(entry.Name()) && len(found) == most:
			found = append(found, "and more")
			return fs.SkipAll
		case project.IsState(entry.Name()):
			found = append(found, path)
		case entry.IsDir() && slices.Contains([]string{".git", ".tools", "node_modules"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
	return strings.Join(found, ", "), err
}
