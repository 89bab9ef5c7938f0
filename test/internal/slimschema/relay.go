package slimschema

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// handshake starts the line with which a plugin of protocol 5 announces its socket.
const handshake = "1|5|unix|"

// relay serves one engine connection. gRPC is HTTP/2, so a plain reverse proxy carries it.
type relay struct {
	cache, sources string

	provider *exec.Cmd
	socket   func() (string, error) // starts the provider, the first time
	started  chan struct{}
	done     chan error
	proxy    *httputil.ReverseProxy
}

func newRelay(provider, cache, sources string) *relay {
	r := &relay{cache: cache, sources: sources, provider: exec.Command(provider), started: make(chan struct{}), done: make(chan error, 1)}
	r.socket = sync.OnceValues(r.start)
	r.proxy = &httputil.ReverseProxy{
		Rewrite:       func(p *httputil.ProxyRequest) { p.SetURL(&url.URL{Scheme: "http", Host: "provider"}) },
		FlushInterval: -1,
		ErrorLog:      log.New(io.Discard, "", 0),
		Transport: &http.Transport{
			Protocols: plainHTTP2(),
			DialContext: func(context.Context, string, string) (net.Conn, error) {
				socket, err := r.socket()
				if err != nil {
					r.finish(err)
					return nil, err
				}
				return net.Dial("unix", socket)
			},
		},
	}
	return r
}

func plainHTTP2() *http.Protocols {
	var protocols http.Protocols
	protocols.SetUnencryptedHTTP2(true)
	return &protocols
}

func (r *relay) serve() error {
	dir, err := os.MkdirTemp("", "slim")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	listener, err := net.Listen("unix", filepath.Join(dir, "relay"))
	if err != nil {
		return err
	}
	r.provider.Env = append(os.Environ(), "PLUGIN_UNIX_SOCKET_DIR="+dir)
	r.provider.Stderr = os.Stderr

	fmt.Printf("%s%s|grpc|\n", handshake, listener.Addr())
	go func() { r.finish((&http.Server{Handler: r, Protocols: plainHTTP2()}).Serve(listener)) }()
	err = <-r.done
	select {
	case <-r.started:
		_ = r.provider.Process.Kill() // it shares our stderr, and the engine waits until that is closed
	default:
	}
	return err
}

func (r *relay) finish(err error) {
	select {
	case r.done <- err:
	default:
	}
}

func (r *relay) start() (socket string, err error) {
	stdout, err := r.provider.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := r.provider.Start(); err != nil {
		return "", err
	}
	close(r.started)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	// The relay ends with the provider, so the engine sees a crash as a crash.
	go func() { r.finish(r.provider.Wait()) }()
	rest, ok := strings.CutPrefix(line, handshake)
	if !ok {
		return "", errors.Join(fmt.Errorf("the provider's first line is %q", line), err)
	}
	socket, _, _ = strings.Cut(rest, "|")
	return socket, nil
}

func (r *relay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch path.Base(req.URL.Path) {
	case "GetSchema", "GetResourceIdentitySchemas":
		r.serveSchemas(w, req)
		return
	case "StdioStream", "StartStream":
		// The engine opens these at once. They are no reason to start a provider that is only asked for its schema.
		select {
		case <-r.started:
		case <-req.Context().Done():
			return
		}
	case "Shutdown":
		select {
		case <-r.started:
		default:
			r.finish(nil)
			return
		}
	}
	r.proxy.ServeHTTP(w, req)
}
