package analysis

// lintSteps is the budget for all the patterns of one job: about half a second.
// Fifty ordinary rules of a hundred keywords each take under a tenth of it.
const lintSteps = 30_000_000

// A Linter looks for flaws in patterns. Each lint has a budget of its own, and all
// share the Linter's, so that many costly patterns end in time too. Budgets count
// steps, so an answer does not depend on the machine. The zero value is ready to use.
type Linter struct {
	work int64
	// cutShort is set when a lint gives up for want of steps.
	cutShort bool
}

// Finishes runs a lint unless the budget is spent, and reports whether it ran to its end.
func (l *Linter) Finishes(lint func()) bool {
	l.cutShort = l.spent()
	if !l.cutShort {
		lint()
	}
	return !l.cutShort
}

func (l *Linter) spent() bool { return l.work > lintSteps }

func (l *Linter) prober() *prober { return &prober{linter: l} }

// settle charges what a lint has used of its own budget.
func (l *Linter) settle(paths *pathBudget) {
	l.work += int64(maxPathSteps - paths.steps)
	l.cutShort = l.cutShort || paths.steps < 0
}
