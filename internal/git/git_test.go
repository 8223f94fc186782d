package git

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"routerctl/internal/testenv"
)

func run(t *testing.T, args ...string) {
	t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "-c", "protocol.file.allow=always"}
	if out, err := exec.Command(testenv.Program(t, "git"), append(settings, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", args, err, out)
	}
}

// commit makes the working folder a new repository, whose files each hold their own name.
func commit(t *testing.T, files []string, links map[string]string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the files' names and links need a Unix file system")
	}
	t.Chdir(t.TempDir())
	var faults []error
	for _, name := range files {
		faults = append(faults, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(name), 0o600))
	}
	for name, target := range links {
		faults = append(faults, os.Symlink(target, name))
	}
	if err := errors.Join(faults...); err != nil {
		t.Fatal(err)
	}
	run(t, "init", "-q")
	run(t, "add", ".")
	run(t, "commit", "-q", "-m", "first")
}

func head(t *testing.T) (*Repository, *Tree) {
	t.Helper()
	repo, err := Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	tree, err := repo.Tree(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tree.Close)
	return repo, tree
}

func TestRead(t *testing.T) {
	names := []string{"--help", "two\nlines", "a b\t:*é", "folder/file"}
	commit(t, names, map[string]string{"link": "folder/file", "dangling": "nowhere", "outward": "../x", "to folder": "folder"})
	_, tree := head(t)
	for _, name := range []string{"absent", "dangling", "outward", "to folder"} {
		if _, err := tree.Read(name, 100); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("Read(%q) fails with %v", name, err)
		}
	}
	if data, err := tree.Read("link", 6); string(data) != "folder" {
		t.Errorf("the start of a link's target is %q, %v", data, err)
	}
	for _, name := range names {
		if data, err := tree.Read(name, 100); string(data) != name {
			t.Errorf("Read(%q) = %q, %v", name, data, err)
		}
	}
}

func TestAPartialCloneIsNotFilledIn(t *testing.T) {
	commit(t, []string{"plan"}, nil)
	run(t, "config", "uploadpack.allowFilter", "true")
	origin, _ := os.Getwd()
	t.Chdir(t.TempDir())
	run(t, "clone", "-q", "--no-checkout", "--filter=blob:none", "file://"+origin, ".")
	run(t, "config", "protocol.file.allow", "always")
	run(t, "config", "remote.origin.uploadpack", "touch ran; git-upload-pack")
	_, tree := head(t)
	if _, err := tree.Read("plan", 100); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a file that was never fetched gives %v", err)
	}
	if _, err := os.Stat("ran"); err == nil {
		t.Error("the remote's program ran")
	}
}

func TestASparseCheckoutRemovesNothing(t *testing.T) {
	commit(t, []string{"in/a", "out/b"}, nil)
	run(t, "sparse-checkout", "set", "in")
	repo, _ := head(t)
	change, err := repo.Since(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	defer change.Then.Close()
	if want := []string{"in/a"}; !slices.Equal(change.Then.Files, want) || !slices.Equal(change.Now, want) {
		t.Errorf("got %v and %v, want %v on both sides", change.Then.Files, change.Now, want)
	}
}

func TestASkippedFileThatIsThereIsCompared(t *testing.T) {
	commit(t, []string{"a"}, nil)
	run(t, "update-index", "--skip-worktree", "a")
	repo, _ := head(t)
	change, err := repo.Since(t.Context(), "HEAD")
	if err != nil {
		t.Fatal(err)
	}
	defer change.Then.Close()
	if want := []string{"a"}; !slices.Equal(change.Then.Files, want) || !slices.Equal(change.Now, want) {
		t.Errorf("got %v and %v, want %v on both sides", change.Then.Files, change.Now, want)
	}
}

func TestSplitName(t *testing.T) {
	for name, want := range map[string][2]string{
		"HEAD~1:a.yaml": {"HEAD~1", "a.yaml"}, "main@{10:30}:a:b": {"main@{10:30}", "a:b"}, "a.yaml": {},
	} {
		if revision, path, _ := SplitName(name); [2]string{revision, path} != want {
			t.Errorf("SplitName(%q) = %q, %q", name, revision, path)
		}
	}
}
