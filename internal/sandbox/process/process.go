// Package process runs programs, follows their output, and stops them on Ctrl-C.
package process

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Interrupted is the exit status of a command that was told to stop.
const Interrupted = 130

// UntilInterrupted returns a context that ends on Ctrl-C, or when the process is otherwise told to stop.
// The process is then left to clean up and exit by itself.
func UntilInterrupted() (context.Context, context.CancelFunc) {
	// Otherwise a closed pipe on our output would end the process on the spot.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// Run runs a command made by [exec.CommandContext]. When it ends, or its context does, all that it
// started is killed.
func Run(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 5 * time.Second
	err := cmd.Run()
	if cmd.Process != nil {
		_ = cmd.Cancel()
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil // it succeeded, and something that it had started kept its output open
	}
	return err
}
