package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/steady/steady/internal/terraform/planjson"
)

// certificates is what the certificates of all the plans need of DNS. ACM renews one only while its records stand.
type certificates struct {
	records map[string]need   // by the record's name, of the certificates that stay
	domains map[domain]string // the address of a certificate that is to be made, whose records have no names yet
	had     map[string]bool   // the records' names, of all certificates before the apply
	stacks  map[string]bool   // those that have any certificate
	unnamed map[string]string // by stack: a certificate to be made whose domains are not all known
}

type need struct{ address, value string }

type domain struct{ stack, name string }

func certificatesOf(stacks []Stack) *certificates {
	all := &certificates{map[string]need{}, map[domain]string{}, map[string]bool{}, map[string]bool{}, map[string]string{}}
	for _, stack := range stacks {
		for _, c := range cmp.Or(stack.Plan, &planjson.Plan{}).Changes {
			if c.Type == "aws_acm_certificate" {
				all.add(stack.Name, c)
			}
		}
	}
	return all
}

func (all *certificates) add(stack string, c *change) {
	all.stacks[stack] = true
	stands, options := !c.Destroys() && c.Before != nil, list(c.At("domain_validation_options").Before)
	for _, option := range options {
		name := dnsName(below(option, "resource_record_name"))
		if all.had[name] = true; stands {
			address := Finding{Stack: stack, Address: c.Address}.where()
			all.records[name] = need{address, dnsName(below(option, "resource_record_value"))}
		}
	}
	if stands && len(options) > 0 || c.After == nil || c.At("validation_method").Will() == "EMAIL" {
		return
	}
	// ACM gives a name the same record in each certificate of an account, and a wildcard that of its apex.
	for _, name := range namesOn(c.After) {
		all.domains[domain{stack, strings.TrimPrefix(name, "*.")}] = c.Address
	}
	if !c.At("domain_name").Known() || c.Creates() && c.Before != nil && !c.At("subject_alternative_names").Known() {
		all.unnamed[stack] = c.Address
	}
}

func namesOn(certificate any) (names []string) {
	leaves([]any{below(certificate, "domain_name"), below(certificate, "subject_alternative_names")},
		func(name any) { names = append(names, dnsName(name)) })
	return names
}

func dnsName(name any) string { return strings.ToLower(strings.TrimSuffix(text(name), ".")) }

// fullName is a record's name before the apply. The argument may be relative to the zone.
func fullName(c *change) string { return dnsName(cmp.Or(c.At("fqdn").Was(), c.At("name").Was())) }

func (j *judge) validates(c *change) bool {
	return c.At("type").Was() == "CNAME" && j.certificates.had[fullName(c)] ||
		strings.HasSuffix(dnsName(c.At("records", 0).Before), ".acm-validations.aws")
}

// neededBy returns a certificate that needs a validation record after the apply, or "".
func (j *judge) neededBy(c *change) string {
	_, name, _ := strings.Cut(fullName(c), ".")
	all := j.certificates
	return cmp.Or(all.records[fullName(c)].address, all.domains[domain{j.Name, name}], all.unnamed[j.Name])
}

// retyped reports whether a name goes from an address to a CNAME or back, and so resolves as before.
func retyped(c, next *change) bool {
	types := c.At("type").Was() + " " + next.At("type").Will()
	return types == "CNAME A" || types == "A CNAME"
}

func zoneID(id any) string { return strings.TrimPrefix(text(id), "/hostedzone/") }

// A zoneName is a record's name, full or relative, in a zone. The zone is empty if it is not known.
type zoneName struct{ zone, name string }

// occupiedNames are those that are a zone's own, or have a record other than a CNAME, after the apply.
type occupiedNames map[zoneName]bool

