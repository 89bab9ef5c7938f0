package scenarios

import (
	"bufio"
	"bytes"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

// loopbackSSH stands in for a new machine's SSH server, since the addresses of the local AWS are made up.
// It takes uploads into home, and runs commands there, for the one key that it has just made.
type loopbackSSH struct {
	t    *testing.T
	home string
}

// startLoopbackSSH returns the server's home folder, and the connection that reaches it.
func startLoopbackSSH(t *testing.T, s *scenario.Scenario) (string, *constructs.Connection) {
	t.Helper()
	newKey := func() (ed25519.PrivateKey, ssh.Signer) {
		_, key, err := ed25519.GenerateKey(nil)
		s.Check(err)
		signer, err := ssh.NewSignerFromKey(key)
		s.Check(err)
		return key, signer
	}
	_, host := newKey()
	userKey, user := newKey()
	block, err := ssh.MarshalPrivateKey(userKey, "")
	s.Check(err)
	keyFile := filepath.Join(t.TempDir(), "key")
	s.Check(os.WriteFile(keyFile, pem.EncodeToMemory(block), 0o600))

	config := &ssh.ServerConfig{PublicKeyCallback: func(conn ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if conn.User() != "ec2-user" || !bytes.Equal(key.Marshal(), user.PublicKey().Marshal()) {
			return nil, errors.New("unknown user or key")
		}
		return nil, nil
	}}
	config.AddHostKey(host)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.Check(err)
	t.Cleanup(func() { _ = listener.Close() })

	server := loopbackSSH{t, t.TempDir()}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go server.serve(conn, config)
		}
	}()
	return server.home, &constructs.Connection{
		Host:           "127.0.0.1",
		Port:           listener.Addr().(*net.TCPAddr).Port,
		User:           "ec2-user",
		PrivateKeyFile: keyFile,
		HostKey:        string(ssh.MarshalAuthorizedKey(host.PublicKey())),
		ScriptPath:     filepath.Join(server.home, "script-%RAND%.sh"),
	}
}

func (l loopbackSSH) serve(conn net.Conn, config *ssh.ServerConfig) {
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		if channel, requests, err := offered.Accept(); err == nil {
			go l.session(channel, requests)
		}
	}
}

func (l loopbackSSH) session(channel ssh.Channel, requests <-chan *ssh.Request) {
	defer func() { _ = channel.Close() }()
	for request := range requests {
		_ = request.Reply(true, nil)
		var payload struct{ Command string }
		if request.Type != "exec" || ssh.Unmarshal(request.Payload, &payload) != nil {
			continue
		}
		var exit struct{ Status uint32 }
		if err := l.run(channel, payload.Command); err != nil {
			_, _ = fmt.Fprintln(channel.Stderr(), err)
			exit.Status = 1
		}
		_, _ = channel.SendRequest("exit-status", false, ssh.Marshal(exit))
		return
	}
}

func (l loopbackSSH) run(channel ssh.Channel, command string) error {
	if folder, ok := strings.CutPrefix(strings.ReplaceAll(command, "'", ""), "scp -vt "); ok {
		return l.receive(channel, folder)
	}
	cmd := exec.CommandContext(l.t.Context(), "/bin/sh", "-c", command)
	cmd.Dir, cmd.Env = l.home, []string{"HOME=" + l.home, "PATH=" + os.Getenv("PATH")}
	cmd.Stdout, cmd.Stderr = channel, channel.Stderr()
	return cmd.Run()
}

// receive is scp's receiving end for one file, so that the test needs no scp program.
func (l loopbackSSH) receive(channel ssh.Channel, folder string) error {
	if folder != l.home {
		return fmt.Errorf("uploads go to %s, not %s", l.home, folder)
	}
	in := bufio.NewReader(channel)
	var mode, name string
	var size int
	if _, err := fmt.Fscanln(in, &mode, &size, &name); err != nil {
		return err
	}
	if _, err := channel.Write([]byte{0}); err != nil {
		return err
	}
	data := make([]byte, size+1) // a zero byte ends it
	if _, err := io.ReadFull(in, data); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(l.home, filepath.Base(name)), data[:size], 0o600); err != nil {
		return err
	}
	_, err := channel.Write([]byte{0})
	return err
}
