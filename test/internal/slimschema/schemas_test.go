package slimschema

import (
	"bytes"
	"maps"
	"slices"
	"testing"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protowire"
)

func field(number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), value)
}

func entry(number protowire.Number, key string) []byte {
	return field(number, slices.Concat(field(1, []byte(key)), field(2, []byte("schema"))))
}

func TestOnlyUnmentionedTypesAreDropped(t *testing.T) {
	provider := field(1, protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), 7))
	resource, source, function := entry(2, "aws_instance"), entry(3, "aws_instance"), entry(7, "arn_parse")
	message := slices.Concat(provider, entry(2, "aws_instance_state"), resource, entry(3, "aws_vpc"), source, function)

	got, err := keepTypes(message, map[string]bool{"aws_instance": true})
	if want := slices.Concat(provider, resource, source, function); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	if _, err := keepTypes(message[:len(message)-1], nil); err == nil {
		t.Error("a message that is cut short was accepted")
	}
}

func TestTypesAreFoundInConfigurationModulesAndState(t *testing.T) {
	types, err := mentionedTypes(fstest.MapFS{
		"main/cdk.tf.json":       {Data: []byte(`{"resource":{"aws_route53_zone":{}}}`)},
		"main/module/main.tf":    {Data: []byte(`data "aws_ami" "x" {}`)},
		"main/terraform.tfstate": {Data: []byte(`"type": "aws_eip",`)},
	})
	got, want := slices.Sorted(maps.Keys(types)), []string{"aws_ami", "aws_eip", "aws_route53_zone"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}
