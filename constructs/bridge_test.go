package constructs_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/testkit/fixtures"
	"github.com/steady/steady/internal/testkit/synthtest"
)

// A construct costs one call, and each of its resources three: one to make it and two callbacks for its body.
// A kind of condition is one more.
var bridgeBudgets = []struct {
	name  string
	calls int
	add   func(stack cdktf.TerraformStack, id string)
}{
	{"certificate", 8, func(stack cdktf.TerraformStack, id string) {
		constructs.NewValidatedCertificate(stack, id, &constructs.ValidatedCertificateProps{
			DomainName:              id + ".example.com",
			SubjectAlternativeNames: []string{"www." + id + ".example.com", "api." + id + ".example.com"},
			Zones:                   []constructs.HostedZone{{Name: "example.com"}},
		})
	}},
	{"instance", 10, func(stack cdktf.TerraformStack, id string) {
		constructs.NewBurstableInstance(stack, id, &constructs.BurstableInstanceProps{InstanceType: "t4g.nano"})
	}},
	{"group", 28, func(stack cdktf.TerraformStack, id string) {
		constructs.NewSecurityGroup(stack, id, &groupProps{Ingress: ruleList{{Port: 22, CIDRs: office}, {Port: 80, Self: true}}})
	}},
	{"key", 4, func(stack cdktf.TerraformStack, id string) {
		constructs.NewManagedSSHKey(stack, id, &constructs.ManagedSSHKeyProps{UserName: id, PublicKey: fixtures.PublicKey(1)})
	}},
	{"key pair", 26, func(stack cdktf.TerraformStack, id string) {
		constructs.NewKeyPair(stack, id, &constructs.KeyPairProps{PublicKey: fixtures.PublicKey(1)})
	}},
	{"balancer", 141, func(stack cdktf.TerraformStack, id string) {
		constructs.NewLoadBalancer(stack, id, &constructs.LoadBalancerProps{
			DomainNames: []string{id + ".example.com"}, Zones: exampleZone,
		})
	}},
	{"server group", 34, func(stack cdktf.TerraformStack, id string) {
		constructs.NewServerGroup(stack, id, &constructs.ServerGroupProps{InstanceType: "t4g.nano"})
	}},
}

// Nearly all of a large synth is calls across the jsii bridge. jsii traces them if it starts with JSII_DEBUG
// set, so the test runs itself again and reads the trace.
func TestBridgeCallsForOneMoreConstruct(t *testing.T) {
	const mark, child = "next-synth", "STEADY_TEST_TRACED"
	if os.Getenv(child) != "" {
		defer jsii.Close() // waits for the end of the trace
		for _, budget := range bridgeBudgets {
			for _, count := range []int{2, 3} {
				r := synthtest.Stack(t, func(stack cdktf.TerraformStack) {
					for i := range count {
						budget.add(stack, fmt.Sprint("c", i))
					}
				})
				if r.Err != nil {
					t.Fatal(r.Err)
				}
				cdktf.Token_IsUnresolved(mark) // any call that shows in the trace
			}
		}
		return
	}

	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=1", "JSII_DEBUG=1")
	trace, err := cmd.CombinedOutput()
	synths := strings.Split(string(trace), `"args":["`+mark)
	if err != nil || len(synths) != 2*len(bridgeBudgets)+1 {
		t.Fatalf("the traced run failed: %v\n%s", err, trace[max(0, len(trace)-2000):])
	}
	calls := func(synth string) int {
		_, synth, _ = strings.Cut(synth, `"fqn":"cdktf.App"`) // before that, packages are loaded
		// The trace has the stack's expressions too, in which `=> {"` is no call.
		return strings.Count(synth, `> {"api"`) + strings.Count(synth, `> {"complete"`)
	}
	for i, budget := range bridgeBudgets {
		if got := calls(synths[2*i+1]) - calls(synths[2*i]); got < 1 || got > budget.calls {
			t.Errorf("one more %s takes %d calls across the bridge, want 1 to %d", budget.name, got, budget.calls)
		}
	}
}
