package module

import (
	"path/filepath"
	"strings"
	"testing"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/test/internal/scenario"
)

const prebuilt = "github.com/cdktf/cdktf-provider-aws-go/aws/v21"

// The example is compiled against what `cdktf get` generates, under the prebuilt module's path.
func TestConstructsMixWithProviderBindings(t *testing.T) {
	tools := toolchain.Require(t)
	s := scenario.NewWith(t, tools)
	env, dir, scratch := appEnv(t, tools), filepath.Join(tools.Root(), "examples", "bindings"), t.TempDir()
	standIn := run(t, tools.Root(), env, filepath.Join(tools.Root(), "scripts", "bindings.sh"), "cut")

	modfile, program := filepath.Join(scratch, "go.mod"), filepath.Join(scratch, "example")
	write(t, modfile, read(t, filepath.Join(dir, "go.mod")))
	run(t, dir, env, "go", "mod", "edit", "-replace="+prebuilt+"="+standIn, modfile)
	run(t, dir, env, "go", "build", "-modfile="+modfile, "-mod=mod", "-o", program, ".")

	outdir := runApp(t, env, program, dir)
	if providers := blocksOf(t, readConfig(t, outdir, "bindings", asJSON).body(t), "provider", 1); len(providers) != 1 {
		t.Errorf("the stack has %d provider blocks, want only that of the bindings", len(providers))
	}
	s.Load(outdir)
	stack := s.Stack("bindings")
	stack.ValidateStrictly()
	deploy(t, s, outdir)

	state := stack.Resources()
	get := func(path string) any {
		at := strings.LastIndex(path, ".")
		value := state[path[:at]][path[at+1:]]
		if list, ok := value.([]any); ok && len(list) == 1 {
			return list[0]
		}
		return value
	}
	for user, source := range map[string]string{
		// Theirs into ours.
		`aws_route53_record.acm_validation_example_com["example.com"].zone_id`: "aws_route53_zone.zone.zone_id",
		"aws_instance.web.subnet_id":           "aws_subnet.subnet-a.id",
		"aws_iam_user_ssh_key.deploy.username": "aws_iam_user.user.name",
		// Ours into theirs.
		"aws_lb_target_group_attachment.target.target_id": "aws_instance.web.id",
		"aws_route53_record.web-address.records":          "aws_instance.web.private_ip",
		"aws_ssm_parameter.ssh-user.insecure_value":       "aws_iam_user_ssh_key.deploy.ssh_public_key_id",
	} {
		if got, want := get(user), get(source); got != want || want == nil || want == "" {
			t.Errorf("%s is %v, but %s is %v", user, got, source, want)
		}
	}

	listeners, err := s.ELB("eu-west-1").DescribeListeners(t.Context(), &elb.DescribeListenersInput{
		ListenerArns: []string{get("aws_lb_listener.https.arn").(string)},
	})
	check(t, err)
	if got, want := *listeners.Listeners[0].Certificates[0].CertificateArn, get("aws_acm_certificate.site.arn"); got != want {
		t.Errorf("the listener has the certificate %s, want %s", got, want)
	}
}
