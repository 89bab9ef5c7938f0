package review

const pickATime = "Apply it at a time when that does no harm."

const notCreateFirst = "Take create_before_destroy off it, and off all that depends on it: " +
	"Terraform passes that setting on."

// A destroy goes by the state, so a setting that the same edit changes comes too late.
const alone = " in an apply of its own, and then make this edit."

// add reports a finding, and returns it until the next one is added.
func (j *judge) add(c *change, kind Kind, argument, message, fix string) *Finding {
	if j.last.address != c.Address {
		j.last.address, j.last.path = c.Address, j.pathAt(c.Address)
	}
	j.report.Findings = append(j.report.Findings, Finding{
		Kind: kind, Stack: j.Name, Address: c.Address, Path: j.last.path,
		Argument: argument, Message: message, Fix: fix,
	})
	return &j.report.Findings[len(j.report.Findings)-1]
}

// lose reports a loss with its cause and the fix of that cause.
func (j *judge) lose(c *change, consequence string) {
	cause := j.cause(c)
	j.add(c, Loses, cause.argument, cause.message+" "+consequence, cause.fix).Paste = cause.paste
}

// interrupt reports what is gone for a time. A rename has a better fix than the one given.
func (j *judge) interrupt(c *change, effect, fix string) {
	cause := j.cause(c)
	if cause.paste != "" {
		fix = cause.fix
	}
	j.add(c, Interrupts, cause.argument, cause.message+" "+effect, fix).Paste = cause.paste
}

// madeAgain reports a setting that goes only because it is renamed.
func (j *judge) madeAgain(c *change) {
	if j.renames()[c].needless {
		j.interrupt(c, "It is made again as it was, in no fixed order: it can be missing for a time, or until the "+
			"next apply.", "")
	}
}

// deletedLast reports a replacement that ends with nothing.
func (j *judge) deletedLast(c *change, consequence string) {
	cause, fix := j.cause(c), notCreateFirst
	if c.Deposed != "" {
		fix = "Apply, and at once apply again, which writes it anew."
	}
	j.add(c, Loses, cause.argument, cause.message+" "+consequence, fix+cause.otherFix())
}

func consequence(c *change) string {
	what := losses[c.Type]
	switch {
	case what == "":
		return "steady does not know what goes with this type, and so counts it as a loss."
	case c.At("root_block_device", 0, "delete_on_termination").Before == false:
		return "That loses the machine and its addresses. Its root disk is left behind, unattached."
	case c.At("final_snapshot").Before == true || c.At("skip_final_snapshot").Before == false:
		return "That loses " + what + ", but for a final snapshot."
	case c.At("final_snapshot").Before == false || c.At("skip_final_snapshot").Before == true:
		return "That loses " + what + ", with no final snapshot."
	case c.Type == "aws_s3_bucket" && c.At("force_destroy").Before != true:
		return "That loses the bucket and its name. If it holds objects, the apply stops there."
	}
	return "That loses " + what + "."
}
