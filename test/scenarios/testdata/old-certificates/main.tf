# Certificates as they are found in live stacks. A name and its wildcard are two instances of one record.
provider "aws" {
  region = "us-east-1"
}

data "aws_route53_zone" "main" {
  name = "example.com"
}

resource "aws_acm_certificate" "old" {
  domain_name               = "hand.example.com"
  subject_alternative_names = ["*.hand.example.com"]
  validation_method         = "DNS"
}

resource "aws_route53_record" "old" {
  for_each        = { for option in aws_acm_certificate.old.domain_validation_options : option.domain_name => option }
  zone_id         = data.aws_route53_zone.main.zone_id
  name            = each.value.resource_record_name
  type            = each.value.resource_record_type
  records         = [each.value.resource_record_value]
  ttl             = 60
  allow_overwrite = true
}

resource "aws_acm_certificate_validation" "old" {
  certificate_arn         = aws_acm_certificate.old.arn
  validation_record_fqdns = values(aws_route53_record.old)[*].fqdn
}

resource "aws_acm_certificate" "same" {
  domain_name       = "same.example.com"
  validation_method = "DNS"
}

resource "aws_route53_record" "same" {
  zone_id = data.aws_route53_zone.main.zone_id
  name    = one(aws_acm_certificate.same.domain_validation_options).resource_record_name
  type    = "CNAME"
  records = [one(aws_acm_certificate.same.domain_validation_options).resource_record_value]
  ttl     = 60
}

module "counted" {
  source  = "./counted"
  zone_id = data.aws_route53_zone.main.zone_id
}

module "keyed" {
  source   = "./keyed"
  for_each = toset(["web"])
  zone_id  = data.aws_route53_zone.main.zone_id
}
