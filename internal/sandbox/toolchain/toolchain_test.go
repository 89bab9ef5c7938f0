package toolchain

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// install lays out a checkout as tools.sh does, with empty files.
func install(t *testing.T, pair Pair) *Toolchain {
	t.Helper()
	tools := &Toolchain{Pair: pair, Dir: filepath.Join(t.TempDir(), "my checkout", ".tools")}
	for _, file := range []string{
		tools.Engine(), tools.Provider(), tools.Moto(),
		filepath.Join(tools.enginePackage(), ".installed"), filepath.Join(tools.providerPackage(), ".installed"),
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return tools
}

func TestChosen(t *testing.T) {
	for _, tt := range []struct {
		name, engine, provider string
		want                   Pair
		wantErr                string
	}{
		{name: "unset is the newest", want: Newest()},
		{name: "case and spaces do not matter", engine: " " + strings.ToUpper(Oldest().Engine), provider: Oldest().Provider + "\n", want: Oldest()},
		{name: "an unknown engine lists the known", engine: "terraform-0.11", wantErr: `STEADY_ENGINE: "terraform-0.11" is not pinned; use one of ` + Newest().Engine},
		{name: "an unknown provider lists the known", provider: "4", wantErr: `STEADY_PROVIDER: "4" is not pinned; use one of ` + Newest().Provider},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Setenv("STEADY_ENGINE", tt.engine)
			t.Setenv("STEADY_PROVIDER", tt.provider)
			got, err := Chosen()
			if tt.wantErr != "" {
				if err == nil || !strings.Contains(err.Error(), tt.wantErr) {
					t.Errorf("error %v, want %s", err, tt.wantErr)
				}
			} else if err != nil || got != tt.want {
				t.Errorf("got %v, %v; want %v", got, err, tt.want)
			}
		})
	}
}

func TestFind(t *testing.T) {
	own, other, partial := install(t, Newest()), install(t, Newest()), install(t, Newest())
	if err := os.Remove(filepath.Join(partial.providerPackage(), ".installed")); err != nil {
		t.Fatal(err)
	}
	for _, tt := range []struct {
		name, program, workDir string
		pair                   Pair
		want, wantErr          string
	}{
		{"a program in bin uses its own tools", filepath.Join(own.Bin(), "steady-sandbox"), other.Root(), Newest(), own.Dir, ""},
		{"any other looks upward", "/usr/bin/test", filepath.Join(other.Root(), "a", "b"), Newest(), other.Dir, ""},
		{"no tools", "/usr/bin/test", t.TempDir(), Newest(), "", "make tools"},
		{"an interrupted install", "/usr/bin/test", partial.Root(), Newest(), "", "make tools"},
		{"a pair that is not installed", "/usr/bin/test", own.Root(), Oldest(), "", "tools.sh base oldest"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			got, err := find(tt.program, tt.workDir, tt.pair)
			if tt.wantErr != "" {
				if !errors.Is(err, ErrMissing) || !strings.Contains(err.Error(), tt.wantErr) {
					t.Errorf("error %v, want ErrMissing and %q", err, tt.wantErr)
				}
			} else if err != nil || got.Dir != tt.want {
				t.Errorf("got %v, %v; want %s", got, err, tt.want)
			}
		})
	}
}

type outcome string

func (*outcome) Helper()        {}
func (o *outcome) Fatal(...any) { *o = "failed" }
func (o *outcome) Skip(...any)  { *o = "skipped" }

func TestMissingToolsSkipATestExceptInCI(t *testing.T) {
	t.Chdir(t.TempDir())
	for ci, want := range map[string]outcome{"": "skipped", "false": "skipped", "true": "failed", "1": "failed"} {
		t.Setenv("CI", ci)
		var got outcome
		if RequirePair(&got, Newest()); got != want {
			t.Errorf("with CI=%q the test %s, want that it %s", ci, got, want)
		}
	}
}
