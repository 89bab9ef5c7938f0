package check

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/steady/steady/internal/sandbox/workspace"
)

// An Input is a file of variables if File is set, or else one variable.
type Input struct {
	File        string
	Name, Value string
}

// assignVariables gives each target its arguments, and adds every value of a sensitive variable to hidden.
func assignVariables(targets []*target, inputs []Input, hidden *secrets) error {
	declared := map[string]bool{}
	for _, t := range targets {
		values := map[string][]string{}
		for _, entry := range workspace.InputVariables() {
			name, value, _ := strings.Cut(strings.TrimPrefix(entry, "TF_VAR_"), "=")
			values[name] = textsOfArgument(value)
		}
		var all []Input
		for _, file := range t.VarFiles {
			all = append(all, Input{File: file})
		}
		for _, input := range append(all, inputs...) {
			if input.File != "" {
				path, err := readVarFile(input.File, values)
				if err != nil {
					return err
				}
				t.args = append(t.args, "-var-file="+path)
			} else if _, ok := t.Variables[input.Name]; ok { // Terraform refuses a -var that is not declared
				values[input.Name] = append(values[input.Name], textsOfArgument(input.Value)...)
				t.args = append(t.args, "-var="+input.Name+"="+input.Value)
			}
		}
		for name, variable := range t.Variables {
			declared[name] = true
			if variable.Sensitive {
				hidden.add(slices.Concat(variable.Default, values[name]))
			}
		}
	}
	for _, input := range inputs {
		if input.File == "" && !declared[input.Name] {
			return fmt.Errorf("--var %s: no stack declares that variable; they declare %q",
				input.Name, slices.Sorted(maps.Keys(declared)))
		}
	}
	return nil
}

// readVarFile adds the texts in each of a file's values to values, and returns the file's absolute path.
func readVarFile(path string, values map[string][]string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("reading variables: %w", err)
	}
	parse := hclparse.NewParser().ParseHCL
	if strings.HasSuffix(path, ".json") {
		parse = hclparse.NewParser().ParseJSON
	}
	file, problems := parse(text, path)
	var attributes hcl.Attributes
	if !problems.HasErrors() {
		attributes, problems = file.Body.JustAttributes()
	}
	for name, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		values[name], problems = append(values[name], textsOf(value)...), append(problems, more...)
	}
	if problems.HasErrors() {
		// Its detail may quote a value.
		return "", fmt.Errorf("reading variables: %s: %s", problems[0].Subject, problems[0].Summary)
	}
	return filepath.Abs(path)
}

// textsOfArgument covers both readings of a value on the command line: as a string, and as a list or map.
func textsOfArgument(value string) []string {
	texts := []string{value}
	if expression, problems := hclsyntax.ParseExpression([]byte(value), "", hcl.InitialPos); !problems.HasErrors() {
		parsed, _ := expression.Value(nil)
		texts = append(texts, textsOf(parsed)...)
	}
	return texts
}
