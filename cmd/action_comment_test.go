package cmd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

type issueComment struct {
	ID   int               `json:"id"`
	Body string            `json:"body"`
	User map[string]string `json:"user"`
}

// gitHub stands in for the comments of one pull request, as GitHub's REST documentation describes them.
type gitHub struct {
	sync.Mutex
	comments []issueComment
}

func (g *gitHub) serve(t *testing.T) string {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", refuse)
	mux.HandleFunc("GET /repos/acme/jobs/issues/7/comments", g.list)
	// The links to further pages name the repository by its number.
	mux.HandleFunc("GET /repositories/1/issues/7/comments", g.list)
	mux.HandleFunc("POST /repos/acme/jobs/issues/7/comments", g.write)
	mux.HandleFunc("PATCH /repos/acme/jobs/issues/comments/{id}", g.write)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL
}

func refuse(w http.ResponseWriter, _ *http.Request) {
	http.Error(w, `{"message": "Resource not accessible by integration"}`, http.StatusForbidden)
}

func (g *gitHub) list(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("per_page"), "30"))
	page, _ := strconv.Atoi(cmp.Or(r.FormValue("page"), "1"))
	size = min(size, 100)
	if page*size < len(g.comments) {
		pages := fmt.Sprintf("http://%s/repositories/1/issues/7/comments?per_page=%d&page=", r.Host, size)
		w.Header().Set("Link", fmt.Sprintf(`<%s1>; rel="first", <%s%d>; rel="next"`, pages, pages, page+1))
	}
	_ = json.NewEncoder(w).Encode(g.comments[(page-1)*size : min(page*size, len(g.comments))])
}

func (g *gitHub) write(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	if r.Header.Get("Authorization") != "Bearer writer" {
		refuse(w, r)
		return
	}
	id, _ := strconv.Atoi(r.PathValue("id"))
	if r.Method == http.MethodPost {
		id = g.add("github-actions[bot]", "Bot", "")
		w.WriteHeader(http.StatusCreated)
	}
	_ = json.NewDecoder(r.Body).Decode(&g.comments[id-1])
	_ = json.NewEncoder(w).Encode(g.comments[id-1])
}

func (g *gitHub) add(login, kind, body string) (id int) {
	id = len(g.comments) + 1
	g.comments = append(g.comments, issueComment{id, body, map[string]string{"login": login, "type": kind}})
	return id
}

// bodies lists what the bot has written.
func (g *gitHub) bodies() (bodies []string) {
	g.Lock()
	defer g.Unlock()
	for _, comment := range g.comments {
		if comment.User["type"] == "Bot" {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

func TestActionKeepsOneCommentUpToDate(t *testing.T) {
	t.Parallel()
	r := newActionRunner(t, "s/refund|dispute/refund|dispute|order/", "", mergeCheckout)
	github := &gitHub{}
	for range 250 {
		github.add("reviewer", "User", "Looks good.")
	}
	r.api = github.serve(t)
	expectComments := func(want ...string) {
		t.Helper()
		if got := github.bodies(); !slices.EqualFunc(got, want, strings.Contains) {
			t.Fatalf("the comments are %q, want %q in them", got, want)
		}
	}

	r.step("diff", nil, 0)
	r.step("diff", map[string]string{"comment": "true", "base": "HEAD"}, 0)
	fromFork := map[string]string{"comment": "true", "token": "reader"}
	r.expect(r.step("diff", fromFork, 0), "403", "SUMMARY", "order", "fork")
	expectComments()

	r.step("diff", map[string]string{"comment": "true", "diff-flags": "--exit-code"}, 1)
	expectComments("order")

	// A person's copy of the comment is not taken for it.
	copied := github.bodies()[0]
	github.Lock()
	github.comments[0].Body = copied
	github.Unlock()
	r.step("diff", map[string]string{"comment": "true", "base": "HEAD"}, 0)
	expectComments("no plan changed")
	r.step("diff", map[string]string{"comment": "true", "transcripts": "missing.jsonl"}, 2)
	expectComments("could not compare")
}
