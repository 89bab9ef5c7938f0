package tf

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"
)

type group struct{ constructs.Construct }

func (*group) Method() {} // jsii wants one

func namingApp(t *testing.T) cdktf.App {
	return cdktf.NewApp(&cdktf.AppConfig{Outdir: new(t.TempDir())})
}

func wantAddress(t *testing.T, r *Resource, name string) {
	t.Helper()
	if ours, theirs := r.Address(), *r.FriendlyUniqueId(); ours != "thing."+name || theirs != name {
		t.Errorf("the address is %q and cdktf's name %q, want the name %q", ours, theirs, name)
	}
}

func TestAddressIsTheOneThatCDKTFWrites(t *testing.T) {
	ids := []string{"web", "my-web", "eb", "Web_2", "7", "Default", "Resource", "a/b", "a.b c", "a\nb", "é", strings.Repeat("x", 120)}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() string { return ids[random.IntN(len(ids))] }
	for range 80 {
		stack := NewStack(cdktf.NewTerraformStack(constructs.NewConstruct(namingApp(t), new("stage")), new("stack")))
		var scope constructs.Construct = stack.Construct
		for range random.IntN(4) {
			if id := pick(); random.IntN(2) == 0 {
				scope = constructs.NewConstruct(scope, &id)
			} else {
				ours := &group{}
				stack.NewConstruct(ours, scope, id)
				scope = ours
			}
		}
		for _, id := range []string{"web", "Resource", "a/b"} {
			r := stack.NewResource(scope, id, Config{Type: "thing"})
			wantAddress(t, r, *r.FriendlyUniqueId())
			wantAddress(t, r, stack.LogicalID(scope, id))
		}
	}
}

type stackWithOwnNames struct{ cdktf.TerraformStack }

func (*stackWithOwnNames) AllocateLogicalId(any) *string { return new("own") }

func TestAddressFollowsAStacksOwnNames(t *testing.T) {
	stack := &stackWithOwnNames{}
	cdktf.NewTerraformStack_Override(stack, namingApp(t), new("stack"))
	wantAddress(t, NewStack(stack).NewResource(constructs.NewConstruct(stack, new("group")), "web", Config{Type: "thing"}), "own")
}

func TestOverrideLogicalIdCountsUntilTheAddressIsUsed(t *testing.T) {
	stack := cdktf.NewTerraformStack(namingApp(t), new("stack"))
	add := func(id string) *Resource { return NewStack(stack).NewResource(stack, id, Config{Type: "thing"}) }

	found := add("found")
	stack.Node().FindChild(new("found")).(cdktf.TerraformElement).OverrideLogicalId(new("legacy"))
	wantAddress(t, found, "legacy")

	reset := add("reset")
	reset.OverrideLogicalId(new("dropped"))
	reset.ResetOverrideLogicalId()
	wantAddress(t, reset, "reset")

	used := add("used")
	used.Address()
	used.OverrideLogicalId(new("late"))
	wantAddress(t, used, "used")
}
