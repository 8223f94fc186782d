package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"routerctl/internal/replay"
	"routerctl/internal/summary"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/simulate"
)

const markup = `</script><script>document.title="owned"</script><img src="/loaded" onerror="document.title='owned'">` + "\x1b[31m @all [x](/loaded) ` | ##[error]"

// hostileRun replays n conversations in which every text that a user controls holds markup. Every third one moves.
func hostileRun(t *testing.T, n int) *summary.Summary {
	t.Helper()
	side := func(pattern string) replay.Side {
		document, _ := json.Marshal(map[string]any{
			"candidates": []string{"lite", markup}, "strategy_type": "rule_based",
			"strategy_args": map[string]any{"rules": map[string]string{markup: pattern}},
		})
		router, err := plan.Parse(plan.Source{Name: "plan.json", Data: document}).Router("")
		if err != nil {
			t.Fatal(err)
		}
		sim, err := simulate.New(router, simulate.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return replay.Side{Router: router, Simulator: sim}
	}
	var lines bytes.Buffer
	for i := range n {
		text := []string{"hay ", "hay ", "needle "}[i%3] + markup + strings.Repeat("<&", 200)
		_ = json.NewEncoder(&lines).Encode(map[string]any{"id": fmt.Sprint(markup, i), "messages": []map[string]string{{"role": "user", "content": text}}})
	}
	path := filepath.Join(t.TempDir(), "chats.jsonl")
	if err := os.WriteFile(path, lines.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	edited, old := side(`needle|<b>@all`), side("never")
	edited.Against = &old
	summaries, err := replay.Replay(t.Context(), replay.Options{Sides: []*replay.Side{&edited, &old}, Paths: []string{path}, Jobs: 1})
	if err != nil {
		t.Fatal(err)
	}
	return summaries[0]
}

func pageOf(t *testing.T, s *summary.Summary) []byte {
	t.Helper()
	var page bytes.Buffer
	if err := SummaryHTML(&page, s); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func TestThePageStopsGrowing(t *testing.T) {
	full, larger := len(pageOf(t, hostileRun(t, 1500))), len(pageOf(t, hostileRun(t, 4500)))
	if larger > full+500 || larger > 4<<20 {
		t.Errorf("the page has %d bytes for 1,500 requests and %d for 4,500", full, larger)
	}
}

func TestPlotPlacesEverythingWithinItsAxes(t *testing.T) {
	for _, places := range [][]plotPlace{
		{{0, 0}},
		{{0.002, 0.5}, {0.002, 0.5}},
		{{1e-9, -3}, {2e-9, 7.5}},
		{{1200, 1e100}, {31000, -1e100}},
		{{0.1, 0.6384}, {0.955, 0.8567}, {0.5, 0.7}},
	} {
		p := &plot{}
		for _, place := range places {
			p.points = append(p.points, plotPoint{plotPlace: place})
		}
		chart := p.layOut()
		for _, mark := range chart.Marks {
			if !(min(mark.X, mark.Y) > -1e-6 && max(mark.X, mark.Y) < 100+1e-6) {
				t.Errorf("%v: a mark lies at %v, %v", places, mark.X, mark.Y)
			}
		}
		if across, up := len(chart.CostTicks), len(chart.QualityTicks); min(across, up) < 2 || max(across, up) > 10 {
			t.Errorf("%v: %d and %d ticks", places, across, up)
		}
	}
}

func TestTheRandomLineLeavesOutModelsThatAMixBeats(t *testing.T) {
	var p plot
	p.addRandomLine([]plotPlace{{10, 0.9}, {5, 0.6}, {1, 0.5}, {1, 0.4}})
	if got, want := p.lines[0].places, []plotPlace{{1, 0.5}, {10, 0.9}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	s := hostileRun(t, 6)
	var text, page bytes.Buffer
	Summary(Terminal{Writer: &text, Width: 400}, s, true)
	if err := SummaryMarkdown(&page, s); err != nil {
		t.Fatal(err)
	}
	for _, active := range []string{"\x1b", "##["} {
		if strings.Contains(text.String(), active) {
			t.Errorf("text output holds %q:\n%s", active, &text)
		}
	}
	for _, active := range []string{"\x1b", "<script", "<img", "<b>", "@all", "](", "##["} {
		if strings.Contains(page.String(), active) {
			t.Errorf("Markdown holds %q:\n%s", active, &page)
		}
	}
}

// probe shows the report at a phone's width in both colour schemes, uses it, and writes down what it finds.
const probe = `<!doctype html><pre id="found"></pre>
<iframe src="/report" width="360" style="color-scheme: light"></iframe><iframe src="/report" width="360" style="color-scheme: dark"></iframe>
<script>onload = () => {
  const light = (color) => color.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + +part, 0) > 384;
  document.getElementById("found").textContent = JSON.stringify([...document.querySelectorAll("iframe")].map((frame) => {
    const page = frame.contentDocument, style = frame.contentWindow.getComputedStyle(page.body), search = page.getElementById("search");
    const shown = () => [...page.querySelectorAll("#sample li")].filter((row) => row.offsetHeight > 0);
    const found = {Rows: shown().length, MovedFirst: shown()[0].textContent.includes("needle"), Owned: page.title == "owned",
      Elements: page.querySelectorAll("script, img").length, ShowsMarkup: shown()[0].textContent.includes("</scr" + "ipt>"),
      Fits: page.documentElement.scrollWidth <= page.documentElement.clientWidth, Ribbons: page.querySelectorAll("#flow path").length,
      LightPage: light(style.backgroundColor), LightInk: light(style.color)};
    search.value = "NEEDLE";
    search.dispatchEvent(new Event("input"));
    return {...found, Matching: shown().length};
  }));
}</script>`

func TestThePageInABrowser(t *testing.T) {
	browser, page := testenv.Program(t, "chromium"), pageOf(t, hostileRun(t, 9))
	var loaded sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		loaded.Store(r.URL.Path, true)
		w.Header().Set("Content-Type", "text/html")
		_, _ = w.Write(map[string][]byte{"/": []byte(probe), "/report": page}[r.URL.Path])
	}))
	defer server.Close()
	profile, err := os.MkdirTemp("", "routerctl-browser")
	if err != nil {
		t.Fatal(err)
	}
	// Not t.TempDir: the browser's helpers may still be writing there when the test ends.
	defer os.RemoveAll(profile)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + profile, "--dump-dom", server.URL,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	dom, err := exec.CommandContext(t.Context(), browser, args...).Output()
	if err != nil {
		t.Fatal(err)
	}
	type observed struct {
		Rows, Matching, Elements, Ribbons                         int
		MovedFirst, Owned, ShowsMarkup, Fits, LightPage, LightInk bool
	}
	var got []observed
	if found := regexp.MustCompile(`<pre id="found">(.+?)</pre>`).FindSubmatch(dom); found == nil || json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &got) != nil {
		t.Fatalf("the probe found nothing:\n%s", dom)
	}
	light := observed{Rows: 9, Matching: 3, Elements: 1, Ribbons: 4, MovedFirst: true, ShowsMarkup: true, Fits: true, LightPage: true}
	dark := light
	dark.LightPage, dark.LightInk = false, true
	if want := []observed{light, dark}; !reflect.DeepEqual(got, want) {
		t.Errorf("the browser saw\n%+v, want\n%+v", got, want)
	}
	if _, fetched := loaded.Load("/loaded"); fetched {
		t.Error("the page loaded something that a transcript named")
	}
}
