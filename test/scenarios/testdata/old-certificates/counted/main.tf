# Leaves the addresses that terraform-aws-modules/acm does.
variable "zone_id" {}

resource "aws_acm_certificate" "this" {
  count                     = 1
  domain_name               = "counted.example.com"
  subject_alternative_names = ["*.counted.example.com"]
  validation_method         = "DNS"
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_route53_record" "validation" {
  count           = 1
  zone_id         = var.zone_id
  name            = tolist(aws_acm_certificate.this[0].domain_validation_options)[count.index].resource_record_name
  type            = "CNAME"
  records         = [tolist(aws_acm_certificate.this[0].domain_validation_options)[count.index].resource_record_value]
  ttl             = 60
  allow_overwrite = true
}

resource "aws_acm_certificate_validation" "this" {
  count                   = 1
  certificate_arn         = aws_acm_certificate.this[0].arn
  validation_record_fqdns = aws_route53_record.validation[*].fqdn
}
