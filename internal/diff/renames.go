package diff

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"routerctl/plan"
)

// PairVersions finds what became of each old job: the job with the same files,
// else with some of them, else one that is much like it under another name.
func PairVersions(olds, news []Version) []Versions {
	m := &matcher{
		olds:     traitsOf(olds),
		news:     traitsOf(news),
		taken:    make([]bool, len(olds)),
		partners: map[int]int{},
	}
	m.match(0, func(t traits) []set { return []set{t.paths} })
	// A folder that was moved whole is settled here, without comparing lines.
	m.match(0, func(t traits) []set { return []set{t.content} })
	// Half of the lines is git's measure of a rename. The names survive a change of format too.
	m.match(0.5, func(t traits) []set { return []set{t.lines, t.agents, t.stems} })

	absent := Version{Job: &plan.Job{}}
	var pairs []Versions
	for j, version := range news {
		pair := Versions{Old: absent, New: version}
		if i, paired := m.partners[j]; paired {
			pair.Old = olds[i]
		}
		pairs = append(pairs, pair)
	}
	for i, version := range olds {
		if !m.taken[i] {
			pairs = append(pairs, Versions{Old: version, New: absent})
		}
	}
	return pairs
}

// maxRivals is how many old jobs a new one is compared with: those that share its
// rarest traits. It keeps the work linear where thousands of plans come from one template.
const maxRivals = 32

type matcher struct {
	olds, news []traits
	taken      []bool
	// partners holds the old job of each new one that has one.
	partners map[int]int
}

type link struct {
	old, new int
	likeness float64
}

// match pairs the jobs that are still free and at least so alike in some of their traits.
func (m *matcher) match(least float64, aspects func(traits) []set) {
	holders := map[string][]int{}
	for i, old := range m.olds {
		for _, aspect := range aspects(old) {
			for trait := range aspect {
				holders[trait] = append(holders[trait], i)
			}
		}
	}
	linksOf := func(j int) (links []link) {
		if _, paired := m.partners[j]; paired {
			return nil
		}
		own := aspects(m.news[j])
		for _, i := range m.rivals(own, holders) {
			likeness := 0.0
			for k, aspect := range aspects(m.olds[i]) {
				likeness += overlap(aspect, own[k])
			}
			if likeness > 0 && likeness >= least {
				links = append(links, link{i, j, likeness})
			}
		}
		return links
	}
	var all []link
	for j := range m.news {
		all = append(all, linksOf(j)...)
	}
	m.settle(all)
	// Jobs without a rare trait all had the same rivals, so they now take turns at what is left.
	for j := range m.news {
		m.settle(linksOf(j))
	}
}

// rivals lists the free old jobs that share the rarest of some traits.
func (m *matcher) rivals(aspects []set, holders map[string][]int) (rivals []int) {
	var own []string
	for _, aspect := range aspects {
		own = slices.AppendSeq(own, maps.Keys(aspect))
	}
	slices.SortFunc(own, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(holders[a]), len(holders[b])), strings.Compare(a, b))
	})
	for _, trait := range own {
		free := holders[trait]
		for len(free) > 0 && m.taken[free[0]] {
			free = free[1:]
		}
		holders[trait] = free
		for _, i := range free {
			if len(rivals) == maxRivals {
				break
			}
			if !m.taken[i] && !slices.Contains(rivals, i) {
				rivals = append(rivals, i)
			}
		}
	}
	slices.Sort(rivals)
	return rivals
}

// settle pairs by links, the likeliest first.
func (m *matcher) settle(links []link) {
	slices.SortStableFunc(links, func(a, b link) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, l := range links {
		if _, paired := m.partners[l.new]; !paired && !m.taken[l.old] {
			m.taken[l.old] = true
			m.partners[l.new] = l.old
		}
	}
}

type set = map[string]bool

type traits struct{ paths, content, stems, agents, lines set }

func traitsOf(versions []Version) []traits {
	all := make([]traits, len(versions))
	for i, version := range versions {
		t := traits{paths: set{}, stems: set{}, agents: set{}, lines: set{}}
		for _, path := range version.Paths {
			t.paths[path] = true
			t.stems[strings.TrimSuffix(path, filepath.Ext(path))] = true
		}
		for _, agent := range version.Job.Agents {
			if agent.Name != "" && agent.Parent == nil {
				t.agents[agent.Name] = true
			}
		}
		var texts []string
		for _, file := range version.Job.Files {
			texts = append(texts, file.Text)
			for line := range strings.Lines(file.Text) {
				t.lines[strings.TrimSpace(line)] = true
			}
		}
		delete(t.lines, "")
		t.content = set{strings.Join(texts, "\x00"): true}
		all[i] = t
	}
	return all
}

// overlap is the share of the larger set that both hold.
func overlap(a, b set) float64 {
	shared := 0
	for item := range a {
		if b[item] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(a), len(b), 1))
}
