package main

import (
	"context"
	"fmt"
	"path/filepath"
)

// firstRelease is the commit whose starter stack today's is compared with.
const firstRelease = "b90ae60fe64df4e63c2b55772d233637c7f00302"

func (b *bench) releaseRows(ctx context.Context) ([]row, error) {
	if err := unpack(ctx, b.space.Tools.Root(), firstRelease, b.space.Dir); err != nil {
		return nil, err
	}
	_, err := output(ctx, filepath.Join(b.space.Dir, firstRelease), "go", "build", "-o", b.binary("release"), ".")
	if err != nil {
		return nil, err
	}
	return against(ctx, starterWork, smallRuns*b.runs, b.app("starter"), rival{"the first release", b.app("release")})
}

// unpack writes the files of a commit of the clone into a folder of the commit's name below scratch.
func unpack(ctx context.Context, clone, commit, scratch string) error {
	archive := filepath.Join(scratch, commit+".tar")
	if _, err := output(ctx, clone, "git", "archive", "--prefix="+commit+"/", "-o", archive, commit); err != nil {
		return fmt.Errorf("cannot take commit %.7s from the history of %s; use a full clone, or run "+
			"`git fetch --unshallow` in a shallow one: %w", commit, clone, err)
	}
	_, err := output(ctx, scratch, "tar", "-xf", archive)
	return err
}
