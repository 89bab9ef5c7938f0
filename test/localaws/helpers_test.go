package localaws_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/internal/sandbox/toolchain"
)

const region = "eu-west-1"

var (
	ctx    = context.Background()
	shared struct {
		once   sync.Once
		server *localaws.Server
		err    error
	}
)

func TestMain(m *testing.M) {
	code := m.Run()
	if shared.server != nil {
		shared.server.Close()
	}
	os.Exit(code)
}

// client is a test's place in a cloud: an account and a region.
type client struct {
	*localaws.Cloud
	t       *testing.T
	account localaws.Account
	region  string
}

func newCloud(t *testing.T) client {
	t.Helper()
	tools := toolchain.Require(t)
	shared.once.Do(func() { shared.server, shared.err = localaws.Start(ctx, tools.Moto()) })
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	cloud := ok(shared.server.NewCloud())(t)
	t.Cleanup(cloud.Close)
	return client{cloud, t, cloud.Account, region}
}

func (c client) as(account localaws.Account) client { c.account = account; return c }
func (c client) in(region string) client            { c.region = region; return c }

func (c client) config() aws.Config {
	return aws.Config{
		Region:       c.region,
		BaseEndpoint: &c.URL,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: c.account.AccessKeyID, SecretAccessKey: c.account.SecretAccessKey}, nil
		}),
	}
}

// post calls a service whose SDK takes longer to compile than this package's tests take to run.
func (c client) post(service, path, target, body string) (status int, answer string) {
	c.t.Helper()
	return c.send(http.MethodPost, service, path, target, body)
}

func (c client) send(method, service, path, target, body string) (status int, answer string) {
	c.t.Helper()
	request := ok(http.NewRequest(method, c.URL+path, strings.NewReader(body)))(c.t)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+c.account.AccessKeyID+"/20260101/"+c.region+"/"+service+"/aws4_request, Signature=0")
	if target != "" {
		request.Header.Set("X-Amz-Target", target)
		request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	} else if strings.Contains(body, "Action=") {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	response := ok(http.DefaultClient.Do(request))(c.t)
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(ok(io.ReadAll(response.Body))(c.t))
}

// ok(call())(t) is the call's result; an error stops the test.
func ok[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// code is AWS's error code for a call, or "" if it succeeded.
func code[T any](_ T, err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	if err != nil {
		return err.Error()
	}
	return ""
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
