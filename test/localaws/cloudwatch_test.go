package localaws_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
)

func (c client) cloudWatch() *cloudwatch.Client { return cloudwatch.NewFromConfig(c.config()) }

func TestAlarmReadsBackOverCBOR(t *testing.T) {
	api := newCloud(t).cloudWatch()
	for _, threshold := range []float64{0, 14.4, 72} {
		ok(api.PutMetricAlarm(ctx, &cloudwatch.PutMetricAlarmInput{
			AlarmName: new("low"), Namespace: new("AWS/EC2"), MetricName: new("CPUCreditBalance"), Statistic: "Average",
			ComparisonOperator: "LessThanThreshold", Threshold: &threshold, Period: new(int32(300)), EvaluationPeriods: new(int32(2)),
		}))(t)
		alarm := ok(api.DescribeAlarms(ctx, nil))(t).MetricAlarms[0]
		equal(t, "threshold", *alarm.Threshold, threshold)
		equal(t, "period", *alarm.Period, 300)
		equal(t, "has its time", alarm.AlarmConfigurationUpdatedTimestamp.Year() > 2000, true)
	}
	equal(t, "moto's refusal", code(api.SetAlarmState(ctx, &cloudwatch.SetAlarmStateInput{
		AlarmName: new("missing"), StateValue: "OK", StateReason: new("test"),
	})), "ResourceNotFound")
}
