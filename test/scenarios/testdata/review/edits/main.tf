# Each resource is one edit, which -var=edited=true makes.
provider "aws" {
  region = "us-east-1"
}

variable "image" {}

variable "edited" {
  default = false
}

variable "secret" {
  default   = "hunter2"
  sensitive = true
}

data "aws_route53_zone" "main" {
  name = "example.com"
}

resource "aws_instance" "resized" {
  ami                    = var.image
  instance_type          = var.edited ? "t3.small" : "t3.micro"
  user_data              = var.edited ? "echo hunter3" : "echo ${var.secret}"
  vpc_security_group_ids = [aws_security_group.attached.id]
}

resource "aws_instance" "tagged" {
  ami           = var.image
  instance_type = "t3.micro"
  tags          = { Name = var.edited ? var.secret : "web" }
}

resource "aws_instance" "protected" {
  ami                     = var.image
  instance_type           = "t3.micro"
  availability_zone       = var.edited ? "us-east-1b" : "us-east-1a"
  disable_api_termination = !var.edited
}

resource "aws_ebs_volume" "smaller" {
  availability_zone = "us-east-1a"
  size              = var.edited ? 1 : 2
}

resource "aws_ebs_volume" "larger" {
  availability_zone = "us-east-1a"
  size              = var.edited ? 2 : 1
}

resource "aws_security_group" "attached" {
  description = var.edited ? "new" : "old"
}

resource "aws_security_group" "named" {
  name        = "named"
  description = var.edited ? "new" : "old"
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_security_group" "prefixed" {
  name_prefix = "prefixed"
  description = var.edited ? "new" : "old"
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_vpc_security_group_ingress_rule" "removed" {
  count             = var.edited ? 0 : 1
  security_group_id = aws_security_group.prefixed.id
  ip_protocol       = "-1"
  cidr_ipv4         = "10.0.0.0/8"
}

resource "aws_cloudwatch_log_group" "shorter" {
  name              = "shorter"
  retention_in_days = var.edited ? 7 : 0
}

resource "aws_cloudwatch_log_group" "kept" {
  count        = var.edited ? 0 : 1
  name         = "kept"
  skip_destroy = true
}

resource "aws_cloudwatch_log_group" "secret" {
  name = var.edited ? "public" : var.secret
}

# AWS's documented pattern. The edit drops a name.
resource "aws_acm_certificate" "site" {
  domain_name               = "example.com"
  subject_alternative_names = var.edited ? ["www.example.com"] : ["www.example.com", "old.example.com"]
  validation_method         = "DNS"
  lifecycle {
    create_before_destroy = true
  }
}

resource "aws_route53_record" "site" {
  for_each        = { for option in aws_acm_certificate.site.domain_validation_options : option.domain_name => option }
  zone_id         = data.aws_route53_zone.main.zone_id
  name            = each.value.resource_record_name
  type            = each.value.resource_record_type
  records         = [each.value.resource_record_value]
  ttl             = 60
  allow_overwrite = true
}

resource "aws_acm_certificate" "api" {
  domain_name       = "api.example.com"
  validation_method = "DNS"
}

resource "aws_route53_record" "needed" {
  count   = var.edited ? 0 : 1
  zone_id = data.aws_route53_zone.main.zone_id
  name    = one(aws_acm_certificate.api.domain_validation_options).resource_record_name
  type    = "CNAME"
  records = [one(aws_acm_certificate.api.domain_validation_options).resource_record_value]
  ttl     = 60
}

# The test replaces this one with -replace.
resource "aws_route53_record" "first" {
  zone_id         = data.aws_route53_zone.main.zone_id
  name            = "first"
  type            = "A"
  records         = ["192.0.2.1"]
  ttl             = 60
  allow_overwrite = true
  lifecycle {
    create_before_destroy = true
  }
}
