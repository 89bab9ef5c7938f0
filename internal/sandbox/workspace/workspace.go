// Package workspace holds what one run of a command needs and then throws away: a scratch folder, a local AWS,
// and the environments that point programs at them.
package workspace

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/internal/sandbox/toolchain"
)

// A Workspace must be closed.
type Workspace struct {
	// Dir is a scratch folder.
	Dir string
	// Tools is nil if the workspace is only for synthesizing.
	Tools *toolchain.Toolchain

	fence    *http.Server
	fenceURL string
	server   *localaws.Server
	cloud    *localaws.Cloud
	endpoint atomic.Pointer[url.URL] // the cloud's
}

// New returns a workspace whose local AWS is not yet started.
func New(tools *toolchain.Toolchain) (*Workspace, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	w := &Workspace{Tools: tools, fenceURL: "http://" + listener.Addr().String()}
	w.fence = &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(w.turnBack)}
	go func() { _ = w.fence.Serve(listener) }()
	if w.Dir, err = os.MkdirTemp("", "steady-"); err == nil {
		w.Dir, err = filepath.Abs(w.Dir)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// turnBack answers the requests that are not addressed to the local AWS. S3 Control, which holds a bucket's tags,
// puts the account's id before the endpoint's host, so those are led back to it. The rest are refused.
func (w *Workspace) turnBack(out http.ResponseWriter, in *http.Request) {
	if endpoint := w.endpoint.Load(); endpoint != nil && strings.HasSuffix(in.Host, "."+endpoint.Host) {
		in.Host = endpoint.Host
		proxy := httputil.NewSingleHostReverseProxy(endpoint)
		proxy.ErrorLog = log.New(io.Discard, "", 0)
		proxy.ServeHTTP(out, in)
		return
	}
	http.Error(out, "the sandbox does not serve this request", http.StatusNotImplemented)
}

// Start starts the local AWS. Until then, the environments name an endpoint that refuses every call.
func (w *Workspace) Start(ctx context.Context) (err error) {
	if w.server, err = localaws.Start(ctx, w.Tools.Moto()); err != nil {
		return err
	}
	if w.cloud, err = w.server.NewCloud(); err != nil {
		return err
	}
	endpoint, err := url.Parse(w.cloud.URL)
	w.endpoint.Store(endpoint)
	return err
}

// Close stops the local AWS and removes the scratch folder.
func (w *Workspace) Close() error {
	if w.cloud != nil {
		w.cloud.Close()
	}
	if w.server != nil {
		w.server.Close()
	}
	return errors.Join(w.fence.Close(), os.RemoveAll(w.Dir))
}

// withheld are the variables that hold the credentials of AWS or of a state backend, or that steer Terraform
// or cdktf. The rest are passed on, because apps take settings from the environment.
var withheld = regexp.MustCompile(`^(AWS_|AMAZON_|TF_|TFE_|TERRAFORM_|CDKTF_|SYNTH_HCL_|` +
	`GOOGLE_|ARM_|AZURE_|CONSUL_|VAULT_|KUBE|PG_|PG(HOST|USER|PASS|SERVICE))`)

// UserEnv returns the environment for a program of the user's: their own, without credentials, with the tools
// on the PATH, and with AWS replaced by the local one.
func (w *Workspace) UserEnv() ([]string, error) {
	env := slices.DeleteFunc(os.Environ(), withheld.MatchString)
	if w.Tools != nil {
		tools, err := w.Tools.AppEnv(w.Dir)
		if err != nil {
			return nil, err
		}
		env = append(env, tools...)
	}
	// Unlike Go's, Python's HTTP clients would send loopback traffic to the user's proxy.
	direct := "127.0.0.1"
	if others := cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY")); others != "" {
		direct = others + "," + direct
	}
	return slices.Concat(env, w.awsEnv(), []string{"no_proxy=" + direct, "NO_PROXY=" + direct}), nil
}

// SynthEnv is [Workspace.UserEnv] for an app that may be killed, whose temporary files go with the workspace.
func (w *Workspace) SynthEnv() ([]string, error) {
	env, err := w.UserEnv()
	return append(env, "TMPDIR="+w.Dir), err
}

// TerraformEnv returns the environment for `terraform init`, and for cdktf once the app is synthesized.
func (w *Workspace) TerraformEnv() ([]string, error) {
	return w.confine(w.Tools.TerraformEnv(w.Dir))
}

// QuickEnv is a faster [Workspace.TerraformEnv] for a folder in which init has checked the provider's version.
func (w *Workspace) QuickEnv() ([]string, error) {
	return w.confine(w.Tools.OverrideEnv(w.Dir, w.Tools.Provider()))
}

func (w *Workspace) confine(env []string, err error) ([]string, error) {
	return slices.Concat(env, w.awsEnv(), []string{
		"TMPDIR=" + w.Dir,
		// A few of the provider's calls go to a host of their own making. Only loopback bypasses a proxy.
		"HTTP_PROXY=" + w.fenceURL,
		"HTTPS_PROXY=" + w.fenceURL,
	}), err
}

func (w *Workspace) awsEnv() []string {
	cloud := w.cloud
	if cloud == nil {
		cloud = &localaws.Cloud{URL: w.fenceURL, Account: localaws.Account{AccessKeyID: "none", SecretAccessKey: "none"}}
	}
	region := cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
	return append(cloud.Env(), "AWS_REGION="+region, "AWS_DEFAULT_REGION="+region)
}
