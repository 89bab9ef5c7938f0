# Leaves the addresses that cloudposse/acm-request-certificate does when it does not wait.
variable "zone_id" {}

resource "aws_acm_certificate" "default" {
  count                     = 1
  domain_name               = "keyed.example.com"
  subject_alternative_names = ["*.keyed.example.com"]
  validation_method         = "DNS"
}

resource "aws_route53_record" "default" {
  for_each        = { for option in aws_acm_certificate.default[0].domain_validation_options : option.domain_name => option }
  zone_id         = var.zone_id
  name            = each.value.resource_record_name
  type            = "CNAME"
  records         = [each.value.resource_record_value]
  ttl             = 300
  allow_overwrite = true
}
