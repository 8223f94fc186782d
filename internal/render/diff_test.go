package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/diff"
	"routerctl/plan"
)

// editedReport compares two jobs of many routers whose names, descriptions and patterns all hold text.
func editedReport(t *testing.T, routers, candidates int, text string) *diff.Report {
	t.Helper()
	side := func(edit string) diff.Version {
		var entries []any
		for i := range routers {
			names, descriptions := []string{text}, map[string]string{}
			for j := range candidates {
				name := fmt.Sprint(j, text)
				names, descriptions[name] = append(names, name), text+" "+edit+" "+text
			}
			entries = append(entries, map[string]any{
				"name": fmt.Sprint(text, i), "clazz": "router", "type": "java", "candidates": names, "candidate_descriptions": descriptions,
				"strategy_type": "rule_based", "strategy_args": map[string]any{"rules": map[string]string{names[1]: edit + `\Q` + text[:min(len(text), 200)] + `\E`}},
			})
		}
		data, err := json.Marshal(map[string]any{"model_routers": entries})
		if err != nil {
			t.Fatal(err)
		}
		return diff.Version{Job: plan.Parse(plan.Source{Name: text, Data: data})}
	}
	versions := diff.Versions{Old: side("before"), New: side("after")}
	p := &diff.Plan{Old: []string{versions.Old.Job.Files[0].Name}, New: []string{versions.New.Job.Files[0].Name}, Status: diff.Changed}
	p.Routers = diff.Jobs(versions.Old.Job, versions.New.Job, diff.Options{})
	return &diff.Report{JDK: 17, Plans: []*diff.Plan{p}}
}

func commentOn(t *testing.T, report *diff.Report) string {
	t.Helper()
	var out strings.Builder
	if err := DiffMarkdown(&out, report); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// checkStructure fails unless folds are closed in turn, tags close on their line, and table rows are whole.
func checkStructure(t *testing.T, page string) {
	t.Helper()
	open, cells := false, 0
	for line := range strings.Lines(page) {
		if opens := strings.HasPrefix(line, "<details"); opens || line == "</details>\n" {
			if open == opens {
				t.Fatalf("unbalanced %q", line)
			}
			open = opens
		}
		for _, tag := range []string{"code", "del", "ins", "summary"} {
			if strings.Count(line, "<"+tag+">") != strings.Count(line, "</"+tag+">") {
				t.Fatalf("unbalanced <%s> in %q", tag, line)
			}
		}
		bars := strings.Count(line, "|") - strings.Count(line, `\|`)
		if cells > 0 && line != "\n" && bars != cells {
			t.Fatalf("a row has %d bars, not %d: %q", bars, cells, line)
		}
		if cells = 0; line[0] == '|' {
			cells = bars
		}
	}
	if open {
		t.Fatal("a fold is left open")
	}
}

func TestACommentFitsGitHub(t *testing.T) {
	for name, report := range map[string]*diff.Report{
		"many routers": editedReport(t, 200, 2, "model"),
		"many changes": editedReport(t, 1, 900, "model"),
		"long texts":   editedReport(t, 4, 8, strings.Repeat("<|", 300)),
	} {
		page := commentOn(t, report)
		if len(page) > 65_000 || !strings.Contains(page, "was cut to fit") || !strings.HasPrefix(page, "### Routing: ") {
			t.Errorf("%s: %d bytes, from %.100q", name, len(page), page)
		}
		if name != "long texts" && !strings.Contains(page, "Witnesses") {
			t.Errorf("%s: the witnesses were crowded out", name)
		}
		checkStructure(t, page)
	}
}

func TestACommentShowsEveryEditOfAPromptOrSaysThatItWasCut(t *testing.T) {
	for edits, fits := range map[int]bool{60: true, 600: false} {
		report := editedReport(t, 1, 1, "model")
		prompt := func(word string) string { return strings.Repeat("Here the answer must be "+word+" and so on. ", edits) }
		report.Plans[0].Routers[0].Changes = []diff.Change{{Kind: diff.Changed, Label: "prompt", Old: prompt("brief"), New: prompt("kind"), Wordy: true}}
		page := commentOn(t, report)
		if shown := strings.Count(page, "<ins>kind"); shown == 0 || (shown == edits) != fits || strings.Contains(page, "was cut") == fits {
			t.Errorf("%d of %d edits are shown in\n%s", shown, edits, page)
		}
	}
}

func TestFailedGatesLeaveRoomForTheOverview(t *testing.T) {
	report := editedReport(t, 1, 1, "model")
	report.Tripped = slices.Repeat([]string{strings.Repeat("too many moved ", 10)}, 300)
	contains := func(part string) bool { return strings.Contains(commentOn(t, report), part) }
	if !contains("and 290 more failed gates") || !contains("| plan | router |") {
		t.Errorf("got\n%s", commentOn(t, report))
	}
}

func TestTheGravestRouterLeadsAComment(t *testing.T) {
	report := editedReport(t, 1, 1, "quiet")
	report.Plans[0].Routers[0].Proof = diff.Proof{Equivalent: new(true)}
	report.Plans = append(report.Plans, editedReport(t, 1, 1, "grave").Plans...)
	overview, folds, _ := strings.Cut(commentOn(t, report), "<details>")
	for _, part := range []string{overview, folds} {
		if grave := strings.Index(part, "grave"); grave < 0 || grave > strings.Index(part, "quiet") {
			t.Errorf("got\n%s", part)
		}
	}
}

func TestPlanTextStaysTextInADiff(t *testing.T) {
	code := regexp.MustCompile("`[^`\n]+`|<code>([^<>`\n]|</?del>|</?ins>|<wbr>)*</code>")
	for _, text := range []string{
		"</details><img src=EVIL>", "@EVIL", "[EVIL](http://example.com)", "`**EVIL**`", "a | EVIL |", `a \| EVIL\`, "x\n# EVIL", "x\n\n```EVIL",
		"\x1b[2JEVIL!", "x\n::error::EVIL", "www.EVIL.com", "a@EVIL.com", "</code>*EVIL*",
	} {
		report := editedReport(t, 1, 1, text)
		page := commentOn(t, report)
		checkStructure(t, page)
		// A word of letters alone is harmless outside code.
		if outside := code.ReplaceAllString(page, ""); regexp.MustCompile(`[^ ]EVIL|EVIL[^ )\n]|\x1b|(?m)^# `).MatchString(outside) || !strings.Contains(page, "EVIL") {
			t.Errorf("%q gives\n%s", text, page)
		}
		if regexp.MustCompile(`<code>[^\n|]*(www\.|&#64;\w+\.)`).MatchString(strings.ReplaceAll(page, "</code>", "|")) {
			t.Errorf("%q leaves an address that Markdown would link:\n%s", text, page)
		}
		var terminal bytes.Buffer
		DiffText(Terminal{Writer: &terminal, Width: 100}, report)
		if regexp.MustCompile(`\x1b|(?m)^\s*::`).Match(terminal.Bytes()) {
			t.Errorf("%q gives\n%s", text, &terminal)
		}
	}
}

func TestALongPromptShowsOnlyWhatChanged(t *testing.T) {
	filler := strings.Repeat("and so on ", 50)
	got := Terminal{}.wordParts(abridged(filler+"be brief "+filler+"please", filler+"be kind "+filler+"thanks"))
	if len(got) > 200 || !strings.Contains(got, "be [-brief-]{+kind+} and") || !strings.HasSuffix(got, "on [-please-]{+thanks+}") {
		t.Errorf("got %q", got)
	}
}
