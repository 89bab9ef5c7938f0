package rules

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

func TestFindingsCarryTheConstructsPath(t *testing.T) {
	config := cert("c", `[]`).with(blocks{
		"aws_instance.app_web_1A2B": `{"instance_type": "t3.nano", "//": {"metadata": {"path": "prod/app/web"}}}`,
		"output.app_name":           `{"value": "${aws_acm_certificate.c.domain_validation_options[0]}"}`,
		"//.outputs":                `{"prod": {"app": {"name": "app_name"}}}`,
	}).config(t)
	var paths []string
	for _, f := range Check(config) {
		paths = append(paths, f.Path)
	}
	if want := []string{"prod/app/web", "prod/app/name"}; !reflect.DeepEqual(paths, want) {
		t.Errorf("got %q, want %q", paths, want)
	}
}

func TestExpressionsThatNeverEndAreUnknown(t *testing.T) {
	doubling := func(first, step string) blocks {
		b := web(`"instance_type": "${local.l60}"`).with(blocks{"local.l0": first})
		for i := range 60 {
			b[fmt.Sprint("local.l", i+1)] = strings.ReplaceAll(step, "LAST", fmt.Sprint("local.l", i))
		}
		return b
	}
	const unsure = "?credit-mode-missing aws_instance.web"
	nested := strings.Repeat("[for x in local.ten : ", 12) + "x" + strings.Repeat("]", 12)
	run(t, []row{
		{"a cycle", web(`"instance_type": "${local.a}"`).with(blocks{"local.a": `"${local.b}"`, "local.b": `"${local.a}"`}), unsure, ""},
		{"text that doubles", doubling(`"t"`, `"${LAST}${LAST}"`), unsure, ""},
		{"a list that doubles", doubling(`["t"]`, `"${concat(LAST, LAST)}"`), unsure, ""},
		{"nested loops", web(`"instance_type": "${join('', ` + nested + `)}"`).with(blocks{"local.ten": `[0,1,2,3,4,5,6,7,8,9]`}), unsure, ""},
		{"a huge count", web(`"count": 1e12, "instance_type": "${var.type}"`), unsure, ""},
		{"deep brackets", web(`"instance_type": "${` + strings.Repeat("(", 100_000) + `}"`), unsure, ""},
	})
}

// Each of these takes time that doubles with its length, unless the budget ends it.
func TestWorkPastTheBudgetIsUnknown(t *testing.T) {
	doubling := func(name, first, step string) blocks {
		b := blocks{"local." + name + "0": first}
		for i := range 40 {
			b[fmt.Sprint("local.", name, i+1)] = strings.ReplaceAll(step, "LAST", fmt.Sprint("local.", name, i))
		}
		return b
	}
	typed := func(code string) blocks { return web(`"instance_type": "${` + code + `}"`) }
	const unsure, pair = "?credit-mode-missing aws_instance.web", `["${LAST}", "${LAST}"]`
	nested := func(source string) string {
		return "join('', " + strings.Repeat("[for x in "+source+" : ", 40) + "x" + strings.Repeat("]", 40) + ")"
	}
	long := "var.a" + strings.Repeat(".b", 4900)
	many := blocks{"local.many": "[" + strings.Repeat("0,", 19_999) + "0]"}
	run(t, []row{
		{"loops over conditionals", typed(nested("(var.c ? var.a : var.b)")), unsure, "cannot tell"},
		{"loops over conditional lists", typed(nested("(var.c ? [1] : [2])")), unsure, "cannot tell"},
		{"a long reference", typed("var.a" + strings.Repeat(".b", 10_000)), unsure, "cannot tell"},
		{"a long reference in a loop", typed("join('', [for x in local.many : " + long + "])").with(many), unsure, "cannot tell"},
		{"a long list in a loop", typed("join('', [for x in local.many : sort(local.many)])").with(many), unsure, "cannot tell"},
		{"flatten", typed("join('', flatten(local.l40))").with(doubling("l", `[]`, pair)), unsure, "cannot tell"},
		{"a comparison", typed("local.l40 == local.m40 ? 't3.nano' : 'm5.large'").
			with(doubling("l", `[]`, pair)).with(doubling("m", `[]`, pair)), unsure, "cannot tell"},
		{"blocks", web(`"instance_type": "t3.nano", "credit_specification": "${local.l40}"`).
			with(doubling("l", `[]`, pair)), unsure, "cannot tell"},
		{"a resource after the budget is spent", typed(nested("(var.c ? var.a : var.b)")).with(blocks{
			"aws_instance.worker": `{"for_each": {"a": "T3.nano"}, "instance_type": "${lower([for t in [each.value] : t][0])}"}`,
		}), unsure + ",credit-mode-missing aws_instance.worker", ""},
	})
}

