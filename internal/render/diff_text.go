package render

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"routerctl/internal/diff"
)

// DiffText writes a comparison for a terminal: the headline, then each plan's routers.
func DiffText(t Terminal, report *diff.Report) {
	headline, gravest := diffHeadline(report)
	t.section(section{title: headline, lead: "(" + diffSetting(report) + ")", tone: gravest, notes: unseenNotes(report)})
	for _, p := range report.Plans {
		title, lead := planTitle(p)
		t.line("")
		t.line("%s  %s", t.paint(cyan, safe(title)), t.paint(faint, safe(lead)))
		if len(p.OldErrors) > 0 && len(p.NewErrors) == 0 {
			t.sections([]section{errorSection(oldErrorsTitle, p.OldErrors)})
		}
		spaced := true
		for _, view := range routerViews(p) {
			heading, evidence := view.heading(), view.evidence()
			// Routers with nothing to show stand one under another.
			detailed := len(view.Changes)+len(heading.notes)+len(evidence) > 0
			if spaced || detailed {
				t.line("")
			}
			spaced = detailed
			t.section(section{title: heading.title, lead: heading.lead, tone: heading.tone})
			t.changes(view.Changes)
			t.section(section{notes: heading.notes})
			t.sections(evidence)
		}
	}
}

func (t Terminal) changes(changes []diff.Change) {
	const widestLabel = 36
	width := 0
	for _, change := range changes {
		if own := ansi.StringWidth(safe(change.Label)); own <= widestLabel {
			width = max(width, own)
		}
	}
	for _, change := range changes {
		label := pad(safe(change.Label), width, name)
		old, new := safe(changeValue(change.Old)), safe(changeValue(change.New))
		switch before, after, reworded := rewording(change); {
		case change.Kind == diff.Added:
			t.line("  %s %s  %s", t.paint(green, "+"), label, t.paint(green, new))
		case change.Kind == diff.Removed:
			t.line("  %s %s  %s", t.paint(red, "-"), label, t.paint(red, old))
		case change.Masked && old == new:
			t.line("  %s %s  %s", t.paint(yellow, "~"), label, maskedAlike)
		case reworded:
			t.line("  %s %s  %s", t.paint(yellow, "~"), label, t.wordParts(abridged(before, after)))
			// The marks of a word diff are hard to tell from a pattern's own brackets.
			if margin := strings.Repeat(" ", max(0, width-3)); isPattern(change) && width+6+max(len(old), len(new)) <= t.Width {
				t.line("    %s%s  %s", margin, t.paint(faint, "old"), safe(before))
				t.line("    %s%s  %s", margin, t.paint(faint, "new"), safe(after))
			}
		default:
			t.line("  %s %s  %s → %s", t.paint(yellow, "~"), label, t.paint(red, old), t.paint(green, new))
		}
	}
}

func isPattern(change diff.Change) bool {
	return strings.HasPrefix(change.Path, "strategy_args.rules.")
}
