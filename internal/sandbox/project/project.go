// Package project turns a user's cdktf app, or folder of .tf.json files, into stacks that are safe to apply
// in the sandbox. Call [Open], [Project.Synth] if it is an app, and then [Project.Stacks].
package project

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/steady/steady/internal/config"
	"github.com/steady/steady/internal/sandbox/isolation"
	"github.com/steady/steady/internal/sandbox/process"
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

	TerraformModules []any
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
	if p.Dir, err = copyFolder(ctx, source, p.scratch, p.app.Output); err != nil {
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
	text, err := config.ReadFile(path)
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

// Synth runs an app as `cdktf synth` would, and returns its output. It sets what steers a synth on top of env.
// The context in cdktf.json wins over one in the environment, as it does there.
func (p *Project) Synth(ctx context.Context, env []string) (string, error) {
	appContext := string(p.app.Context)
	if appContext == "" || appContext == "null" {
		appContext = os.Getenv("CDKTF_CONTEXT_JSON")
	}
	env = append(slices.Clip(env),
		"CDKTF_OUTDIR="+p.app.Output,
		"CDKTF_CONTEXT_JSON="+withLocalModules(appContext, p.app.TerraformModules),
		"CDKTF_CONTINUE_SYNTH_ON_ERROR_ANNOTATIONS=",
		"SYNTH_HCL_OUTPUT=false",
	)
	return p.Run(ctx, env, io.Discard, "/bin/sh", "-c", p.app.App)
}

// Run runs a command in the copy. It returns the output, and also writes it to follow as it comes.
func (p *Project) Run(ctx context.Context, env []string, follow io.Writer, command ...string) (string, error) {
	var output strings.Builder
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	// The copy's .git is a link to the user's, which git must not refresh.
	cmd.Dir, cmd.Env = p.Dir, append(slices.Clip(env), "PWD="+p.Dir, "GIT_OPTIONAL_LOCKS=0")
	cmd.Stdout = io.MultiWriter(&output, follow)
	cmd.Stderr = cmd.Stdout
	err := process.Run(cmd)
	return output.String(), err
}

// varFiles returns the variable files that Terraform, or cdktf for an app, loads without being asked, in order.
func (p *Project) varFiles() ([]string, error) {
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
func (p *Project) AsOriginal(text string) string {
	return isolation.AsWritten(strings.ReplaceAll(text, p.scratch, ""))
}
