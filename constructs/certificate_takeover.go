package constructs

import (
	"regexp"
	"strings"

	"github.com/steady/steady/internal/tf"
)

var certificateARN = regexp.MustCompile(`^arn:[a-z-]+:acm:([a-z0-9-]+):\d{12}:certificate/[\w-]+$`)

func checkCertOrigin(c *checker, p ValidatedCertificateProps, s certSpec) origin {
	arn := c.form("ImportARN", p.ImportARN, certificateARN, "a certificate's ARN; copy all of it, from arn:aws:acm: on")
	if match := certificateARN.FindStringSubmatch(arn); match != nil && differentLiterals(match[1], s.region) {
		c.problem("ImportARN", "%s is in %s, but Region is %s; make them agree", show(arn), match[1], s.region)
	}
	o := origin{
		resourceType: "aws_acm_certificate", renamedFrom: p.RenamedFrom,
		importField: "ImportARN", imported: arn, importID: arn,
	}
	old := p.MovedFrom
	if old == nil {
		return o
	}
	if o.movedFrom = old.Certificate; isBlank(o.movedFrom) {
		c.problem("MovedFrom", "has no Certificate; "+
			"give the address of the aws_acm_certificate, from `terraform state list`")
	}

	// The old records and the old wait are forgotten. Moving the records is unreliable, since a name and its
	// wildcard are often two instances of one live record; ours overwrite them with the same values.
	// Moving the wait would replace it.
	o.forgotten = tf.SplitAddresses(old.Records)
	if len(o.forgotten) == 0 && len(s.writtenZones()) > 0 {
		c.warn("MovedFrom.Records", "is empty; if the state holds validation records of this certificate, "+
			"name their resource, or the deploy deletes the live records")
	}
	for _, address := range o.forgotten {
		c.address("MovedFrom.Records", address, "aws_route53_record")
	}
	if address := strings.TrimSpace(old.Validation); address != "" {
		c.address("MovedFrom.Validation", address, "aws_acm_certificate_validation")
		o.forgotten = append(o.forgotten, address)
	}
	return o
}

func differentLiterals(a, b string) bool {
	return a != b && a != "" && b != "" && !tf.HasToken(a) && !tf.HasToken(b)
}
