package transcript

import "routerctl/simulate"

// logSlabs holds what the records of a Flink log point to. Its requests are
// small and many, so that collecting their parts would take a tenth of a replay.
type logSlabs struct {
	exchanges []*exchange
	events    slab[simulate.Event]
	names     slab[string]
	// objects are maps to use again, of which objectsUsed are taken.
	objects     []map[string]any
	objectsUsed int
}

// smallObject is the most keys that a map may have had, and still be worth keeping.
const smallObject = 8

func (s *logSlabs) object() map[string]any {
	if s.objectsUsed == len(s.objects) {
		s.objects = append(s.objects, map[string]any{})
	}
	s.objectsUsed++
	return s.objects[s.objectsUsed-1]
}

func (s *logSlabs) reset() {
	for _, x := range s.exchanges {
		x.release()
	}
	clear(s.exchanges)
	s.exchanges = s.exchanges[:0]
	s.events.reset()
	s.names.reset()
	for i, object := range s.objects[:s.objectsUsed] {
		if len(object) > smallObject {
			s.objects[i] = map[string]any{}
		} else {
			clear(object)
		}
	}
	s.objectsUsed = 0
}
