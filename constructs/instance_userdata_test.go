package constructs_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
)

func incompressible(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return string(data)
}

func encodedUserData(t *testing.T, edit instanceEdit) []byte {
	t.Helper()
	r := synthInstance(t, edit)
	r.Want(`null`, ofWeb("user_data")...)
	encoded, _ := r.Get(ofWeb("user_data_base64")...).(string)
	if path, isKept := strings.CutPrefix(strings.TrimSuffix(encoded, "}"), "${"); isKept {
		encoded, _ = r.Get(strings.Split("resource."+path, ".")...).(string)
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil || strings.ContainsAny(encoded, "\r\n") {
		t.Fatalf("user_data_base64 is %q: %v", encoded, err)
	}
	return data
}

func TestUserDataStaysReadableUpToTheLimit(t *testing.T) {
	text := strings.Repeat("é", 8192)
	synthInstance(t, func(p *instanceProps, _ string) { p.UserData = text }).Want(`"`+text+`"`, ofWeb("user_data")...)
}

func TestUserDataThatTerraformOrTheProviderWouldChangeIsEncoded(t *testing.T) {
	for name, text := range map[string]string{
		"looks like base64":  "reboot42\n",
		"decomposed accent":  "# e\u0301",
		"Latin-1":            "# \xe9",
		"binary, at the top": incompressible(16384),
	} {
		if got := encodedUserData(t, func(p *instanceProps, _ string) { p.UserData = text }); string(got) != text {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestUserDataIsMeasuredAfterCompression(t *testing.T) {
	text := strings.Repeat("echo ${HOME}\r\n", 5000)
	r, err := gzip.NewReader(bytes.NewReader(encodedUserData(t, func(p *instanceProps, _ string) { p.UserData, p.GzipUserData = text, true })))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(r); err != nil || string(got) != text {
		t.Errorf("unpacked %d of %d bytes: %v", len(got), len(text), err)
	}
}

func TestUserDataBase64MayBeWrapped(t *testing.T) {
	if got := encodedUserData(t, func(p *instanceProps, _ string) { p.UserDataBase64 = "\taGVs\r\n\tbG8=\n" }); string(got) != "hello" {
		t.Errorf("got %q", got)
	}
}

func TestUserDataReplacesOnlyWhenAsked(t *testing.T) {
	synthInstance(t, func(p *instanceProps, _ string) { p.UserData = "#!" }).Want(`null`, ofWeb("user_data_replace_on_change")...)
	synthInstance(t, func(p *instanceProps, _ string) { p.UserData, p.ReplaceOnUserDataChange = "#!", true }).
		Want(`true`, ofWeb("user_data_replace_on_change")...)
}
