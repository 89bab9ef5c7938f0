package constructs

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/steady/steady/internal/burst"
	"github.com/steady/steady/internal/tf"
)

// CPUCredits is a credit mode: what a burstable instance does when it has spent its CPU credits.
type CPUCredits string

const (
	// CreditsStandard slows the machine to its baseline. It never costs extra.
	CreditsStandard CPUCredits = burst.Standard
	// CreditsUnlimited keeps the machine fast, and bills the surplus: see [MaxMonthlySurplusUSD].
	CreditsUnlimited CPUCredits = burst.Unlimited
)

// BurstableType holds the published figures of an instance type. A credit is one vCPU for one minute.
type BurstableType struct {
	// Name is the type's name, such as "t3.micro".
	Name string
	// Architecture is "x86_64" or "arm64".
	Architecture string
	// VCPUs is the number of virtual processors.
	VCPUs int
	// MemoryGiB is the size of the memory.
	MemoryGiB float64
	// BaselinePercent is the load on each vCPU that the type's credits pay for indefinitely.
	BaselinePercent float64
	// CreditsPerHour is what the type earns while it runs.
	CreditsPerHour float64
	// MaxCredits is the most that it can save.
	MaxCredits float64
	// DefaultCredits is the mode that it gets when CPUCredits is unset.
	DefaultCredits CPUCredits
}

// BurstableTypes returns the types of t2, t3, t3a, t4g and t8i, by family and then from small to large.
// [NewBurstableInstance] takes newer T families too.
func BurstableTypes() []BurstableType {
	var types []BurstableType
	for _, t := range burst.Catalogue() {
		types = append(types, burstableType(t))
	}
	return types
}

// LookupBurstableType returns the figures of a type, named in any letter case. It returns an error for
// a type that is not burstable, and for one that is newer than [BurstableTypes].
func LookupBurstableType(name string) (BurstableType, error) {
	t, err := burst.Parse(name)
	if err != nil {
		return BurstableType{}, err
	}
	if t.Spec == nil {
		return BurstableType{}, fmt.Errorf("%q is newer than the catalogue, so its figures are not known; "+
			"see AWS's EC2 user guide", t.Name)
	}
	return burstableType(t), nil
}

func burstableType(t burst.Type) BurstableType {
	return BurstableType{
		Name:            t.Name,
		Architecture:    t.Architecture,
		VCPUs:           t.Spec.VCPUs,
		MemoryGiB:       t.Spec.MemoryGiB,
		BaselinePercent: t.Spec.BaselinePercent(),
		CreditsPerHour:  t.Spec.CreditsPerHour,
		MaxCredits:      t.Spec.MaxBalance(),
		DefaultCredits:  CPUCredits(t.DefaultMode),
	}
}

// SurplusPricesAsOf is the year and month in which the prices behind [MaxMonthlySurplusUSD] were recorded.
const SurplusPricesAsOf = burst.PricesAsOf

// MaxMonthlySurplusUSD returns what [CreditsUnlimited] adds to the bill of a 730-hour month in which every
// vCPU is always busy, at the prices of [SurplusPricesAsOf]. Windows costs more; a zero system means Linux.
func MaxMonthlySurplusUSD(instanceType string, system OperatingSystem) (float64, error) {
	t, err := burst.Parse(instanceType)
	if err != nil {
		return 0, err
	}
	image, err := parseSystem(system)
	if err != nil {
		return 0, err
	}
	return t.MaxMonthlySurplusUSD(image.windows)
}

type typeSpec struct {
	burst.Type // only Name is set if the type is a token or bad
	credits    CPUCredits
}

func checkType(c *checker, p BurstableInstanceProps) (t typeSpec) {
	switch t.Name = strings.TrimSpace(p.InstanceType); {
	case t.Name == "":
		c.problem("InstanceType", `is required; choose a type of a T family, such as "t4g.nano" or "t3.micro"`)
	case looksPrivate(t.Name): // reported already, and not to be shown
	case tf.HasToken(t.Name):
		if isBlank(p.CPUCredits) {
			c.problem("CPUCredits", "is required, since InstanceType is a token and the default depends on the family; "+
				`use "standard" or "unlimited"`)
		}
	default:
		if parsed, err := burst.Parse(t.Name); err != nil {
			c.problem("InstanceType", "%v", err)
		} else {
			t.Type = parsed
		}
	}
	t.credits = chooseOrToken(c, "CPUCredits", p.CPUCredits, CreditsStandard, CreditsUnlimited)
	t.credits = cmp.Or(t.credits, CPUCredits(t.DefaultMode))
	return t
}

var (
	armFamily = regexp.MustCompile(`^t[0-9]+g`)
	t2Family  = regexp.MustCompile(`^t2[.]`)
)

// choose returns yes if the type is of a family, and otherwise no. For a token, Terraform chooses.
func (t typeSpec) choose(family *regexp.Regexp, yes, no string) any {
	switch {
	case tf.HasToken(t.Name):
		return tf.Exprf("(can(regex(%s, %s)) ? %s : %s)", family.String(), t.Name, yes, no)
	case family.MatchString(t.Name):
		return yes
	}
	return no
}

func (i *BurstableInstance) declareType(m *machine) {
	t := i.spec.typ
	m.body["instance_type"] = t.Name
	m.body["credit_specification"] = tf.Block{"cpu_credits": t.credits}
	if tf.HasToken(t.Name) {
		// On any other type the provider drops the credit mode without a word.
		m.Lifecycle.Require(tf.Exprf(`can(regex("^t([2-9]|[1-9][0-9])", %s))`, t.Name),
			"InstanceType is not burstable; use a type of a T family from t2 on, in lower case, such as t3.micro.")
	}
}
