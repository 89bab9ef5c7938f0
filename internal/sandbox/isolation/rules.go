package isolation

import (
	"fmt"
	"slices"
	"strings"
)

const runsTemplate = "its template cannot be inspected, and can run code"

// outwardTypes are the AWS provider's types that do more than call an AWS API.
var outwardTypes = map[string]string{
	"aws_ip_ranges":                "it downloads from the internet",
	"aws_lambda_invocation":        "it runs code, which could reach anything",
	"aws_cloudformation_stack":     runsTemplate,
	"aws_cloudformation_stack_set": runsTemplate,
	"aws_serverlessapplicationrepository_cloudformation_stack": runsTemplate,
}

// The arguments of an aws provider block, by what the sandbox does with them.
var (
	keptArguments = []string{
		comment, "alias", "version", "region", "sts_region", "assume_role", "default_tags", "ignore_tags",
		"insecure", "max_retries", "retry_mode", "token_bucket_rate_limiter_capacity", "user_agent",
		"s3_use_path_style", "s3_us_east_1_regional_endpoint", "tag_policy_compliance",
		"skip_credentials_validation", "skip_region_validation", "skip_requesting_account_id",
	}
	// These choose or check a real account or a real host, and say nothing of the resources.
	droppedArguments = []string{
		"profile", "access_key", "secret_key", "token", "allowed_account_ids", "forbidden_account_ids",
		"use_fips_endpoint", "use_dualstack_endpoint", "skip_metadata_api_check",
	}
	refusedArguments = map[string]string{
		"endpoints":                          "a custom endpoint",
		"ec2_metadata_service_endpoint":      "a custom endpoint",
		"ec2_metadata_service_endpoint_mode": "a custom endpoint",
		"http_proxy":                         "a proxy setting",
		"https_proxy":                        "a proxy setting",
		"no_proxy":                           "a proxy setting",
		"custom_ca_bundle":                   "a setting for a proxy or a custom endpoint",
		"shared_config_files":                "a source of real credentials",
		"shared_credentials_file":            "a source of real credentials",
		"shared_credentials_files":           "a source of real credentials",
		"assume_role_with_web_identity":      "a source of real credentials",
	}
)

var allowedSources = []string{
	"aws", "hashicorp/aws", "registry.terraform.io/hashicorp/aws", "terraform.io/builtin/terraform",
}

const onlyAWS = "the sandbox has only hashicorp/aws, and another provider would act on the real world"

func (c *Config) inspect(b block) {
	switch b.kind {
	case "variable":
		c.declare(b)
	case "provider":
		c.inspectProvider(b)
	case "resource", "data", "ephemeral":
		c.inspectResource(b)
	case "module":
		c.refuse(b.address(), "a module's contents cannot be inspected; check its resources in a stack of their own")
	case "action":
		c.refuse(b.address(), "an action can run code, which could reach anything")
	case "import":
		c.inspectProviderArgument("import of "+b.body.text("to"), b.body)
	case "removed":
		c.inspectProvisioners("removed "+b.body.text("from"), b.body)
	case "check":
		for _, scoped := range c.blocks(b.address(), "data", 2, b.body.all("data")...) {
			c.inspectResource(scoped)
		}
	}
}

func (c *Config) inspectSettings(b block) {
	c.settings = append(c.settings, b.body)
	for _, m := range b.body.members {
		switch m.name {
		case comment, "required_version", "experiments", "provider_meta":
		case "backend":
			for _, backend := range c.blocks("terraform", m.name, 1, m.value) {
				c.State = c.locate(backend.labels[0], backend.body)
			}
		case "cloud":
			for _, cloud := range c.blocks("terraform", m.name, 0, m.value) {
				c.State = c.locate("remote", cloud.body)
			}
		case "required_providers":
			for _, required := range c.blocks("terraform", m.name, 0, m.value) {
				c.inspectRequired(required.body)
			}
		default:
			c.refuse("terraform", "%q is not a setting that the sandbox knows", m.name)
		}
	}
}

func (c *Config) inspectRequired(body *object) {
	c.required = append(c.required, body)
	for _, m := range body.members {
		if m.name == comment {
			continue
		}
		var sources []any
		if entry, ok := m.value.(*object); ok {
			sources = entry.all("source")
		}
		if len(sources) == 0 && m.name != "terraform" {
			sources = []any{"hashicorp/" + m.name}
		}
		c.allowed[m.name] = true
		for _, source := range sources {
			if !slices.Contains(allowedSources, strings.ToLower(fmt.Sprint(source))) {
				c.allowed[m.name] = false
				c.refuse("provider "+m.name, "its source is %v; %s", source, onlyAWS)
			}
		}
	}
}

func (c *Config) inspectProvider(b block) {
	what := "provider " + b.labels[0]
	if alias := b.body.text("alias"); alias != "" {
		what += "." + alias
	}
	if !c.allowed[b.labels[0]] {
		c.refuse(what, onlyAWS)
		return
	}
	c.providers = append(c.providers, b.body)
	var dropped []string
	for _, m := range b.body.members {
		switch {
		case blank(m.value) || slices.Contains(keptArguments, m.name):
		case slices.Contains(droppedArguments, m.name):
			dropped = append(dropped, m.name)
		case refusedArguments[m.name] != "":
			c.refuse(what, "%s is %s; leave it out for the check", m.name, refusedArguments[m.name])
		case m.name == "dynamic":
			for _, dynamic := range c.blocks(what, m.name, 1, m.value) {
				if name := dynamic.labels[0]; !slices.Contains(keptArguments, name) {
					c.refuse(what, "the dynamic block %s could lead out of the sandbox; leave it out for the check", name)
				}
			}
		default:
			c.refuse(what, "%q is not an argument that the sandbox knows to be safe; leave it out for the check", m.name)
		}
	}
	if len(dropped) > 0 {
		c.Notes = appendNew(c.Notes, fmt.Sprintf("%s: ignoring %s; the sandbox's own credentials and account are used",
			what, strings.Join(dropped, ", ")))
	}
}

func (c *Config) inspectResource(b block) {
	kind := b.labels[0]
	implied, _, _ := strings.Cut(kind, "_")
	if !c.allowed[implied] {
		c.refuse(b.address(), "it belongs to the provider %s; %s", implied, onlyAWS)
	}
	if reason := outwardTypes[kind]; reason != "" {
		c.refuse(b.address(), "%s; leave it out for the check", reason)
	}
	// Terraform takes the members of a "_" block as arguments of the block around it.
	if slices.ContainsFunc(b.body.all("_"), func(value any) bool { return !blank(value) }) {
		c.refuse(b.address(), `the escaping block "_" cannot be inspected; write its arguments directly`)
	}
	c.inspectProviderArgument(b.address(), b.body)
	c.inspectProvisioners(b.address(), b.body)
	if kind == "terraform_remote_state" {
		c.Reads = append(c.Reads, c.stateRead(b))
	}
}

func (c *Config) inspectProviderArgument(what string, body *object) {
	for _, value := range body.all("provider") {
		if name, _, _ := strings.Cut(strings.TrimSpace(fmt.Sprint(value)), "."); value != nil && !c.allowed[name] {
			c.refuse(what, "it uses the provider %s; %s", name, onlyAWS)
		}
	}
}

func (c *Config) inspectProvisioners(what string, body *object) {
	for _, provisioner := range c.blocks(what, "provisioner", 1, body.all("provisioner")...) {
		c.refuse(what, "its %s provisioner would act on this machine or a real host; leave it out for the check",
			provisioner.labels[0])
	}
}
