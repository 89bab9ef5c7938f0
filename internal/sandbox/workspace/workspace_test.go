package workspace

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
)

func TestOnlyAPrefixedFormOfTheEndpointIsForwardedToIt(t *testing.T) {
	cloud := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, in *http.Request) {
		_, _ = io.WriteString(out, in.URL.Path)
	}))
	defer cloud.Close()
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("a request got through to another server")
	}))
	defer other.Close()
	endpoint, err := url.Parse(cloud.URL)
	if err != nil {
		t.Fatal(err)
	}
	var w Workspace
	w.endpoint.Store(endpoint)

	reply := httptest.NewRecorder()
	w.serveProxy(reply, httptest.NewRequest(http.MethodGet, "http://123456789012."+endpoint.Host+"/tags", nil))
	if reply.Code != http.StatusOK || reply.Body.String() != "/tags" {
		t.Errorf("the endpoint's reply is %d %q", reply.Code, reply.Body)
	}
	reply = httptest.NewRecorder()
	w.serveProxy(reply, httptest.NewRequest(http.MethodGet, other.URL, nil))
	if reply.Code != http.StatusNotImplemented {
		t.Errorf("status %d, want a refusal", reply.Code)
	}
}
