package guard

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/steady/steady/internal/config"
	"github.com/steady/steady/internal/rules"
	"github.com/steady/steady/internal/rules/expr"
	"github.com/steady/steady/internal/sandbox/variables"
)

// variables returns the values that `terraform plan` would give a stack's variables. An app's have only those of
// Inputs: its own guard knows none, and the two must agree.
func (r *run) variables(s *stack) (v rules.Variables, err error) {
	v = rules.Variables{Values: map[string]hclsyntax.Expression{}, UseDefaults: !s.synthesized}
	var inputs []variables.Input
	if !s.synthesized {
		if inputs, err = automaticInputs(s.top.shown); err != nil {
			return v, err
		}
	}
	for _, input := range append(inputs, r.Inputs...) {
		declarations := s.top.blocks["variable."+input.Name]
		switch {
		case input.File != "":
			if err := readVariables(input.File, v.Values); err != nil {
				return v, err
			}
		case declarations == nil:
		case slices.Contains(textTypes, strings.Trim(declarations[0].Body.Text("type"), "${}")):
			v.Values[input.Name], r.declared[input.Name] = expr.Literal(input.Value), true
		default:
			v.Values[input.Name], r.declared[input.Name] = expr.Parse("${"+input.Value+"\n}"), true
		}
	}
	return v, nil
}

// textTypes are those for which Terraform takes the value of -var as text. For any other it is HCL.
var textTypes = []string{"", "string", "number", "bool"}

// automaticInputs returns what Terraform loads without being asked, in its order.
func automaticInputs(dir string) ([]variables.Input, error) {
	var environment, plain, auto []variables.Input
	for _, entry := range os.Environ() {
		if pair, ok := strings.CutPrefix(entry, "TF_VAR_"); ok {
			name, value, _ := strings.Cut(pair, "=")
			environment = append(environment, variables.Input{Name: name, Value: value})
		}
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		file := variables.Input{File: filepath.Join(dir, entry.Name())}
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case name == "terraform.tfvars":
			plain = append(plain, file)
		case strings.HasSuffix(name, ".auto.tfvars"):
			auto = append(auto, file)
		}
	}
	return slices.Concat(environment, plain, auto), err
}

// readVariables adds the values in a file. Its errors quote nothing from it, as it may hold secrets.
func readVariables(file string, values map[string]hclsyntax.Expression) error {
	text, err := readText(file)
	if err != nil {
		return err
	}
	if strings.HasSuffix(file, ".json") {
		var object map[string]any
		if json.Unmarshal(text, &object) != nil {
			return fmt.Errorf("%s is not a JSON object; give one with a member for each variable", file)
		}
		for name, v := range object {
			values[name] = expr.Literal(v)
		}
		return nil
	}
	if !expr.SafeToParseFile(text) {
		return fmt.Errorf("%s has a value that is too deep or too long; split it", file)
	}
	parsed, diagnostics := hclsyntax.ParseConfig(text, file, hcl.InitialPos)
	attributes, more := parsed.Body.JustAttributes()
	if diagnostics = diagnostics.Extend(more); diagnostics.HasErrors() {
		d := diagnostics[0]
		return fmt.Errorf("%s:%d: %s; write each variable as name = value", file, d.Subject.Start.Line, d.Summary)
	}
	for name, attribute := range attributes {
		values[name] = attribute.Expr.(hclsyntax.Expression)
	}
	return nil
}

// readText returns a file in UTF-8, also if it has a byte order mark or came from PowerShell as UTF-16.
func readText(file string) ([]byte, error) {
	text, err := config.ReadFile(file)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	return text, err
}
