package analysis

import (
	"fmt"
	"strings"
	"testing"

	"routerctl/internal/pattern"
	"routerctl/internal/pattern/patterntest"
)

// flaws lists what the lints find in one pattern, each with its rewrite or example.
func flaws(p *pattern.Pattern) string {
	var found []string
	note := func(name string, flaw *Flaw) {
		if flaw != nil {
			found = append(found, strings.TrimSpace(name+" "+flaw.Rewrite))
		}
	}
	note("stack", new(Linter).StackOverflow(p))
	note("explosion", new(Linter).Explosion(p))
	note("rescan", new(Linter).Rescan(p))
	note("case", new(Linter).CaseSensitive(p))
	if flaw := new(Linter).Boundary(p); flaw != nil {
		note("boundary "+flaw.Example, &flaw.Flaw)
	}
	if flaw := new(Linter).OtherJDKs(p); flaw != nil {
		found = append(found, strings.TrimSpace(fmt.Sprintf("%v %s", flaw.Others, flaw.Example)))
	}
	return strings.Join(found, "; ")
}

func TestFlaws(t *testing.T) {
	const java, java21, python = pattern.Java17, pattern.Java21, pattern.Python
	for _, tc := range []struct {
		dialect    pattern.Dialect
		expr, want string
	}{
		{java, `(a|b)*c`, `stack [ab]*c`},
		{java, `begin(.|\n)*?end`, `stack begin[\s\S]*?end`},
		{java, `(?:.|\n){500,}`, `stack [\s\S]{500,}`},
		{java, `^(\w|\s|-)+$`, `stack ^[\w\s\-]+$`},
		{java, `(\S+\s+){50,}`, `stack (\S+\s+){50}`},
		{java, `^(.)*$`, `stack ^.*$`},
		{java, `(\w+\s+)+please`, `stack (\w+\s+)please`},
		{java, `say (\w+\s+)+please \w`, `stack`},
		{python, `begin(.|\n)*?end`, ``},
		{java, `a[\s\S]*b|a(?:.|\n)*+|(\S+\s+){50}|\w+(\.\w+)+@|(very )+good`, ``},

		{java, `^(\w+\s?)+?$`, `stack ^(\w+\s?)++$; explosion ^(\w+\s?)++$`},
		{java, `^(\w+\s?){1,50}$`, `explosion ^(\w+\s?){1,50}+$`},
		{java, `^(\w+\s?)+\1$`, `stack; explosion`},
		{java, `(.*a){12}x`, `explosion; rescan`},
		{java, `(a+)+$`, ``},
		{python, `(a+)+$`, `explosion (a+)++$`},
		{java, `^(\w+\s?)+$`, `stack ^(\w+\s?)++$`},
		{python, `^(\w+\s?)+$`, `explosion ^(\w+\s?)++$`},
		{python, `^(([a-z])+.)+0$`, `explosion`},
		{python, `^(\w|\d)+$|(a+)+|^\s*(\w+\s*){1,3}$|^(\w+\s)+$`, ``},

		{java, `.*refund.*`, `rescan refund`},
		{python, `(?s).*\bsql\b`, `rescan (?s)\bsql\b`},
		{java, `(?=.*a)(?=.*b)`, `rescan (?m:^)(?=.*a)(?=.*b)`},
		{java, `.*a.*b.*c`, `rescan a.*b.*c`},
		{java, `^.*refund.*$|\berror\b.*\bprod\b|^(?=.*a)(?=.*b)|.{0,200}foo.*bar|[\w.]+@`, ``},
		{java, `.{500,}`, ``},

		{java, `\bC\+\+\b`, `boundary C++ \bC\+\+(?!\w)`},
		{java, `\b(java|\.net|c#)\b`, `boundary .net (?<!\w)(java|\.net|c#)(?!\w)`},
		{java, `\b[$€]\d+`, `boundary $1 (?<!\w)[$€]\d+`},
		{java, `\b发票\b`, `boundary 我要发票 发票; [JDK 21 JDK 25] 发票`},
		{python, `\b(发票|invoice)\b`, `boundary 我要发票 (?<!\w)(发票|invoice)(?!\w)`},
		{java21, `(?u)\bcafé\b`, `boundary café (?u)\bcafé(?!\w); [JDK 11 JDK 17] café`},
		{java, `\bword\b|\bnote\b:|\b(c|c\+\+)\b|\betc\.?\b|\ba\b.*\bb\b|发票`, ``},

		{java, `übersetze`, `case (?u)übersetze`},
		{python, `[а-я]+`, `case`},
		{java, `[Пп]ривет|[а-яА-Я]|[^\x00-\x7F]|[\u0400-\u04FF]|(é|É)|straße|10 µs`, ``},
		{java, `(?u)résumé`, ``},

		{java, `\p{Lu}{2}`, `[JDK 11] xx`},
		{java, `\p{Lower}{5}`, `[JDK 11] XXXXX`},
		{java, `\p{Lu}x{3000}`, ``},
		{java21, `\p{IsEmoji}`, `[JDK 11 JDK 17]`},
		{java, `^\X$`, "[JDK 11] 👩\u200d💻"},
		{java, `\p{IsHan}|\b\p{L}+\b|\p{Punct}`, ``},
	} {
		if got := flaws(compile(t, tc.dialect, tc.expr)[0]); got != tc.want {
			t.Errorf("%v: %s:\n got %s\nwant %s", tc.dialect, tc.expr, got, tc.want)
		}
	}
}

