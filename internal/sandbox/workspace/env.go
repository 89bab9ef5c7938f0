package workspace

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/steady/steady/internal/sandbox/localaws"
)

// withheld are the variables that hold the credentials of AWS or of a state backend, or that steer Terraform
// or cdktf. The rest are passed on, because apps take settings from the environment.
var withheld = regexp.MustCompile(`^(AWS_|AMAZON_|TF_|TFE_|TERRAFORM_|CDKTF_|SYNTH_HCL_|` +
	`GOOGLE_|ARM_|AZURE_|ALICLOUD_|ALIBABA_?CLOUD_|TENCENTCLOUD_|OCI_|` +
	`CONSUL_|VAULT_|KUBE|PG_|PG(HOST|USER|PASS|SERVICE))`)

// forTerraform are the only variables of the user's that Terraform inherits, apart from the PATH.
var forTerraform = regexp.MustCompile(`^(LANG|LC_\w+|TZ|TERM|NO_COLOR|USER|LOGNAME)=`)

// InputVariables returns the user's TF_VAR_ variables, which are in none of a workspace's environments.
func InputVariables() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return !strings.HasPrefix(entry, "TF_VAR_") })
}

// UserEnv returns the environment for a program of the user's: their own, without credentials, with the tools
// on the PATH, and with AWS replaced by the local one.
func (w *Workspace) UserEnv() []string { return w.userEnv(w.cloud()) }

// SynthEnv is [Workspace.UserEnv] for an app that may be killed, whose temporary files go with the workspace.
// Its endpoint refuses every call, whether or not the local AWS has started.
func (w *Workspace) SynthEnv() []string { return append(w.userEnv(nil), "TMPDIR="+w.Dir) }

func (w *Workspace) userEnv(cloud *localaws.Cloud) []string {
	// Unlike Go's, Python's HTTP clients would send loopback traffic to the user's proxy.
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))+",127.0.0.1", ",")
	own := slices.DeleteFunc(os.Environ(), withheld.MatchString)
	return slices.Concat(own, w.toolsEnv(mirrorConfig), w.awsEnv(cloud),
		[]string{"no_proxy=" + direct, "NO_PROXY=" + direct})
}

// TerraformEnv returns the environment for `terraform init`, and for cdktf once the app is synthesized.
func (w *Workspace) TerraformEnv() []string { return w.terraformEnv(mirrorConfig) }

func (w *Workspace) terraformEnv(config string) []string {
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !forTerraform.MatchString(entry) })
	return slices.Concat(inherited, w.toolsEnv(config), w.awsEnv(w.cloud()), []string{
		"HOME=" + w.Dir, "TMPDIR=" + w.Dir, "TF_IN_AUTOMATION=1", "TF_INPUT=0",
		// Most of a short command goes on the provider's schema, and a third of that on collecting garbage.
		"GOGC=400",
		// A few of the provider's calls go to a host of their own making. Only loopback bypasses a proxy.
		"HTTP_PROXY=" + w.proxyURL, "HTTPS_PROXY=" + w.proxyURL,
	})
}

func (w *Workspace) toolsEnv(config string) []string {
	if w.Tools == nil {
		return nil
	}
	path := append([]string{filepath.Join(w.Dir, "bin"), w.Tools.Bin()}, filepath.SplitList(os.Getenv("PATH"))...)
	return []string{
		"PATH=" + strings.Join(path, string(filepath.ListSeparator)),
		"TF_CLI_CONFIG_FILE=" + filepath.Join(w.Dir, config),
		"CHECKPOINT_DISABLE=1", "DISABLE_VERSION_CHECK=1",
	}
}

func (w *Workspace) awsEnv(cloud *localaws.Cloud) []string {
	none := localaws.Account{AccessKeyID: "none", SecretAccessKey: "none"}
	cloud = cmp.Or(cloud, &localaws.Cloud{URL: w.proxyURL, Account: none})
	region := cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
	return append(cloud.Env(), "AWS_REGION="+region, "AWS_DEFAULT_REGION="+region)
}
