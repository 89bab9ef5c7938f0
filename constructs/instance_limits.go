package constructs

import (
	"cmp"

	"github.com/steady/steady/internal/tf"
)

// What gp3 has unless more is asked for.
const gp3IOPS, gp3Throughput = 3000, 125

// diskLimits are EBS's, by volume type. EC2 applies them to a root volume only when the old machine is gone.
var diskLimits = map[string]struct{ minGiB, maxGiB, minIOPS, maxIOPS, iopsPerGiB int }{
	"gp3":      {1, 65536, gp3IOPS, 80000, 500},
	"io1":      {4, 16384, 100, 64000, 50},
	"io2":      {4, 65536, 100, 256000, 1000},
	"gp2":      {minGiB: 1, maxGiB: 16384},
	"st1":      {minGiB: 125, maxGiB: 16384},
	"sc1":      {minGiB: 125, maxGiB: 16384},
	"standard": {minGiB: 1, maxGiB: 1024},
}

func checkDiskLimits(c *checker, field, kind string, v DataVolume) {
	limits, known := diskLimits[kind]
	switch size, field := v.SizeGiB, field+".SizeGiB"; {
	case size < 0:
		c.problem(field, "%d is negative; give a size in GiB", size)
	case size > 0 && size < limits.minGiB:
		c.problem(field, "%d is too small for %s; use %d or more, or gp3", size, kind, limits.minGiB)
	case size > cmp.Or(limits.maxGiB, diskLimits["gp3"].maxGiB):
		c.problem(field, "%d is more than a volume of this type can have; use %d or less",
			size, cmp.Or(limits.maxGiB, diskLimits["gp3"].maxGiB))
	}
	if !known {
		return
	}

	const ratio = "%d is more than the %d a GiB that %s allows; give fewer, or a larger SizeGiB"
	switch iops, field := v.IOPS, field+".IOPS"; {
	case iops == 0 && (kind == "gp3" || limits.maxIOPS == 0):
	case limits.maxIOPS == 0:
		c.problem(field, "%d cannot be set on %s; leave it out, or use gp3", iops, kind)
	case iops < limits.minIOPS && kind == "gp3":
		c.problem(field, "%d is below the 3,000 that gp3 always has; leave it out, or give more", iops)
	case iops < limits.minIOPS:
		c.problem(field, "%d is too few for %s; give %d or more", iops, kind, limits.minIOPS)
	case iops > limits.maxIOPS:
		c.problem(field, "%d is too many for %s; give %d or fewer", iops, kind, limits.maxIOPS)
	case v.SizeGiB <= 0 || (iops-1)/limits.iopsPerGiB < v.SizeGiB:
	case kind != "gp3": // AWS has raised these ratios before
		c.warn(field, ratio, iops, limits.iopsPerGiB, kind)
	case iops > gp3IOPS:
		c.problem(field, ratio, iops, limits.iopsPerGiB, kind)
	}

	switch throughput, field := v.ThroughputMiBps, field+".ThroughputMiBps"; {
	case throughput == 0:
	case kind != "gp3":
		c.problem(field, "%d cannot be set on %s; leave it out, or use gp3", throughput, kind)
	case throughput < gp3Throughput:
		c.problem(field, "%d is below the 125 that gp3 always has; leave it out, or give more", throughput)
	case throughput > 2000:
		c.problem(field, "%d is more than gp3 can have; give 2000 or less", throughput)
	case throughput > max(v.IOPS, gp3IOPS)/4:
		c.problem(field, "%d needs four times as many IOPS; set IOPS to %d or more", throughput, 4*throughput)
	}
}

// iopsAsGP3 is what the disk must be given if it becomes gp3. It is zero if gp3 can have the IOPS that it has now.
// A type that is a token counts as gp2, and a size that is not given as small.
func (s diskSpec) iopsAsGP3() int {
	now, gp3 := s.iops, diskLimits["gp3"]
	if now == 0 && (s.kind == "gp2" || tf.HasToken(s.kind)) {
		now = 3 * s.sizeGiB
	}
	most := min(gp3.maxIOPS, gp3.iopsPerGiB*cmp.Or(s.sizeGiB, gp3.maxGiB))
	if nearest := max(gp3IOPS, min(now, most)); nearest != now {
		return nearest
	}
	return 0
}
