package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
)

// The modes by which git marks what is no plain file.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
)

// Tree is the files of one revision. It is not safe for concurrent use.
type Tree struct {
	// Files lists them, less those of submodules, which only Since adds.
	Files []string
	// objects holds the name by which git is asked for each file.
	objects map[string]string
	// submodules holds the commit of each, and mounted the files of those that were added.
	submodules map[string]string
	mounted    map[string]*Tree
	reader     *exec.Cmd
	requests   io.WriteCloser
	replies    *bufio.Reader
}

// Tree opens a revision. Close it when done.
func (r *Repository) Tree(ctx context.Context, revision string) (*Tree, error) {
	id, err := r.resolve(ctx, revision)
	if err != nil {
		return nil, err
	}
	listing, err := output(command(ctx, r.top, "ls-tree", "-r", "-z", id))
	if err != nil {
		return nil, err
	}
	t := &Tree{
		objects:    map[string]string{},
		submodules: map[string]string{},
		mounted:    map[string]*Tree{},
		reader:     command(ctx, r.top, "cat-file", "--batch", "--follow-symlinks"),
	}
	for entry := range strings.SplitSeq(listing, "\x00") {
		about, path, _ := strings.Cut(entry, "\t")
		switch fields := strings.Fields(about); {
		case len(fields) != 3:
		case fields[0] == submoduleMode:
			t.submodules[path] = fields[2]
		case fields[0] != linkMode:
			t.Files, t.objects[path] = append(t.Files, path), fields[2]
		case !strings.ContainsAny(path, "\r\n"):
			// Git follows a link only when asked by path, and a request is one line.
			t.Files, t.objects[path] = append(t.Files, path), id+":"+path
		}
	}
	if t.requests, err = t.reader.StdinPipe(); err != nil {
		return nil, err
	}
	replies, err := t.reader.StdoutPipe()
	if err != nil {
		return nil, err
	}
	t.replies = bufio.NewReader(replies)
	return t, t.reader.Start()
}

// Read returns at most limit bytes of a file. The error is fs.ErrNotExist if
// the revision has no such file, or only a link that leads to none of its files.
func (t *Tree) Read(path string, limit int64) ([]byte, error) {
	object, listed := t.objects[path]
	if !listed {
		for folder, submodule := range t.mounted {
			if inside, found := strings.CutPrefix(path, folder+"/"); found {
				return submodule.Read(inside, limit)
			}
		}
		return nil, fs.ErrNotExist
	}
	fmt.Fprintln(t.requests, object) // if this fails, so does the read
	// The header is "ID TYPE SIZE" for an object, "WHY SIZE" for a link that leads to none, or "NAME missing".
	header, _ := t.replies.ReadString('\n')
	fields := strings.Fields(header)
	size, err := strconv.ParseInt(strings.TrimSpace(header[strings.LastIndexByte(header, ' ')+1:]), 10, 64)
	if err != nil {
		return nil, fmt.Errorf("git does not have the content of %s; a partial clone may have to fetch it first", path)
	}
	data := make([]byte, min(size, limit))
	if _, err = io.ReadFull(t.replies, data); err == nil {
		_, err = io.CopyN(io.Discard, t.replies, size-int64(len(data))+1)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("git: reading %s: %w", path, err)
	case fields[1] != "blob":
		return nil, fs.ErrNotExist
	}
	return data, nil
}

func (t *Tree) mount(folder string, submodule *Tree) {
	t.mounted[folder] = submodule
	t.Files = append(t.Files, below(folder, submodule.Files)...)
}

// Close ends the git processes that serve Read.
func (t *Tree) Close() {
	for _, submodule := range t.mounted {
		submodule.Close()
	}
	t.requests.Close()
	_ = t.reader.Wait() // Read has reported any failure that mattered
}
