// Package git reads the files of a revision, and lists those of a working tree.
//
// It runs only commands that read objects and the index. None of them compares
// with the working tree, so no filter, text conversion, diff driver or hook from
// the repository's configuration runs. Paths are never arguments.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Repository is the repository around the working folder. Its paths are
// relative to its top folder, and have forward slashes.
type Repository struct {
	top, here string
}

// Open finds the repository around the working folder.
func Open(ctx context.Context) (*Repository, error) {
	top, err := output(command(ctx, "", "rev-parse", "--show-toplevel"))
	if err != nil {
		return nil, err
	}
	prefix, err := output(command(ctx, "", "rev-parse", "--show-prefix"))
	return &Repository{top: filepath.FromSlash(top), here: filepath.Join(top, prefix)}, err
}

func command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	// A file system monitor is a program, and so is the transport by which a partial clone fetches what it lacks.
	git := exec.CommandContext(ctx, "git", append([]string{"--no-pager", "-c", "core.fsmonitor="}, args...)...)
	git.Dir = dir
	git.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_OPTIONAL_LOCKS=0")
	return git
}

func output(git *exec.Cmd) (string, error) {
	out, err := git.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return "", fmt.Errorf("git: %s", bytes.TrimSpace(bytes.TrimPrefix(exit.Stderr, []byte("fatal: "))))
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Path turns a path on disk, which need not exist, into one of the repository.
// It reports false for a path outside it.
func (r *Repository) Path(local string) (string, bool) {
	if filepath.IsAbs(local) {
		local = resolveFolders(filepath.Clean(local))
	} else {
		local = filepath.Join(r.here, local)
	}
	path, err := filepath.Rel(r.top, local)
	return filepath.ToSlash(path), err == nil && filepath.IsLocal(path)
}

// resolveFolders follows the symbolic links among the folders of a path, as git does for its top folder.
func resolveFolders(path string) string {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return resolved
		}
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(resolveFolders(parent), filepath.Base(path))
	}
	return path
}

// Local is the reverse of Path.
func (r *Repository) Local(path string) string {
	// Both lie under the top folder, so there is a relative path.
	local, _ := filepath.Rel(r.here, filepath.Join(r.top, filepath.FromSlash(path)))
	return local
}

// Ignored lists the untracked files and folders below dir that git ignores, as paths that start
// with dir. It lists none where git or a repository is missing, or dir itself is ignored.
func Ignored(ctx context.Context, dir string) map[string]bool {
	list := command(ctx, dir, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	listing, _ := output(list)
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		if path == "./" || !filepath.IsLocal(path) {
			return nil
		}
		ignored[filepath.Join(dir, path)] = true
	}
	return ignored
}

// SplitName splits git's REV:PATH. A colon inside braces, as in main@{10:30}, belongs to the revision.
func SplitName(name string) (revision, path string, ok bool) {
	depth := 0
	for i, r := range name {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth > 0:
			depth--
		case r == ':' && depth == 0:
			return name[:i], name[i+1:], true
		}
	}
	return "", "", false
}

// resolve returns the id of a revision's tree. REV... is where HEAD left REV, as in git diff.
func (r *Repository) resolve(ctx context.Context, revision string) (string, error) {
	name, forkPoint := strings.CutSuffix(revision, "...")
	if name == "" || strings.HasPrefix(name, "-") {
		return "", fmt.Errorf("%q is no git revision: name a branch, tag or commit, such as HEAD", revision)
	}
	id, err := output(command(ctx, r.top, "rev-parse", "--verify", "--quiet", name))
	if err != nil || id == "" || strings.Trim(id, "0123456789abcdef") != "" {
		unknown := fmt.Errorf("git knows no revision %q; a shallow clone may have to fetch it first", name)
		return "", errors.Join(ctx.Err(), unknown)
	}
	if forkPoint {
		if id, err = output(command(ctx, r.top, "merge-base", id, "HEAD")); err != nil {
			apart := fmt.Errorf("git finds no commit that %q and HEAD share; "+
				"a shallow clone may have to fetch more", name)
			return "", errors.Join(ctx.Err(), apart)
		}
	}
	return output(command(ctx, r.top, "rev-parse", "--verify", id+"^{tree}"))
}

// IsTop reports whether a folder is the top of a work tree, and whether that is a submodule's.
// It runs nothing.
func IsTop(folder string) (isTop, isSubmodule bool) {
	marker := filepath.Join(folder, ".git")
	if _, err := os.Lstat(marker); err != nil {
		return false, false
	}
	// A linked work tree and a submodule have a file there, which says where their objects are.
	pointer, _ := os.ReadFile(marker)
	return true, bytes.Contains(pointer, []byte("/modules/"))
}

// IsUntracked reports whether git is sure that the index lacks a file.
func IsUntracked(ctx context.Context, path string) bool {
	listing, err := output(command(ctx, filepath.Dir(path), "ls-files", "-z", "--cached"))
	isNamed := func(name string) bool { return strings.EqualFold(name, filepath.Base(path)) }
	return err == nil && !slices.ContainsFunc(strings.Split(listing, "\x00"), isNamed)
}
