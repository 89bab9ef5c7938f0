package module

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

const checkout = "../.."

// linkedBy returns the format of `go list` for each package that these link, themselves included.
func linkedBy(t *testing.T, format string, packages ...string) []string {
	t.Helper()
	args := append([]string{"list", "-deps", "-f", format}, packages...)
	return strings.Fields(run(t, checkout, os.Environ(), "go", args...))
}

func TestAnAppLinksNoSandboxCommandOrTestCode(t *testing.T) {
	t.Parallel()
	unwanted := regexp.MustCompile(`test|/fixtures$|^` + library + `/(.*/)?(sandbox|cmd)(/|$)`)
	ofCDKTF := linkedBy(t, "{{.ImportPath}}", "github.com/hashicorp/terraform-cdk-go/cdktf")
	for _, pkg := range linkedBy(t, "{{.ImportPath}}", "./constructs") {
		if unwanted.MatchString(pkg) && !slices.Contains(ofCDKTF, pkg) {
			t.Errorf("the library links %s into an app", pkg)
		}
	}
}

// An importer inherits every requirement, used or not.
func TestTheModuleRequiresOnlyWhatTheLibraryOrACommandNeeds(t *testing.T) {
	t.Parallel()
	linked := linkedBy(t, "{{with .Module}}{{.Path}}{{end}}", "./constructs", "./cmd/...")
	ofOthers := map[string]bool{}
	for edge := range strings.Lines(run(t, checkout, os.Environ(), "go", "mod", "graph")) {
		from, to, _ := strings.Cut(edge, " ")
		from, _, _ = strings.Cut(from, "@")
		to, _, _ = strings.Cut(to, "@")
		ofOthers[to] = ofOthers[to] || from != library && slices.Contains(linked, from)
	}
	manifest, err := modfile.Parse("go.mod", read(t, filepath.Join(checkout, "go.mod")), nil)
	check(t, err)
	for _, required := range manifest.Require {
		switch name := required.Mod.Path; {
		case strings.HasPrefix(name, "github.com/aws/aws-sdk-go"):
			t.Errorf("go.mod requires %s; the AWS SDK belongs in test/", name)
		case !slices.Contains(linked, name) && (!required.Indirect || !ofOthers[name]):
			t.Errorf("go.mod requires %s, which no app or command needs; tests that need it belong in test/", name)
		}
	}
}
