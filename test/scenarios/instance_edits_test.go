package scenarios

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
	"github.com/steady/steady/internal/terraform"
	"github.com/steady/steady/test/internal/scenario"
)

func TestInstanceModeIsRestoredAndEditedInPlace(t *testing.T) {
	s := scenario.New(t)
	all := fleet{
		"arm":     {InstanceType: "t4g.nano", CPUCredits: constructs.CreditsStandard, CreditAlarm: &constructs.CreditAlarm{}},
		"resized": {InstanceType: "t2.micro", CreditAlarm: &constructs.CreditAlarm{}},
		"parked":  {State: constructs.InstanceStopped},
		"woken":   {State: constructs.InstanceStopped},
		"tuned":   {Metadata: constructs.MetadataOff},
		"tagged":  {State: constructs.InstanceRunning},
	}
	synth := func() { synthFleet(s, func(cdktf.TerraformStack) fleet { return all }) }
	synth()
	s.Apply()
	before := machines(t, s)
	arm, resized := before["arm"], before["resized"]
	wantEC2(t, "the t4g.nano", []string{arm.mode, string(arm.Architecture), *arm.ImageId}, []string{"standard", "arm64", newestImage(s, amazonLinuxARM)})
	wantEC2(t, "the alarms", creditAlarms(t, s), map[string]string{arm.id: "CPUCreditBalance", resized.id: "CPUCreditBalance"})
	wantEC2(t, "the state", before["woken"].state, "stopped")

	_, err := s.EC2(scenario.Region).ModifyInstanceCreditSpecification(t.Context(), &ec2.ModifyInstanceCreditSpecificationInput{
		InstanceCreditSpecifications: []types.InstanceCreditSpecificationRequest{{InstanceId: &arm.id, CpuCredits: new("unlimited")}},
	})
	s.Check(err)
	all["resized"].InstanceType = "t3.micro"
	all["parked"].InstanceType = "t3.small"
	all["woken"].State, all["woken"].Metadata = constructs.InstanceRunning, constructs.MetadataOff
	all["tagged"].Tags = map[string]string{"Team": "web"}
	all["tuned"] = &constructs.BurstableInstanceProps{
		DetailedMonitoring: true, Metadata: constructs.MetadataV1AndV2, MetadataHopLimit: 3, MetadataTags: true,
		RootVolume: constructs.RootVolume{SizeGiB: 20, IOPS: 4000, Encryption: constructs.Unencrypted, Tags: map[string]string{"Backup": "daily"}},
	}
	synth()
	plan := s.Plan()
	for address, want := range map[string]string{"aws_instance.arm": `"unlimited" "standard"`, "aws_instance.resized": `"standard" "unlimited"`} {
		mode := plan.Of(address).Attribute("credit_specification[0].cpu_credits")
		wantEC2(t, "the planned action on "+address, plan.Of(address).Action, terraform.Update)
		wantEC2(t, "the planned mode of "+address, mode.Before+" "+mode.After, want)
	}
	wantEC2(t, "the planned action on the address of a machine that only gets a tag", plan.Of("output.tagged_address").Action, "")

	s.Apply()
	s.Settles()
	after := machines(t, s)
	wantReplacedMachines(t, before, after)
	summary := map[string]string{}
	for name, m := range after {
		summary[name] = strings.Join([]string{string(m.InstanceType), m.mode, m.state}, " ")
	}
	wantEC2(t, "the machines", summary, map[string]string{
		"arm": "t4g.nano standard running", "resized": "t3.micro unlimited running", "tuned": "t3.micro unlimited running",
		"parked": "t3.small unlimited stopped", "woken": "t3.micro unlimited running", "tagged": "t3.micro unlimited running",
	})
	wantEC2(t, "the alarms", creditAlarms(t, s), map[string]string{arm.id: "CPUCreditBalance", resized.id: "CPUSurplusCreditsCharged"})
	wantEC2(t, "the metadata service", after["woken"].MetadataOptions.HttpEndpoint, types.InstanceMetadataEndpointStateDisabled)
	tuned := after["tuned"]
	wantEC2(t, "the tuned machine",
		[]any{tuned.Monitoring.State, tuned.MetadataOptions.HttpTokens, *tuned.MetadataOptions.HttpPutResponseHopLimit, *tuned.root.Size, *tuned.root.Iops, ec2Tags(tuned.root.Tags)},
		[]any{types.MonitoringStateEnabled, types.HttpTokensStateOptional, int32(3), int32(20), int32(4000), map[string]string{"Name": "tuned", "Backup": "daily", keptTag: "kept"}})
}

