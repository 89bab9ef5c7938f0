package scenarios

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/steady/steady/test/internal/scenario"
)

// The same omission once crashed an apply between the destroy and the create, with a plan that said
// unlimited and an apply that said standard. That needed Terraform 0.11, and is not reproduced here.
// What remains on today's versions is that the mode can change unseen.
func TestControlNoPlanShowsTheChangedModeOfAnInstanceWithNoCreditSetting(t *testing.T) {
	s := scenario.New(t)
	s.Copy("testdata/controls/no-credit-setting.tf.json")
	s.Apply()
	id, client := s.Attribute("aws_instance.web", "id"), s.EC2(scenario.Region)
	wantMode := func(want string) {
		t.Helper()
		out, err := client.DescribeInstanceCreditSpecifications(t.Context(),
			&ec2.DescribeInstanceCreditSpecificationsInput{InstanceIds: []string{id}})
		s.Check(err)
		if got := aws.ToString(out.InstanceCreditSpecifications[0].CpuCredits); got != want {
			t.Fatalf("the instance runs in mode %q, want %q", got, want)
		}
	}
	wantMode("unlimited")

	_, err := client.ModifyInstanceCreditSpecification(t.Context(), &ec2.ModifyInstanceCreditSpecificationInput{
		InstanceCreditSpecifications: []types.InstanceCreditSpecificationRequest{{InstanceId: &id, CpuCredits: aws.String("standard")}},
	})
	s.Check(err)

	if changes := s.Apply(); len(changes) > 0 {
		t.Errorf("the change of mode was noticed; the control no longer fails:\n%s", changes)
	}
	wantMode("standard")
}