func TestStackRisksAndRewritesHoldOnTheRealJDK(t *testing.T) {
	jdk, text := patterntest.Java(t), strings.Repeat("ab c ", 100_000)+"end"
	for _, expr := range []string{`^(\w|\s)+$`, `^(\w+\s?)+$`, `(\S+\s+){50,}`, `ab(.|\n)*?end`} {
		flaw := new(Linter).StackOverflow(compile(t, jdk.Dialect, expr)[0])
		if flaw == nil || jdk.Ask(t, expr, text).Matches[0].Failure != "threw" {
			t.Fatalf("%s: want both a flaw and an overflow, got %v", expr, flaw)
		}
		if match := jdk.Ask(t, flaw.Rewrite, text).Matches[0]; match.Failure != "" || !match.Found() {
			t.Errorf("%s, rewritten as %s: %+v", expr, flaw.Rewrite, match)
		}
	}
}

func TestATypicalRouterIsSound(t *testing.T) {
	for _, d := range []pattern.Dialect{pattern.Java17, pattern.Java21, pattern.Python} {
		patterns := routing(t, d, typicalRouter...).Patterns
		for i, reach := range new(Linter).Reaches(patterns) {
			if found := flaws(patterns[i]); found != "" || reach.Verdict != Sound {
				t.Errorf("%v: %s: %s %v", d, patterns[i], found, reach)
			}
		}
	}
}

func BenchmarkLints(b *testing.B) {
	for b.Loop() {
		patterns := routing(b, pattern.Java17, typicalRouter...).Patterns
		new(Linter).Reaches(patterns)
		for _, p := range patterns {
			flaws(p)
		}
	}
}

