// Package scenario lets a test read as a user's scenario: write a stack, deploy it with the real engine and
// provider to a local AWS, look from outside, edit, deploy again.
//
//	s := scenario.New(t)
//	s.Synth(func(stack cdktf.TerraformStack) {
//		constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: scenario.Region})
//		constructs.NewBurstableInstance(stack, "web", &constructs.BurstableInstanceProps{InstanceType: "t3.small"})
//	})
//	s.Apply()
//	s.Settles()
//	id := s.Attribute("aws_instance.web", "id")
//	out, err := s.EC2(scenario.Region).DescribeInstances(t.Context(), &ec2.DescribeInstancesInput{InstanceIds: []string{id}})
//
// A step that goes wrong ends the test, unless its name starts with Try. Nothing needs destroying at the
// end: the cloud is thrown away. The package's TestMain must call [Main].
//
// The engine is shown only the schemas of the types that a scenario mentions (package slimschema). Set
// STEADY_FULL_SCHEMA=true to run it straight against the provider, at several times the cost.
package scenario

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/steady/steady/internal/sandbox/localaws"
	"github.com/steady/steady/internal/sandbox/terraform"
	"github.com/steady/steady/internal/sandbox/toolchain"
	"github.com/steady/steady/test/internal/slimschema"
)

// Region is the region of a provider that names none.
const Region = "us-east-1"

// MainStack is the name of the stack that [Scenario.Synth] makes, and that a scenario's own methods act on.
const MainStack = "main"

// Scenario is one user, with an AWS and a Terraform state of their own.
type Scenario struct {
	*Deployment // of the main stack
	Clients     // of the cloud's first account

	Cloud *localaws.Cloud
	Pair  toolchain.Pair

	t        *testing.T
	engine   string
	env      []string
	stacks   string // the folder that has a folder for each stack
	warnings []string
}

// New starts a scenario, in parallel with the others. Without the tools it skips the test, or fails it in CI.
func New(t *testing.T) *Scenario {
	t.Helper()
	return NewWith(t, toolchain.Require(t))
}

// NewWith is [New] for a scenario about one engine or provider, given by [toolchain.RequirePair].
func NewWith(t *testing.T, tools *toolchain.Toolchain) *Scenario {
	t.Helper()
	if !shared.inMain {
		t.Fatal("this package's TestMain must call scenario.Main")
	}
	t.Parallel()

	server, err := moto(tools)
	check(t, err)
	cloud, err := server.NewCloud()
	check(t, err)
	t.Cleanup(cloud.Close)

	s := &Scenario{Cloud: cloud, Pair: tools.Pair, t: t, engine: tools.Engine(), stacks: t.TempDir()}
	s.env = append(engineEnv(t, tools, s.stacks), "AWS_REGION="+Region)
	s.env = append(s.env, cloud.Env()...)
	s.Clients = s.In(cloud.Account)
	s.Deployment = s.Stack(MainStack)
	return s
}

func engineEnv(t *testing.T, tools *toolchain.Toolchain, stacks string) []string {
	t.Helper()
	// Not t.TempDir: its path is too long for the providers' sockets.
	scratch, err := os.MkdirTemp("", "scenario")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(scratch) })

	provider, extra := tools.Provider(), []string{"TMPDIR=" + scratch}
	if full, _ := strconv.ParseBool(os.Getenv("STEADY_FULL_SCHEMA")); !full {
		cache := filepath.Join(tools.Dir, "cache", "schemas-aws-"+tools.Pair.Provider)
		extra = append(extra, slimschema.Env(provider, cache, stacks)...)
		provider, err = slimschema.Link(scratch)
		check(t, err)
	}
	env, err := tools.OverrideEnv(scratch, provider)
	check(t, err)
	return append(env, extra...)
}

// Stack returns the deployment of the named stack, whose state lasts for the whole scenario.
func (s *Scenario) Stack(name string) *Deployment {
	return &Deployment{t: s.t, name: name, runner: terraform.Runner{Engine: s.engine, Dir: filepath.Join(s.stacks, name), Env: s.env}}
}

// HasProvider6 reports whether the scenario runs on version 6 of the AWS provider, or later.
func (s *Scenario) HasProvider6() bool { return s.Pair.HasProvider6() }

// Check ends the test if err is not nil.
func (s *Scenario) Check(err error) {
	s.t.Helper()
	check(s.t, err)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
