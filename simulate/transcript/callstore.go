package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"unsafe"

	"routerctl/simulate/transcript/internal/spool"
)

const (
	// spoolMemory is how much of the records, and of the marks, stays off the disk.
	spoolMemory = 4 << 20
	// maxGroup is how many marks that share a key are compared at once.
	maxGroup = 1 << 14
	markSize = int64(unsafe.Sizeof(mark{}))
)

// callStore holds the decoded records of all call logs, and a mark for each.
type callStore struct {
	records, marks spool.Spool
	failure        error
	// group is memory that each join uses again.
	group []mark
}

func newCallStore() *callStore {
	return &callStore{records: spool.Spool{Memory: spoolMemory}, marks: spool.Spool{Memory: spoolMemory}}
}

func (s *callStore) err() error {
	if err := cmp.Or(s.records.Err(), s.marks.Err(), s.failure); err != nil {
		return fmt.Errorf("cannot join the logged calls: %w", err)
	}
	return nil
}

func (s *callStore) close() {
	s.records.Close()
	s.marks.Close()
}

func (s *callStore) count() int32 { return int32(s.marks.Len() / markSize) }

// add takes marks whose offsets count from the start of encoded.
func (s *callStore) add(marks []mark, encoded []byte) {
	if int(s.count()) > math.MaxInt32-len(marks) {
		s.failure = errors.New("there are more than two billion; replay a shorter period")
		return
	}
	for i := range marks {
		m, index := &marks[i], s.count()+int32(i)
		m.offset += s.records.Len()
		m.index, m.next = index, index
		m.textAt, m.usageAt = index, index
		m.shown, m.shownStart = index, m.start
	}
	s.marks.Append(bytesOf(marks))
	s.records.Append(encoded)
}

func bytesOf(marks []mark) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(marks))), int64(len(marks))*markSize)
}

func (s *callStore) get(index int32) mark {
	var one [1]mark
	s.marks.Read(bytesOf(one[:]), int64(index)*markSize)
	return one[0]
}

func (s *callStore) put(m *mark) { s.marks.Write(bytesOf(unsafe.Slice(m, 1)), int64(m.index)*markSize) }

// all yields each mark as it was a moment ago, so is not for changing them.
func (s *callStore) all() iter.Seq[*mark] {
	return func(yield func(*mark) bool) {
		block := make([]mark, min(1024, s.count()))
		for at := int32(0); at < s.count() && s.err() == nil; at += int32(len(block)) {
			block = block[:min(int32(len(block)), s.count()-at)]
			s.marks.Read(bytesOf(block), int64(at)*markSize)
			for i := range block {
				if !yield(&block[i]) {
					return
				}
			}
		}
	}
}

// join calls resolve with each group of marks that share a key, in the order of
// the input. A key of 0 leaves a mark out. It takes 8 bytes of memory a mark.
func (s *callStore) join(key func(*mark) uint64, resolve func(group []mark)) {
	// Each entry is the top of a key, then an index.
	entries := make([]uint64, 0, s.count())
	for m := range s.all() {
		if k := key(m); k != 0 {
			entries = append(entries, k>>32<<32|uint64(m.index))
		}
	}
	slices.Sort(entries)
	// Naming each run by its first index has the marks read nearly in order.
	shared := entries[:0]
	for run := range runs(entries) {
		if len(run) == 1 {
			continue
		}
		first := run[0] << 32
		for _, entry := range run {
			shared = append(shared, first|entry&math.MaxUint32)
		}
	}
	slices.Sort(shared)
	for run := range runs(shared) {
		for len(run) > 1 && s.err() == nil {
			run = s.resolveFirstKey(run, key, resolve)
		}
	}
}

// runs yields the entries that follow each other with the same upper half.
func runs(entries []uint64) iter.Seq[[]uint64] {
	return func(yield func([]uint64) bool) {
		for len(entries) > 0 {
			n := 1
			for n < len(entries) && entries[n]>>32 == entries[0]>>32 {
				n++
			}
			if !yield(entries[:n]) {
				return
			}
			entries = entries[n:]
		}
	}
}

// resolveFirstKey resolves the entries whose whole key is the first one's, and returns the rest.
func (s *callStore) resolveFirstKey(entries []uint64, key func(*mark) uint64, resolve func([]mark)) []uint64 {
	s.group = append(s.group[:0], s.get(int32(entries[0])))
	wanted := key(&s.group[0])
	rest, crowded := entries[:0], false
	for _, entry := range entries[1:] {
		if len(s.group) == maxGroup {
			// Settle these, and compare only the latest of them with what follows.
			s.group, crowded = s.settle(s.group, resolve), true
		}
		last := len(s.group)
		s.group = append(s.group, s.get(int32(entry)))
		m := &s.group[last]
		if key(m) != wanted {
			s.group, rest = s.group[:last], append(rest, entry)
		} else if crowded {
			m.crowded = true
			s.put(m)
		}
	}
	if len(s.group) > 1 {
		resolve(s.group)
	}
	return rest
}

func (s *callStore) settle(group []mark, resolve func([]mark)) []mark {
	resolve(group)
	group = slices.DeleteFunc(group, func(m mark) bool { return m.fate == asCopy || m.fate == asRound })
	slices.SortFunc(group, func(a, b mark) int { return cmp.Compare(a.index, b.index) })
	return slices.Delete(group, 0, max(0, len(group)-maxGroup/2))
}