// sites is n certificates in one zone, whose records all come from one local, each with a listener and a machine.
func sites(n int) blocks {
	b, entries := blocks{}, make([]string, n)
	for i := range n {
		name, cert := fmt.Sprintf("s%d.example.com", i), fmt.Sprint("aws_acm_certificate.c", i)
		b[cert] = `{"domain_name": "` + name + `", "validation_method": "DNS", ` + createFirst + `}`
		entries[i] = fmt.Sprintf(`%q: "${one([for o in %s.domain_validation_options : o if o.domain_name == '%s'])}"`, name, cert, name)
		b[fmt.Sprint("aws_acm_certificate_validation.v", i)] = `{"certificate_arn": "${` + cert + `.arn}", "validation_record_fqdns": ["${local.fqdns['` + name + `']}"]}`
		b[fmt.Sprint("aws_lb_listener.l", i)] = `{"certificate_arn": "${` + cert + `.arn}", ` + createFirst + `}`
		b[fmt.Sprint("aws_instance.i", i)] = `{"instance_type": "t3.nano"}`
	}
	b["local.records"] = "{" + strings.Join(entries, ",") + "}"
	b["local.fqdns"] = `"${{for name, r in aws_route53_record.all : name => r.fqdn}}"`
	return b.with(record("all", `"for_each": "${local.records}", "name": "${each.value.resource_record_name}", `+keepName))
}

func TestWorkGrowsInProportionToTheStack(t *testing.T) {
	allocations := func(n int) float64 {
		config := sites(n).config(t)
		return testing.AllocsPerRun(1, func() {
			if got := len(Check(config)); got != 2*n {
				t.Fatalf("%d sites: got %d findings, want one for each listener and machine", n, got)
			}
		})
	}
	if small, large := allocations(50), allocations(400); large > 10*small {
		t.Errorf("8 times the resources took %.1f times the allocations", large/small)
	}
}

func TestDamagedInputGivesTheSameFindingsTwiceAndIsLeftAlone(t *testing.T) {
	sound := sites(2).with(cert("c", `["*.example.com"]`)).with(record("c", documented)).with(web(
		`"instance_type": "${lookup(merge([{a = 't3.nano'}]...), 'a', null)}", "security_groups": "${flatten([var.a[*].id, 'x'])}",
		"volume_tags": {"a": "%{ if var.x }b%{ endif }"}, "dynamic": {"ebs_block_device": {"for_each": [1], "content": {"tags": {}}}}`))
	source, _ := json.Marshal(sound.config(t))
	random := rand.New(rand.NewPCG(1, 2))
	checked := 0
	for range 1000 {
		from, to := random.IntN(len(source)), random.IntN(len(source))
		damaged := string(source[:to]) + string(source[from:min(from+random.IntN(4), len(source))]) + string(source[min(to+random.IntN(12), len(source)):])
		var config, original map[string]any
		if json.Unmarshal([]byte(damaged), &config) != nil || json.Unmarshal([]byte(damaged), &original) != nil {
			continue
		}
		checked++
		if first := fmt.Sprint(Check(config)); first != fmt.Sprint(Check(config)) || !reflect.DeepEqual(config, original) {
			t.Fatalf("the findings vary, or the input changed: %s", damaged)
		}
	}
	if checked < 150 {
		t.Errorf("only %d of the inputs were JSON", checked)
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{250, 2500} {
		config := sites(n).config(b)
		b.Run(fmt.Sprint(4*n, "resources"), func(b *testing.B) {
			for b.Loop() {
				Check(config)
			}
		})
	}
}
