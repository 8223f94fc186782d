package transcript

import (
	"sync"
	"sync/atomic"

	"routerctl/simulate"
)

// Fresh memory for every batch costs a third of the reading time, in clearing,
// page faults and collection. What Batch.Release hands back is used again.

var chunkPool, decoderPool sync.Pool

// chunk is a read buffer, shared by its source and the batches cut from it.
type chunk struct {
	bytes [chunkSize]byte
	users atomic.Int32
}

func newChunk() *chunk {
	c, ok := chunkPool.Get().(*chunk)
	if !ok {
		c = new(chunk)
	}
	return c.hold()
}

func (c *chunk) hold() *chunk {
	if c != nil {
		c.users.Add(1)
	}
	return c
}

func (c *chunk) release() {
	if c != nil && c.users.Add(-1) == 0 {
		chunkPool.Put(c)
	}
}

// slab hands out small slices of one large one.
type slab[T any] struct {
	all  []T
	used int
}

func (s *slab[T]) take(n int) []T {
	if n == 0 {
		return nil
	}
	if s.used+n > len(s.all) {
		s.all, s.used = make([]T, max(n, 32, min(2*len(s.all), 4096))), 0
	}
	s.used += n
	return s.all[s.used-n : s.used : s.used]
}

func (s *slab[T]) reset() {
	clear(s.all[:s.used])
	s.used = 0
}

// slabs holds what a batch's records point to.
type slabs struct {
	requests   slab[simulate.Request]
	messages   slab[simulate.Message]
	blocks     slab[simulate.Block]
	recordings slab[simulate.Recording]
	rounds     slab[simulate.Round]
	log        logSlabs
	ids        []byte
}

func newDecoder(options *Options) *decoder {
	d, ok := decoderPool.Get().(*decoder)
	if !ok {
		d = new(decoder)
	}
	d.Options, d.links = options, nil
	return d
}

// Release lets later batches use this one's memory, which makes reading faster.
// It is optional. After it, nothing that Records returned may be used, not even
// a string or a Recording: clone what must last.
func (b *Batch) Release() {
	// A later batch of a log may yet ask this one to be stored.
	b.Records()
	d := b.decoder
	if d == nil {
		return
	}
	b.chunk.release()
	b.decoder, b.chunk = nil, nil
	d.parser.Recycle()
	d.requests.reset()
	d.messages.reset()
	d.blocks.reset()
	d.recordings.reset()
	d.rounds.reset()
	d.log.reset()
	clear(d.records)
	d.records, d.ids, d.at = d.records[:0], d.ids[:0], piece{}
	decoderPool.Put(d)
}