func (j *judge) findOccupied() occupiedNames {
	found := occupiedNames{}
	for _, c := range j.Plan.Changes {
		left := func(name string) string { return c.At(name).Will() }
		if c.Is("forget") {
			left = func(name string) string { return c.At(name).Was() }
		}
		if c.Type == "aws_route53_zone" || c.Type == "aws_route53_record" && left("type") != "CNAME" {
			found[zoneName{zoneID(left("zone_id")), dnsName(cmp.Or(left("fqdn"), left("name")))}] = true
		}
	}
	return found
}

// barsCNAME reports whether c's name is a zone's apex, or will have another record.
func (j *judge) barsCNAME(c *change) bool {
	name, occupied := dnsName(c.At("name").Before), once(j, j.findOccupied)
	taken := func(zone string) bool { return occupied[zoneName{zone, name}] || occupied[zoneName{zone, fullName(c)}] }
	return name == "" || strings.Count(fullName(c), ".") < 2 || taken(zoneID(c.At("zone_id").Before)) || taken("")
}

// mayBeSame reports whether next writes, or may turn out to write, the record that c had.
func (j *judge) mayBeSame(c, next *change) bool {
	name := dnsName(next.At("name").After)
	return (j.exists(next, "zone_id") || zoneID(c.At("zone_id").Before) == zoneID(next.At("zone_id").After)) &&
		(!next.At("name").Known() || name == dnsName(c.At("name").Before) || name == fullName(c)) &&
		(!next.At("type").Known() || c.At("type").Was() == next.At("type").Will() ||
			retyped(c, next) && !j.validates(c)) &&
		(!next.At("set_identifier").Known() || c.At("set_identifier").Was() == next.At("set_identifier").Will())
}

func (j *judge) recordDestroyed(c *change) {
	validates, effect := j.validates(c), "The name no longer resolves."
	if validates {
		if effect = j.withoutValidation(c); effect == "" {
			return
		}
	}
	next := j.current[c.Address]
	rewritten := next != nil && next.After != nil && j.mayBeSame(c, next)
	switch {
	case !rewritten:
		j.lose(c, effect)
	case c.CreatesFirst() && (c.At("allow_overwrite").After != true || retyped(c, next)) &&
		c.At("name").Known() && c.At("zone_id").Known():
		cause := j.cause(c)
		j.add(c, WillFail, "name", cause.message+" Under create_before_destroy the new record is made first, "+
			"and Route 53 refuses a second of that name.", notCreateFirst+cause.otherFix())
	case c.CreatesFirst() || c.Deposed != "":
		j.deletedLast(c, "Under create_before_destroy the new record is written first, and deleting the old one by "+
			"its name then removes the new one. "+effect)
	case retyped(c, next) && next.At("type").Will() == "CNAME" && j.barsCNAME(c):
		j.lose(c, "Route 53 then refuses the CNAME, since the name is a zone's apex or has another record. "+effect)
	case !validates:
		j.interrupt(c, "The name does not resolve until it is written again, and resolvers remember that.", pickATime)
	}
}

// withoutValidation says what comes of losing a validation record, or "" if nothing does.
func (j *judge) withoutValidation(c *change) string {
	switch certificate := j.neededBy(c); {
	case certificate != "":
		return "The certificate " + certificate + " still needs it, and cannot be renewed without it."
	case j.Plan.Partial() || !j.certificates.stacks[j.Name] && !j.certificates.had[fullName(c)]:
		return "It validates a certificate that this plan does not show, which cannot be renewed without it."
	case !j.certificates.had[fullName(c)]:
		j.note(c.Address + " goes, and no certificate in the plan needs it; one elsewhere may")
	}
	return ""
}

func (j *judge) recordUpdated(c *change) {
	j.outrunsCertificate(c)
	need, records := j.certificates.records[fullName(c)], c.At("records")
	has := func(values any) bool {
		return slices.ContainsFunc(list(values), func(v any) bool { return dnsName(v) == need.value })
	}
	if need.address != "" && records.Known() && has(records.Before) && !has(records.After) {
		j.add(c, Loses, "records", "It gets another value. The certificate "+need.address+
			" still needs the old one, and cannot be renewed without it.", "Undo that change.")
	}
}
