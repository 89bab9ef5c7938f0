package scenarios

import (
	"compress/gzip"
	"encoding/base64"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/test/internal/scenario"
)

func TestInstanceUserDataArrivesByteForByte(t *testing.T) {
	s := scenario.New(t)
	long := strings.Repeat(powerShell, 300)
	// build is given each token's stand-in: the token in a synth, and its value for what is expected.
	build := func(edition, known, late, lateScript string) fleet {
		return fleet{
			"tokens":       {UserData: powerShell + known + "%" + late + "{" + powerShell},
			"only_token":   {UserData: late}, // whose value would pass for base64
			"token_script": {UserData: known},
			"late_script":  {UserData: lateScript},
			"like_base64":  {UserData: edition},
			"not_unicode":  {UserData: "# e\u0301 \xff" + edition},
			"gzip":         {UserData: long + edition, GzipUserData: true},
			"gzip_tokens":  {UserData: long + known + late, GzipUserData: true},
			"to_gzip":      {UserData: "# " + edition, GzipUserData: edition != "edition1"},
			"from_gzip":    {UserData: "# " + edition, GzipUserData: edition == "edition1"},
			"replace":      {UserData: "# " + edition, ReplaceOnUserDataChange: true},
			"replace_late": {UserData: "# " + late, ReplaceOnUserDataChange: true},
			"parked":       {UserData: "# " + edition, State: constructs.InstanceStopped},
		}
	}
	deploy := func(edition string) map[string]machine {
		t.Helper()
		known := `# "\ é ` + edition
		synthFleet(s, func(stack cdktf.TerraformStack) fleet {
			return build(edition, knownAtPlan(stack, "known", known), knownAfterApply(stack, "late", edition), knownAfterApply(stack, "script", known))
		})
		s.Apply()
		s.Settles()
		all := machines(t, s)
		for name, props := range build(edition, known, edition, known) {
			got := all[name].userData
			if props.GzipUserData {
				r, err := gzip.NewReader(strings.NewReader(got))
				s.Check(err)
				data, err := io.ReadAll(r)
				s.Check(err)
				got = string(data)
			}
			wantEC2(t, name+"'s user data", got, props.UserData)
		}
		wantEC2(t, "the stopped machine's state", all["parked"].state, "stopped")
		return all
	}
	before := deploy("edition1")
	wantReplacedMachines(t, before, deploy("edition2"), "replace", "replace_late")

	noise := make([]byte, 17000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	synthFleet(s, func(stack cdktf.TerraformStack) fleet {
		return fleet{"gzip_tokens": {UserData: knownAtPlan(stack, "known", base64.StdEncoding.EncodeToString(noise)), GzipUserData: true}}
	})
	if failure := s.TryPlan(); !strings.Contains(failure, "over the 16384 bytes") {
		t.Errorf("a plan with too much user data behind a token ended in %q", failure)
	}
}
