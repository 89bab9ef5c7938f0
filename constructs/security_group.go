package constructs

import (
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/steady/steady/internal/declare/securitygroup"
	"github.com/steady/steady/internal/stack"
	"github.com/steady/steady/internal/tf"
)

// SecurityGroupProps configures a [SecurityGroup].
type SecurityGroupProps struct {
	// Name starts the group's name in AWS; a hyphen and a unique suffix follow. Zero means the Terraform name that
	// the group has when it is made. A change replaces the group: the new one is made first, and takes the old one's
	// place wherever the stack uses [SecurityGroup.ID].
	Name string
	// Description is given to a new group. AWS cannot change it, so an edit waits for the next replacement.
	Description string
	// VPCID is the group's network. Zero means the default VPC, or for a group that exists, the one that it is in.
	// Another VPC replaces the group.
	VPCID string
	// Ingress is what may come in. Zero means nothing. A rule that is added in the console is not seen.
	Ingress []SecurityGroupRule
	// Egress is what may go out. Zero means everything, over IPv4 and IPv6, unless NoEgress is set or
	// [SecurityGroup.AddEgress] gives a rule.
	Egress []SecurityGroupRule
	// NoEgress lets nothing out but the answers to what came in.
	NoEgress bool
	// Tags are put on the group, and change in place.
	Tags map[string]string

	// Provider chooses the account and the region. Zero means the stack's default AWS provider.
	Provider cdktf.TerraformProvider
	// DependsOn is what must exist before the group.
	DependsOn []cdktf.ITerraformDependable

	// MovedFrom takes over a group that is in the stack's state, by its Terraform address, and all of its rules.
	// Ingress and Egress, or NoEgress, must then state each rule that it has now, or the plan is refused.
	MovedFrom string
	// ImportID is MovedFrom for a group that is in no state, by its id, which starts with sg-.
	ImportID string
	// ForgetRules names the resources by which the state knows the rules of a group that is taken over, such as
	// "aws_security_group_rule.ssh", or a module that has nothing else, such as "module.web_sg". Terraform destroys
	// one that is neither named here nor declared, which revokes the live rule.
	ForgetRules []string
	// RenamedFrom is the construct's old path below the stack, such as "frontend/web". Without it, a change of
	// path replaces the group.
	RenamedFrom string
	// RenamedRules gives a rule's new key by its old one, where an edit names the same peer in another way, as in
	// {"tcp 22 from 192.0.2.7/32": "tcp 22 from aws_eip.vpn.public_ip/32"}. Without it AWS refuses a duplicate.
	RenamedRules map[string]string
}

// SecurityGroup is a firewall whose rules can be edited while it is in use. Each peer of each rule is a resource of
// its own, known by what it allows, and whatever is added is in force before anything is removed.
type SecurityGroup struct {
	Construct
	group *securitygroup.Group
}

// NewSecurityGroup declares a group. The resource of a top-level construct "web" is aws_security_group.web.
func NewSecurityGroup(scope Construct, id string, props *SecurityGroupProps) *SecurityGroup {
	return newSecurityGroup(scope, id, orZero(props), "")
}

func newSecurityGroup(scope Construct, id string, p SecurityGroupProps, otherVPC string) *SecurityGroup {
	c, g := &checker{}, &SecurityGroup{}
	spec := checkGroup(c, p)
	spec.OtherVPC = otherVPC
	common := c.common(p.Provider, p.DependsOn, checkGroupOrigin(c, p))
	if otherVPC != "" {
		c.Elements = nil // it is a part of a balancer, which reports a provider of another stack
	}
	g.group = securitygroup.Declare(stack.NewCore(g, scope, id, common, c.Checked), spec)
	return g
}

// ID returns the group's id. What uses it waits until the rules are in force. It may be a peer in the rules of any
// group, this one included.
func (g *SecurityGroup) ID() *string { return g.group.ID() }

// Resource returns the aws_security_group, for overrides and for [Protect]. Its attributes do not wait for the rules.
func (g *SecurityGroup) Resource() cdktf.TerraformResource { return g.group.Main }

