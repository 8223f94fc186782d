package git

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Change is a revision beside the working tree, with the files of submodules among the rest.
// What a sparse checkout leaves out is on neither side.
type Change struct {
	// Then must be closed.
	Then *Tree
	// Now lists the tracked files, deleted or not, and the untracked ones that are not ignored.
	Now []string
	// Unseen lists the submodules that moved to another commit, but cannot be read on both sides.
	Unseen []string
}

// Since opens the change from a revision to the working tree.
func (r *Repository) Since(ctx context.Context, revision string) (*Change, error) {
	working, err := r.working(ctx)
	if err != nil {
		return nil, err
	}
	then, err := r.Tree(ctx, revision)
	if err != nil {
		return nil, err
	}
	then.Files = slices.DeleteFunc(then.Files, func(file string) bool { return working.leftOut[file] })
	c := &Change{Then: then, Now: working.files}

	folders := slices.AppendSeq(slices.Collect(maps.Keys(then.submodules)), maps.Keys(working.submodules))
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		before, after := then.submodules[folder], working.submodules[folder]
		if !working.leftOut[folder] && !c.addSubmodule(ctx, r, folder, before, after) && before != after {
			c.Unseen = append(c.Unseen, folder)
		}
	}
	return c, ctx.Err()
}

// addSubmodule adds both sides of a submodule that moved between two commits,
// of which one may be "". It reports false if one side cannot be read.
func (c *Change) addSubmodule(ctx context.Context, parent *Repository, folder, before, after string) bool {
	top := filepath.Join(parent.top, filepath.FromSlash(folder))
	if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil || after == "" {
		return false
	}
	// After a pull, the files stay at the old commit until the submodule is updated.
	head, err := output(command(ctx, top, "rev-parse", "--verify", "--quiet", "HEAD"))
	if err != nil || head == before && head != after {
		return false
	}
	inner, err := (&Repository{top: top, here: top}).Since(ctx, cmp.Or(before, head))
	if err != nil {
		return false
	}
	if before == "" {
		inner.Then.Close()
	} else {
		c.Then.mount(folder, inner.Then)
	}
	c.Now = append(c.Now, below(folder, inner.Now)...)
	c.Unseen = append(c.Unseen, below(folder, inner.Unseen)...)
	return true
}

func below(folder string, paths []string) (joined []string) {
	for _, path := range paths {
		joined = append(joined, folder+"/"+path)
	}
	return joined
}

// workingTree is what git knows of the working tree.
type workingTree struct {
	files   []string
	leftOut map[string]bool
	// submodules holds the commit that the index records for each.
	submodules map[string]string
}

func (r *Repository) working(ctx context.Context) (workingTree, error) {
	w := workingTree{leftOut: map[string]bool{}, submodules: map[string]string{}}
	listing, err := output(command(ctx, r.top, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"))
	for entry := range strings.SplitSeq(listing, "\x00") {
		// An entry is "? PATH" for an untracked file, and else "STATUS MODE ID STAGE\tPATH".
		if path, untracked := strings.CutPrefix(entry, "? "); untracked {
			w.files = append(w.files, strings.TrimSuffix(path, "/"))
			continue
		}
		about, path, _ := strings.Cut(entry, "\t")
		switch fields := strings.Fields(about); {
		case len(fields) != 4:
		case fields[0] == "S" && !r.hasFile(path):
			w.leftOut[path] = true
		case fields[1] == submoduleMode:
			w.submodules[path] = fields[2]
		default:
			w.files = append(w.files, path)
		}
	}
	return w, err
}

// hasFile reports whether a file is in the working tree, as one may be that git was told to skip.
func (r *Repository) hasFile(path string) bool {
	info, err := os.Lstat(filepath.Join(r.top, filepath.FromSlash(path)))
	return err == nil && !info.IsDir()
}