func TestReaches(t *testing.T) {
	for _, tc := range []struct {
		exprs []string
		want  Reach // of the last
	}{
		{[]string{`sql`, `x`, `\bmysql\b`}, Reach{Shadowed, []int{0}}},
		{[]string{`refund`, `zebra`, `invoice`, `\b(invoice|refund)s?\b`}, Reach{Shadowed, []int{0, 2}}},
		{[]string{`\bsql\b`, `sql`}, Reach{}},
		{[]string{`a|b|c|d|e`, `a|b|c|d|e|f`}, Reach{}},
		{[]string{`(?s)^.{500,}`, `.{1500,}`}, Reach{Shadowed, []int{0}}},
		{[]string{`.{500,}`, `(?s)^.{1500,}`}, Reach{}},
		{[]string{`(.)\1`, `(.)\1`}, Reach{Shadowed, []int{0}}},
		{[]string{`java`, `java(?!script)`}, Reach{Shadowed, []int{0}}},
		{[]string{`java(?!script)`, `java`}, Reach{}},
		{[]string{`x`, `$100`}, Reach{Verdict: MatchesNothing}},
		{[]string{`\A\z`}, Reach{Verdict: MatchesNothing}},
		{[]string{``}, Reach{Verdict: MatchesEverything}},
		{[]string{`refund|invoice|`}, Reach{Verdict: MatchesEverything}},
		{[]string{`x`, `.+`}, Reach{Verdict: MatchesEverything}},
		{[]string{`\w|\W`}, Reach{Verdict: MatchesEverything}},
		{[]string{`\S`}, Reach{}},
	} {
		if got := new(Linter).Reaches(compile(t, pattern.Java17, tc.exprs...))[len(tc.exprs)-1]; fmt.Sprint(got) != fmt.Sprint(tc.want) {
			t.Errorf("%q: got %v, want %v", tc.exprs, got, tc.want)
		}
	}
}

func TestReachesAgreeWithBruteForce(t *testing.T) {
	verdicts := map[Verdict]int{}
	for seed := range *pairs {
		r, _, alphabet := randomPair(seed, pattern.Java17, pattern.Java17)
		for rule, reach := range new(Linter).Reaches(r.Patterns) {
			if verdicts[reach.Verdict]++; reach.Verdict == Sound {
				continue
			}
			for _, text := range allTexts(alphabet, 4)[1:] {
				wrong := new(Linter).prober().matches(r.Patterns[rule], text)
				for _, earlier := range reach.By {
					wrong = wrong && new(Linter).prober().misses(r.Patterns[earlier], text)
				}
				if reach.Verdict == MatchesEverything {
					wrong = new(Linter).prober().misses(r.Patterns[rule], text) && strings.Trim(text, "\r\n") != ""
				}
				if wrong {
					t.Fatalf("%q: rule %d is not %v, as %q shows", r.Patterns, rule, reach, text)
				}
			}
		}
	}
	if len(verdicts) != 4 {
		t.Errorf("not every verdict came up: %v", verdicts)
	}
}

func FuzzLints(f *testing.F) {
	for _, c := range patterntest.Cases(f) {
		f.Add(c.Pattern, false)
	}
	for seed := range uint64(200) {
		f.Add(patterntest.NewGenerator(seed, pattern.Java17).Pattern(), false)
		f.Add(patterntest.NewGenerator(seed, pattern.Python).Pattern(), true)
	}
	f.Fuzz(func(t *testing.T, expr string, python bool) {
		d := pattern.Java17
		if python {
			d = pattern.Python
		}
		p, err := pattern.Compile(expr, d)
		if err != nil {
			return
		}
		flaws(p)
		if reaches := new(Linter).Reaches([]*pattern.Pattern{p, p}); reaches[1].Verdict == Sound && len(expr) < 20 {
			t.Errorf("%s is not shadowed by itself", expr)
		}
	})
}

// Each shape is near the limit of a pattern's length, or has very long examples.
func BenchmarkFlawsOfHugePatterns(b *testing.B) {
	for name, expr := range map[string]string{
		"groups":       strings.Repeat(`(ab|c)+`, 20_000),
		"alternatives": strings.Repeat(`.*key.*|(\w+\s)+key|`, 5000) + "z",
		"classes":      strings.Repeat(`(\p{L}{300}){300}\p{Lu}`, 20),
		"boundaries":   strings.Repeat(`(é{300}){300}\b`, 30),
	} {
		b.Run(name, func(b *testing.B) {
			p := compile(b, pattern.Java17, expr)[0]
			for b.Loop() {
				flaws(p)
			}
		})
	}
}
