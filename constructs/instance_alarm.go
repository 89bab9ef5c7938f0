package constructs

import (
	"fmt"
	"math"
	"regexp"
	"strconv"

	"github.com/steady/steady/internal/tf"
)

// CreditAlarm is a CloudWatch alarm on the credits of a [BurstableInstance].
//
// With [CreditsStandard] it fires when the balance has been low, and not rising, for 15 minutes: the machine
// is slow, or about to be. With [CreditsUnlimited] it fires when surplus credits are charged. It is quiet while
// a new machine earns its first credits, and while a machine is stopped.
type CreditAlarm struct {
	// ActionARNs, such as SNS topics, are told when the alarm fires. With none it only shows in the console.
	// They must be in the machine's region. In standard mode none can be an EC2 action, such as a stop.
	ActionARNs []string
	// Threshold is a number of credits. In standard mode it is the balance that counts as low; zero means a
	// tenth of the most that the type can save, so it is required for a type that is a token or is newer than
	// [BurstableTypes]. In unlimited mode it is the charge in five minutes to tolerate; zero tolerates none.
	Threshold float64
	// Tags go on the alarm. CloudWatch allows letters, digits, spaces and _.:/=+-@ in them.
	Tags map[string]string
}

// ec2Action matches both forms of the actions that stop, terminate, reboot or recover a machine.
var ec2Action = regexp.MustCompile(`:automate:[^:]*:ec2:|:swf:.*:action/actions/AWS_EC2\.`)

func checkCreditAlarm(c *checker, alarm *CreditAlarm, t typeSpec) *CreditAlarm {
	if alarm == nil {
		return nil
	}
	const field = "CreditAlarm.Threshold"
	threshold := alarm.Threshold
	switch {
	case tf.HasToken(fmt.Sprint(threshold)):
	case threshold < 0 || math.IsNaN(threshold) || math.IsInf(threshold, 0):
		c.problem(field, "%v is not a number of credits; give zero or more", threshold)
		threshold = 1
	case threshold > 0 || t.credits != CreditsStandard:
	case t.Spec != nil:
		threshold = math.Round(t.Spec.MaxBalance()) / 10
	default:
		c.problem(field, "is required, since the credits of the type %s are not known; "+
			"give the balance that counts as low", show(t.Name))
	}
	if tf.HasToken(string(t.credits)) {
		c.problem("CreditAlarm", "depends on the credit mode, and CPUCredits is a token; write the mode out")
	}
	for _, arn := range alarm.ActionARNs {
		if t.credits == CreditsStandard && ec2Action.MatchString(arn) {
			c.problem("CreditAlarm.ActionARNs", "%s is an EC2 action, which CloudWatch refuses on the metric expression "+
				"that this alarm is in standard mode; give an SNS topic or a Lambda function", show(arn))
		}
	}
	return &CreditAlarm{
		ActionARNs: c.alarmActions("CreditAlarm.ActionARNs", alarm.ActionARNs),
		Threshold:  threshold,
		Tags:       c.plainTags("CreditAlarm.Tags", alarm.Tags),
	}
}

func (i *BurstableInstance) declareAlarm() {
	alarm := i.spec.alarm
	if alarm == nil {
		return
	}
	body := tf.Block{
		"alarm_description":   "The instance is being charged for surplus CPU credits.",
		"comparison_operator": "GreaterThanThreshold",
		"threshold":           alarm.Threshold,
		"evaluation_periods":  1,
		"treat_missing_data":  "notBreaching", // a stopped machine reports nothing
	}
	body.Set("tags", alarm.Tags)
	body.Set("alarm_actions", alarm.ActionARNs)
	metric, statistic, expression := "CPUSurplusCreditsCharged", "Sum", ""
	if i.spec.typ.credits == CreditsStandard {
		low := strconv.FormatFloat(alarm.Threshold, 'f', -1, 64)
		if alarm.Threshold < 0 { // a number token, which cdktf knows by this form
			low = fmt.Sprint(alarm.Threshold)
		}
		// A new machine's balance is low too, but it rises. The slowest type earns 0.25 credits in five minutes.
		metric, statistic = "CPUCreditBalance", "Minimum"
		expression = "IF(credits < " + low + " AND DIFF(credits) < 0.1, 1, 0)"
		body["alarm_description"] = "The instance is running out of CPU credits, " +
			"and is slowed to its baseline without them."
		body["threshold"], body["evaluation_periods"] = 0, 3
	}

	i.alarm = i.core.declare("CreditAlarm", tf.Config{Type: "aws_cloudwatch_metric_alarm", Body: func() tf.Block {
		id := i.core.main.Attr("id")
		// A name is unique in its region, and one made from the construct's path would not be.
		body["alarm_name"] = tf.Exprf(`format("%%s-cpu-credits", %s)`, id)
		queries := []tf.Block{{"id": "credits", "return_data": expression == "", "metric": tf.Block{
			"namespace":   "AWS/EC2",
			"metric_name": metric,
			"dimensions":  map[string]tf.Expr{"InstanceId": id},
			"period":      300, // the only one at which credit metrics are published
			"stat":        statistic,
		}}}
		if expression != "" {
			queries = append(queries, tf.Block{"id": "starved", "return_data": true, "expression": expression})
		}
		body["metric_query"] = queries
		return body
	}})
}
