package toolchain

import (
	"errors"
	"os"
	"strconv"
)

// T is the part of testing.TB that [Require] uses, so that programs do not link package testing.
type T interface {
	Helper()
	Fatal(args ...any)
	Skip(args ...any)
}

// Require is [Find] for a test. Without the tools it skips the test, or fails it if CI is true.
func Require(t T) *Toolchain {
	t.Helper()
	pair, err := Chosen()
	if err != nil {
		t.Fatal(err)
	}
	return RequirePair(t, pair)
}

// RequirePair is [Require] for a test that needs one pair, whichever is chosen.
func RequirePair(t T, pair Pair) *Toolchain {
	t.Helper()
	tools, err := findPair(pair)
	ci, _ := strconv.ParseBool(os.Getenv("CI"))
	switch {
	case errors.Is(err, ErrMissing) && !ci:
		t.Skip("SKIPPED, so nothing is proved:", err)
	case err != nil:
		t.Fatal(err)
	}
	return tools
}