// AddIngress adds to the Ingress prop, so that two groups can name each other.
func (g *SecurityGroup) AddIngress(rules ...SecurityGroupRule) {
	g.add("AddIngress", securitygroup.Inbound, rules)
}

// AddEgress adds to the Egress prop. The first rule, given in either way, ends the default that lets everything out.
func (g *SecurityGroup) AddEgress(rules ...SecurityGroupRule) {
	g.add("AddEgress", securitygroup.Outbound, rules)
}

func (g *SecurityGroup) add(field string, way securitygroup.Direction, rules []SecurityGroupRule) {
	c := &checker{}
	stringCheck{checker: c}.visit(field, reflect.ValueOf(rules), false)
	g.group.Rules = append(g.group.Rules, checkGroupRules(c, field, way, rules)...)
	g.group.Report(c.Checked)
}

func checkGroup(c *checker, p SecurityGroupProps) securitygroup.Spec {
	c.everyString(p)
	s := securitygroup.Spec{
		Name:         checkGroupText(c, "Name", p.Name, securitygroup.MaxName),
		Description:  checkGroupText(c, "Description", p.Description, securitygroup.MaxText),
		VPC:          c.id("VPCID", p.VPCID, "vpc", "a VPC"),
		Rules:        checkGroupRules(c, "Ingress", securitygroup.Inbound, p.Ingress),
		NoEgress:     p.NoEgress,
		EmptyEgress:  p.Egress != nil && len(p.Egress) == 0,
		RenamedRules: checkRenamedRules(c, p.RenamedRules),
		Tags:         c.tags("Tags", p.Tags),
	}
	s.Rules = append(s.Rules, checkGroupRules(c, "Egress", securitygroup.Outbound, p.Egress)...)
	if securitygroup.LooksLikeID(s.Name) {
		c.problem("Name", `%s gives a name that starts with "sg-", which AWS keeps for ids; choose another`, show(s.Name))
	}
	return s
}

func checkRenamedRules(c *checker, given map[string]string) map[string]string {
	moves, sources := map[string]string{}, map[string]string{}
	for _, typed := range tf.SortedKeys(given) {
		from, to := strings.Join(strings.Fields(typed), " "), strings.Join(strings.Fields(given[typed]), " ")
		switch {
		case securitygroup.WayOf(from) == "" || securitygroup.WayOf(from) != securitygroup.WayOf(to):
			c.problem("RenamedRules", `%s and %s are not the keys of two rules in one direction; `+
				`copy them from the plan, where they look like "tcp 22 from 192.0.2.0/24"`, show(from), show(to))
		case sources[to] != "":
			c.problem("RenamedRules", "%s and %s both become %s; keep the one that the state has",
				show(sources[to]), show(from), show(to))
		case from != to:
			moves[from], sources[to] = to, from
		}
	}
	return moves
}

func checkGroupOrigin(c *checker, p SecurityGroupProps) stack.Origin {
	id := c.id("ImportID", p.ImportID, "sg", "a security group")
	from := stack.Origin{
		Type: "aws_security_group", MovedFrom: p.MovedFrom, RenamedFrom: p.RenamedFrom, MovesChildren: true,
		ImportField: "ImportID", Imported: id, ImportID: id,
	}
	for _, typed := range p.ForgetRules {
		if a := readAddress(typed); !a.IsModule() && a.Type != "aws_security_group_rule" &&
			a.Type != "aws_vpc_security_group_ingress_rule" && a.Type != "aws_vpc_security_group_egress_rule" {
			c.problem("ForgetRules", "%s is not the address of a rule or a module; copy it from `terraform state list`, "+
				"where it looks like aws_security_group_rule.ssh", show(strings.TrimSpace(typed)))
		} else {
			from.Forgotten = append(from.Forgotten, a.String())
		}
	}
	if !isBlank(p.MovedFrom) && p.ForgetRules == nil {
		c.problem("ForgetRules", "is not set. If the state has resources for the rules of %s, name them, or Terraform "+
			"revokes those rules. If they are all inline, set it to an empty list", show(p.MovedFrom))
	}
	return from
}
