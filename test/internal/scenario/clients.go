package scenario

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/acm"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/route53"

	"github.com/steady/steady/internal/sandbox/localaws"
)

// Clients look at one account from outside Terraform, or change it as someone in the console would.
type Clients struct {
	endpoint string
	account  localaws.Account
}

// In returns the clients of an account, such as s.Cloud.SecondAccount.
func (s *Scenario) In(account localaws.Account) Clients { return Clients{s.Cloud.URL, account} }

// Config configures a client of any service. It takes nothing from the environment.
func (c Clients) Config(region string) aws.Config {
	return aws.Config{
		Region:       region,
		BaseEndpoint: &c.endpoint,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: c.account.AccessKeyID, SecretAccessKey: c.account.SecretAccessKey}, nil
		}),
	}
}

// ACM returns a client of Certificate Manager.
func (c Clients) ACM(region string) *acm.Client { return acm.NewFromConfig(c.Config(region)) }

// EC2 returns a client of EC2.
func (c Clients) EC2(region string) *ec2.Client { return ec2.NewFromConfig(c.Config(region)) }

// ELB returns a client of Elastic Load Balancing, version 2.
func (c Clients) ELB(region string) *elb.Client { return elb.NewFromConfig(c.Config(region)) }

// IAM returns a client of IAM.
func (c Clients) IAM() *iam.Client { return iam.NewFromConfig(c.Config(Region)) }

// Route53 returns a client of Route 53.
func (c Clients) Route53() *route53.Client { return route53.NewFromConfig(c.Config(Region)) }
