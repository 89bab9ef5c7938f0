package scenario

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing/fstest"
)

const stateFile = "terraform.tfstate"

// Files is a configuration written by hand: the text of each file, by its path with forward slashes.
type Files map[string]string

// Dir is the folder in which the engine runs.
func (d *Deployment) Dir() string { return d.runner.Dir }

// Write makes files the stack's configuration, in place of whatever it had. The state stays. Files in
// folders are local modules. There must be no backend block.
func (d *Deployment) Write(files Files) {
	d.t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	d.replace(tree)
}

// Copy is [Deployment.Write] for a file, or all that is in a folder, such as one under testdata.
func (d *Deployment) Copy(path string) {
	d.t.Helper()
	info, err := os.Stat(path)
	d.Check(err)
	if info.IsDir() {
		d.replace(os.DirFS(path))
		return
	}
	text, err := os.ReadFile(path)
	d.Check(err)
	d.Write(Files{info.Name(): string(text)})
}

func (d *Deployment) replace(tree fs.FS) {
	d.t.Helper()
	d.Check(os.MkdirAll(d.Dir(), 0o700))
	old, err := os.ReadDir(d.Dir())
	d.Check(err)
	for _, entry := range old {
		if entry.Name() != stateFile {
			d.Check(os.RemoveAll(filepath.Join(d.Dir(), entry.Name())))
		}
	}
	d.Check(os.CopyFS(d.Dir(), tree))

	entries, err := fs.ReadDir(tree, ".")
	d.Check(err)
	// With the provider overridden, installing the modules is all that is left of an init.
	if slices.ContainsFunc(entries, fs.DirEntry.IsDir) {
		d.Check(d.runner.Do(d.context(), "get", "-no-color"))
	}
}
