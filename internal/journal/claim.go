package journal

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// claimPoll is how often a claim that another process holds is tried again.
const claimPoll = 20 * time.Millisecond

// Claim waits until no other process is making these calls, and keeps the others
// from them until release is called. Whoever waited then finds the results stored.
//
// A claim is a lock on a hidden file beside the journal, so it ends with its process.
func (j *Journal) Claim(ctx context.Context, keys ...Key) (release func(), err error) {
	if j.lock == nil {
		return func() {}, nil
	}
	var paths []string
	for _, key := range keys {
		name := sha256.Sum256([]byte(filepath.Base(j.realPath) + "\n" + key.ID + "\n" + key.Hash))
		paths = append(paths, filepath.Join(filepath.Dir(j.realPath), fmt.Sprintf(".%x.claim", name[:12])))
	}
	// With one order for all, no two processes wait for each other.
	slices.Sort(paths)
	var held []*flock.Flock
	release = func() {
		for _, lock := range held {
			unlockAndRemove(lock)
		}
	}
	for _, path := range slices.Compact(paths) {
		lock, err := lockFile(ctx, path)
		if err != nil {
			release()
			return nil, fmt.Errorf("%s: cannot claim a call: %w", j.path, err)
		}
		held = append(held, lock)
	}
	return release, nil
}

// lockFile locks the file that is at path. A holder removes its file, so a lock
// that was won on a file no longer there counts for nothing.
func lockFile(ctx context.Context, path string) (*flock.Flock, error) {
	for {
		lock := flock.New(path, flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, claimPoll); err != nil {
			return nil, err
		}
		locked, err := lock.Stat()
		present, presentErr := os.Stat(path)
		err = errors.Join(err, presentErr)
		if err == nil && os.SameFile(locked, present) {
			return lock, nil
		}
		_ = lock.Unlock()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
}

// unlockAndRemove ignores errors: a file left behind is used again, and holds nobody up.
func unlockAndRemove(lock *flock.Flock) {
	err := os.Remove(lock.Path())
	_ = lock.Unlock()
	if errors.Is(err, fs.ErrNotExist) || err == nil {
		return
	}
	// Windows removes no file that is open, be it here or in the next holder.
	_ = os.Remove(lock.Path())
}
