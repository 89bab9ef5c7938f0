package slimschema

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os/exec"
	"strings"
	"sync"
	"syscall"
)

// launcher becomes the provider, and leaves behind a shell that kills it when its input closes. We hold the
// other end of that pipe, so the provider dies with us even if we are killed outright.
const launcher = `exec 3<&0
(read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 &
exec "$0" </dev/null 3<&-`

// Pool keeps real providers running between uses. The engine starts one for each step of each command, and
// starting is most of a provider's work. The engine configures the provider anew at each use, as it does one
// that runs with -debug.
//
// The pool and a relay exchange JSON values: a request, a grant, and then either true from the relay, which
// gives the provider back, or another grant with the reason why the provider stopped.
type Pool struct {
	// Program is the running program under a provider's name, for the engine to start.
	Program string
	// Env is to be added to the engine's environment.
	Env []string

	listener net.Listener
	provider string

	mu      sync.Mutex
	running map[*process]bool // to whether a relay has it
}

// request is the folder and the environment in which the engine would have started the provider.
type request struct {
	Dir string
	Env []string
}

// grant is the socket of a provider that no other relay has, or the reason why there is none.
type grant struct{ Socket, Failure string }

type process struct {
	cmd    *exec.Cmd
	socket string
	ended  chan struct{}
	stderr bytes.Buffer // to be read once ended is closed
}

// Kill ends all the providers, and waits until they are gone. The pool can still be used.
func (p *Pool) Kill() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for provider := range p.running {
		_ = provider.cmd.Process.Kill()
		<-provider.ended
	}
	clear(p.running)
}

// Close ends the pool and its providers.
func (p *Pool) Close() {
	_ = p.listener.Close()
	p.Kill()
}

func (p *Pool) accept() {
	for {
		conn, err := p.listener.Accept()
		if err != nil {
			return
		}
		go func() {
			if err := p.serve(conn); err != nil {
				_ = json.NewEncoder(conn).Encode(grant{Failure: err.Error()})
			}
			_ = conn.Close()
		}()
	}
}

func (p *Pool) serve(relay io.ReadWriter) error {
	var req request
	decoder := json.NewDecoder(relay)
	if err := decoder.Decode(&req); err != nil {
		return err
	}
	provider, err := p.take(req)
	if err != nil {
		return err
	}
	_ = json.NewEncoder(relay).Encode(grant{Socket: provider.socket})

	var done bool
	answered := make(chan error, 1)
	go func() { answered <- decoder.Decode(&done) }()
	select {
	case <-provider.ended:
		return fmt.Errorf("the provider stopped:\n%s", &provider.stderr)
	case err := <-answered:
		if err != nil { // the relay was killed, perhaps in the middle of a call
			return provider.cmd.Process.Kill()
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running[provider] {
		p.running[provider] = false
	}
	return nil
}

func (p *Pool) take(req request) (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for provider, taken := range p.running {
		if !taken && provider.cmd.Dir == req.Dir {
			p.running[provider] = true
			return provider, nil
		}
	}
	provider, err := start(p.provider, req)
	if err == nil {
		p.running[provider] = true
	}
	return provider, err
}

func start(program string, req request) (*process, error) {
	cmd := exec.Command("/bin/sh", "-c", launcher, program)
	provider := &process{cmd: cmd, ended: make(chan struct{})}
	// Unless told otherwise, a provider logs every call in full. One that lasts must also collect its garbage.
	cmd.Env = append(req.Env, "TF_LOG_SDK=off", "TF_LOG_PROVIDER_AWS=off", "GOGC=150")
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = req.Dir, &provider.stderr, &syscall.SysProcAttr{Setpgid: true}
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	go func() {
		_ = cmd.Wait()
		close(provider.ended)
	}()
	rest, ok := strings.CutPrefix(line, handshake)
	if !ok {
		_ = cmd.Process.Kill()
		<-provider.ended
		return nil, fmt.Errorf("the provider's first line is %q:\n%s", line, &provider.stderr)
	}
	provider.socket, _, _ = strings.Cut(rest, "|")
	return provider, nil
}
