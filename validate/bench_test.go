package validate

import (
	"testing"

	"routerctl/internal/testenv"
)

// BenchmarkJob shows what one note costs: only a file with a finding is searched for keys to mask.
func BenchmarkJob(b *testing.B) {
	text := readFile(b, testenv.Root(), "fixtures", "helpdesk.yaml")
	for name, options := range map[string]Options{"silent": {}, "note": {NoteUnreleased: true}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Job(parse("plan.yaml", text), options)
			}
		})
	}
}