// creditAlarms returns the metric that an alarm watches, by instance id.
func creditAlarms(t *testing.T, s *scenario.Scenario) map[string]string {
	t.Helper()
	out, err := cloudwatch.NewFromConfig(s.Config(scenario.Region)).DescribeAlarms(t.Context(), &cloudwatch.DescribeAlarmsInput{})
	s.Check(err)
	metrics := map[string]string{}
	for _, alarm := range out.MetricAlarms {
		wantEC2(t, "what missing data means to "+*alarm.AlarmName, aws.ToString(alarm.TreatMissingData), "notBreaching")
		for _, query := range alarm.Metrics {
			if stat := query.MetricStat; stat != nil && stat.Metric != nil {
				metrics[*stat.Metric.Dimensions[0].Value] = *stat.Metric.MetricName
			}
		}
	}
	return metrics
}

func TestInstanceSurvivesStopsElasticIPsAndRoleEdits(t *testing.T) {
	s := scenario.New(t)
	subnet := *newSubnet(t, s).SubnetId
	const (
		on, off = constructs.PublicIPOn, constructs.PublicIPOff
		s3      = "arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess"
		ownKeys = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"arn:aws:s3:::b/${aws:userid}/*"}]}`
	)
	all := fleet{
		"console_stop": {SubnetID: subnet, PublicIP: on},
		"stopped":      {SubnetID: subnet, PublicIP: on},
		"gains_ip":     {SubnetID: subnet, PublicIP: off},
		"loses_ip":     {SubnetID: subnet, PublicIP: off, ElasticIP: true, Disposable: true},
		"keeps_ip":     {SubnetID: subnet, ElasticIP: true},
		"goes_private": {SubnetID: subnet, PublicIP: on},
		"gains_role":   {},
		"policies":     {Role: &constructs.InstanceRole{PolicyARNs: map[string]string{"old": s3}}},
	}
	synth := func() { synthFleet(s, func(cdktf.TerraformStack) fleet { return all }) }
	synth()
	s.Apply()
	before := machines(t, s)
	_, err := s.EC2(scenario.Region).StopInstances(t.Context(), &ec2.StopInstancesInput{InstanceIds: []string{before["console_stop"].id}})
	s.Check(err)
	s.Settles()

	all["stopped"].State = constructs.InstanceStopped
	all["gains_ip"].ElasticIP = true
	all["loses_ip"].ElasticIP = false
	all["keeps_ip"].System = constructs.Debian13
	all["goes_private"].PublicIP = off
	all["gains_role"].Role = &constructs.InstanceRole{}
	all["policies"].Role = &constructs.InstanceRole{PolicyARNs: map[string]string{"new": s3}, InlinePolicies: map[string]string{"own": ownKeys}}
	synth()
	s.Apply()
	s.Settles()
	after := machines(t, s)
	wantReplacedMachines(t, before, after, "keeps_ip", "goes_private")
	wantEC2(t, "the Elastic IP of the replaced machine", *after["keeps_ip"].PublicIpAddress, *before["keeps_ip"].PublicIpAddress)
	for name, public := range map[string]bool{"console_stop": false, "stopped": false, "gains_ip": true, "loses_ip": false, "goes_private": false} {
		wantEC2(t, name+" had a public address", aws.ToString(before[name].PublicIpAddress) != "", !public)
		wantEC2(t, name+" has a public address", aws.ToString(after[name].PublicIpAddress) != "", public)
	}

	_, policies := roleOfMachine(t, s, after["gains_role"])
	wantEC2(t, "the new role's policies", policies, []string{"AmazonSSMManagedEC2InstanceDefaultPolicy"})
	role, policies := roleOfMachine(t, s, after["policies"])
	wantEC2(t, "the policies after a rename", policies, []string{"AmazonS3ReadOnlyAccess", "AmazonSSMManagedEC2InstanceDefaultPolicy"})
	inline, err := s.IAM().GetRolePolicy(t.Context(), &iam.GetRolePolicyInput{RoleName: &role, PolicyName: new("own")})
	s.Check(err)
	if document, _ := url.QueryUnescape(*inline.PolicyDocument); !strings.Contains(document, "b/${aws:userid}/*") {
		t.Errorf("the inline policy is %s", document)
	}
}

// roleOfMachine returns the name of the machine's role, and those of its managed policies.
func roleOfMachine(t *testing.T, s *scenario.Scenario, m machine) (role string, policies []string) {
	t.Helper()
	profile, err := s.IAM().GetInstanceProfile(t.Context(), &iam.GetInstanceProfileInput{InstanceProfileName: new(path.Base(*m.IamInstanceProfile.Arn))})
	if err != nil && strings.Contains(err.Error(), "NoSuchEntity") {
		return "", nil
	}
	s.Check(err)
	role = *profile.InstanceProfile.Roles[0].RoleName
	attached, err := s.IAM().ListAttachedRolePolicies(t.Context(), &iam.ListAttachedRolePoliciesInput{RoleName: &role})
	s.Check(err)
	for _, policy := range attached.AttachedPolicies {
		policies = append(policies, *policy.PolicyName)
	}
	slices.Sort(policies)
	return role, policies
}
