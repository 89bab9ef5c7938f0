// This app gives a CloudFront distribution its certificate, which must be in us-east-1 wherever the stack is.
package main

import (
	"log"

	"github.com/aws/jsii-runtime-go"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/constructs"
)

func main() {
	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, jsii.String("cloudfront"))
	constructs.NewAWSProvider(stack, "aws", &constructs.AWSProviderProps{Region: "eu-west-1"})

	zone := constructs.NewResource(stack, "zone", "aws_route53_zone", map[string]any{"name": "example.com"})
	cert := constructs.NewValidatedCertificate(stack, "site", &constructs.ValidatedCertificateProps{
		DomainName: "www.example.com",
		Zones:      []constructs.HostedZone{{Name: "example.com", ID: *zone.Ref("zone_id")}},
		Region:     "us-east-1", // needs provider 6
	})

	const cachingOptimized = "658327ea-f89d-4fab-a63d-7e88639e58f6" // a cache policy that AWS manages
	constructs.NewResource(stack, "cdn", "aws_cloudfront_distribution", map[string]any{
		"enabled":            true,
		"aliases":            cert.Names(),
		"viewer_certificate": constructs.Block{"acm_certificate_arn": cert.ARN(), "ssl_support_method": "sni-only"},
		"origin": constructs.Block{
			"origin_id":   "app",
			"domain_name": "origin.example.com",
			"custom_origin_config": constructs.Block{
				"http_port": 80, "https_port": 443, "origin_protocol_policy": "https-only",
				"origin_ssl_protocols": []string{"TLSv1.2"},
			},
		},
		"default_cache_behavior": constructs.Block{
			"target_origin_id":       "app",
			"allowed_methods":        []string{"GET", "HEAD"},
			"cached_methods":         []string{"GET", "HEAD"},
			"viewer_protocol_policy": "redirect-to-https",
			"cache_policy_id":        cachingOptimized,
		},
		"restrictions": constructs.Block{"geo_restriction": constructs.Block{"restriction_type": "none"}},
	})

	if err := constructs.Synth(app); err != nil {
		log.Fatal(err)
	}
}
