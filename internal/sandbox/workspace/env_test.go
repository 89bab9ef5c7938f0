package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/steady/steady/internal/sandbox/toolchain"
)

// withOpenTofu returns a workspace whose tools are an empty file for the provider.
func withOpenTofu(t *testing.T) *Workspace {
	t.Helper()
	tools := &toolchain.Toolchain{
		Pair: toolchain.Pair{Engine: "opentofu-1.0.0", Provider: "6.0.0"},
		Dir:  filepath.Join(t.TempDir(), "my checkout", ".tools"),
	}
	w, err := New(tools)
	err = errors.Join(err, os.MkdirAll(filepath.Dir(tools.Provider()), 0o700), os.WriteFile(tools.Provider(), nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	return w
}

func TestEnvironmentsWithholdCredentials(t *testing.T) {
	w := withOpenTofu(t)
	cases := map[string]struct{ terraform, app bool }{
		"AWS_PROFILE": {}, "AWS_ENDPOINT_URL_IAM": {}, "AWS_SHARED_CREDENTIALS_FILE": {}, "TF_CLI_CONFIG_FILE": {},
		"TF_CLI_ARGS": {}, "TF_DATA_DIR": {}, "TF_VAR_x": {}, "GOOGLE_APPLICATION_CREDENTIALS": {},
		"ALICLOUD_SECRET_KEY": {}, "ALIBABA_CLOUD_ACCESS_KEY_SECRET": {}, "ALIBABACLOUD_ACCESS_KEY_SECRET": {},
		"TENCENTCLOUD_SECRET_KEY": {}, "OCI_private_key": {},
		"HOME": {app: true}, "HTTPS_PROXY": {app: true}, "https_proxy": {app: true}, "SSH_AUTH_SOCK": {app: true},
		"GOFLAGS": {app: true}, "GO111MODULE": {app: true}, "NODE_OPTIONS": {app: true}, "npm_config_cache": {app: true},
		"LANG": {terraform: true, app: true},
	}
	for name := range cases {
		t.Setenv(name, "users")
	}
	forEngine, forApp := slices.Concat(w.TerraformEnv(), w.Runner("").Env), w.UserEnv()
	for name, want := range cases {
		if got := slices.Contains(forEngine, name+"=users"); got != want.terraform {
			t.Errorf("the engine inherits %s: %v, want %v", name, got, want.terraform)
		}
		if got := slices.Contains(forApp, name+"=users"); got != want.app {
			t.Errorf("an app inherits %s: %v, want %v", name, got, want.app)
		}
	}
	if want := "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull; !slices.Contains(forApp, want) {
		t.Errorf("an app keeps the user's home, but lacks %s", want)
	}
}

func TestTheMirrorIsTheOnlySourceAndServesBothEngines(t *testing.T) {
	w := withOpenTofu(t)
	config, err := os.ReadFile(filepath.Join(w.Dir, mirrorConfig))
	mirror := filepath.Join(w.Dir, "mirror")
	want := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
	if err != nil || string(config) != want {
		t.Errorf("the configuration is %q, %v; want %q", config, err, want)
	}
	if found, _ := filepath.Glob(mirror + "/*/hashicorp/aws/*/*/terraform-provider-aws_*"); len(found) != 2 {
		t.Errorf("the mirror has %v, want the provider under two registries", found)
	}
	if target, _ := os.Readlink(filepath.Join(w.Dir, "bin", "terraform")); filepath.Base(target) != "tofu" {
		t.Errorf("terraform on the PATH is %q, want the chosen tofu", target)
	}
}
