// Package project turns a user's cdktf app, or folder of .tf.json files, into stacks that are safe to apply
// in the sandbox. Call [Open], synthesize if it is an app, then call [Project.Stacks].
package project

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/steady/steady/internal/sandbox/isolation"
	"github.com/steady/steady/internal/sandbox/workcopy"
)

// A Project is a working copy of a user's folder.
type Project struct {
	// Dir is the copy.
	Dir string

	scratch string
	app     settings // zero for a folder of .tf.json files
}

// settings is what we need of cdktf.json.
type settings struct {
	App     string
	Output  string
	Context json.RawMessage
}

// Open copies the folder dir into a new folder below scratch, which the caller removes.
func Open(ctx context.Context, dir, scratch string) (*Project, error) {
	source, err := resolve(dir)
	if err != nil {
		return nil, err
	}
	p := &Project{}
	if p.app, err = readSettings(source); err != nil {
		return nil, err
	}
	if p.scratch, err = os.MkdirTemp(scratch, "project-"); err != nil {
		return nil, err
	}
	// An app writes its working directory into its backends, with links resolved.
	if p.scratch, err = resolve(p.scratch); err != nil {
		return nil, err
	}
	if p.Dir, err = workcopy.Make(ctx, source, p.scratch, p.app.Output); err != nil {
		return nil, fmt.Errorf("copying %s: %w", dir, err)
	}
	if p.IsApp() {
		// cdktf makes only the last folder of the path.
		err = os.MkdirAll(p.output(), 0o700)
	}
	return p, err
}

func resolve(dir string) (string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	info, err := os.Stat(absolute)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("there is no folder %s", dir)
	}
	if err == nil && !info.IsDir() {
		return "", fmt.Errorf("%s is a file; give the folder that holds it", dir)
	}
	return filepath.EvalSymlinks(absolute)
}

func readSettings(dir string) (settings, error) {
	var s settings
	path := filepath.Join(dir, "cdktf.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		entries, err := os.ReadDir(dir)
		if err == nil && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return isolation.IsConfig(e.Name()) }) {
			err = fmt.Errorf("%s has neither a cdktf.json nor .tf.json files; give the folder of an app or a stack", dir)
		}
		return s, err
	}
	if err != nil {
		return s, err
	}
	if err := json.Unmarshal(text, &s); err != nil {
		return s, fmt.Errorf("%s is not valid: %w", path, err)
	}
	if strings.TrimSpace(s.App) == "" {
		return s, fmt.Errorf(`%s has no "app"; set it to the command that synthesizes, such as "go run ."`, path)
	}
	if !filepath.IsLocal(s.Output) || filepath.Clean(s.Output) == "." {
		s.Output = "cdktf.out"
	}
	return s, nil
}

// IsApp reports whether the project is a cdktf app.
func (p *Project) IsApp() bool { return p.app.App != "" }

// Output is the folder, relative to Dir, that an app must synthesize into.
func (p *Project) Output() string { return p.app.Output }

func (p *Project) output() string { return filepath.Join(p.Dir, p.app.Output) }

// SynthCommand returns the command that synthesizes an app as `cdktf synth` would. It sets what steers a synth
// on top of env. The context in cdktf.json wins over one in the environment, as it does there.
func (p *Project) SynthCommand(ctx context.Context, env []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", p.app.App)
	cmd.Dir = p.Dir
	cmd.Env = append(slices.Clone(env),
		"PWD="+p.Dir,
		"CDKTF_OUTDIR="+p.app.Output,
		"CDKTF_CONTEXT_JSON="+cmp.Or(p.context(), os.Getenv("CDKTF_CONTEXT_JSON")),
		"CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS=",
		"SYNTH_HCL_OUTPUT=false",
		// The copy's .git is a link to the user's.
		"GIT_OPTIONAL_LOCKS=0",
	)
	return cmd
}

func (p *Project) context() string {
	if string(p.app.Context) == "null" {
		return ""
	}
	return string(p.app.Context)
}

// VarFiles returns the variable files that Terraform, or cdktf for an app, loads without being asked, in order.
func (p *Project) VarFiles() ([]string, error) {
	entries, err := os.ReadDir(p.Dir)
	var plain, auto []string
	for _, entry := range entries {
		path := filepath.Join(p.Dir, entry.Name())
		switch name := strings.TrimSuffix(entry.Name(), ".json"); {
		case name == "terraform.tfvars":
			plain = append(plain, path)
		case strings.HasSuffix(name, ".auto.tfvars"):
			auto = append(auto, path)
		}
	}
	return append(plain, auto...), err
}

// AsOriginal rewrites the paths of the copy in text to those of the user's folder.
func (p *Project) AsOriginal(text string) string { return strings.ReplaceAll(text, p.scratch, "") }
