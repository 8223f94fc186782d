// Comment keeps one comment on a pull request up to date, for the GitHub Action.
// It is no part of routerctl, which opens no socket but to a model.
//
//	comment [-create=false] KEY FILE
//
// KEY tells this comment from those of other uses of the Action. The pull request and the
// token come from GITHUB_API_URL, GITHUB_REPOSITORY, PULL_REQUEST and GITHUB_TOKEN.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"
)

func main() {
	create := flag.Bool("create", true, "write the comment if there is none yet")
	flag.Parse()
	pull := pullRequest{
		api:        os.Getenv("GITHUB_API_URL"),
		repository: os.Getenv("GITHUB_REPOSITORY"),
		number:     os.Getenv("PULL_REQUEST"),
		token:      os.Getenv("GITHUB_TOKEN"),
	}
	text, err := os.ReadFile(flag.Arg(1))
	if err == nil {
		err = pull.keepComment(flag.Arg(0), string(text), *create)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type pullRequest struct{ api, repository, number, token string }

type user struct {
	Login string `json:"login"`
	Type  string `json:"type"`
}

type comment struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	User user   `json:"user"`
}

func (p pullRequest) keepComment(key, text string, create bool) error {
	marker := "<!-- routerctl " + key + " -->\n"
	issues := p.api + "/repos/" + p.repository + "/issues/"
	comments := issues + p.number + "/comments"
	written := map[string]string{"body": marker + text}
	own, err := p.find(comments, marker)
	switch {
	case err != nil:
	case own == nil && create:
		_, err = p.call(http.MethodPost, comments, written, new(comment))
	case own != nil && own.Body != written["body"]:
		_, err = p.call(http.MethodPatch, fmt.Sprint(issues, "comments/", own.ID), written, new(comment))
	}
	return err
}

var nextPage = regexp.MustCompile(`<([^>]+)>;\s*rel="next"`)

// find returns the comment that begins with marker and that no person but the token's owner wrote, or nil.
func (p pullRequest) find(comments, marker string) (*comment, error) {
	// A workflow's own token is no user, and writes as a bot.
	var owner user
	_, _ = p.call(http.MethodGet, p.api+"/user", nil, &owner)
	for url := comments + "?per_page=100"; ; {
		var page []comment
		header, err := p.call(http.MethodGet, url, nil, &page)
		if err != nil {
			return nil, err
		}
		for _, found := range page {
			isOwn := found.User.Login == owner.Login || owner.Login == "" && found.User.Type == "Bot"
			if isOwn && strings.HasPrefix(found.Body, marker) {
				return &found, nil
			}
		}
		link := nextPage.FindStringSubmatch(header.Get("Link"))
		if link == nil {
			return nil, nil
		}
		// The token goes to no other address than the API's.
		if url = link[1]; !strings.HasPrefix(url, p.api+"/") {
			return nil, fmt.Errorf("the next page of comments is not at %s", p.api)
		}
	}
}

func (p pullRequest) call(method, url string, body, reply any) (http.Header, error) {
	var encoded []byte
	if body != nil {
		encoded, _ = json.Marshal(body) // a map of strings always encodes
	}
	request, err := http.NewRequest(method, url, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/vnd.github+json")
	request.Header.Set("Authorization", "Bearer "+p.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Api-Version", "2022-11-28")
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, fmt.Errorf("GitHub answered %s", response.Status)
	}
	return response.Header, json.NewDecoder(response.Body).Decode(reply)
}
