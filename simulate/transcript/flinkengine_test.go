package transcript_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"routerctl/internal/convert"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/fake"
	"routerctl/simulate/transcript"
)

// These tests read the logs of real Flink jobs, whose models were scripted by
// markers in the last user message.

// jobLog is what encoding/json finds in a job's logs, apart from the reader under test.
type jobLog struct {
	paths    []string
	requests int
	// routes and answers are by the id of the request.
	routes  map[string][]string
	answers map[string]string
}

var recordStart = regexp.MustCompile(`\{\s*"timestamp"`)

func readJobLog(t *testing.T, run string) jobLog {
	paths, err := filepath.Glob(filepath.Join(run, "*.log"))
	must(t, err)
	log := jobLog{paths: paths, routes: map[string][]string{}, answers: map[string]string{}}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(t, err)
		for _, start := range recordStart.FindAllIndex(text, -1) {
			var record struct {
				EventType       string
				EventAttributes struct {
					simulate.Event
					Response struct {
						Extra struct {
							Routing struct {
								FinalModel string `json:"final_model"`
							} `json:"model_routing"`
						} `json:"extra_args"`
					}
				}
			}
			must(t, json.NewDecoder(strings.NewReader(string(text[start[0]:]))).Decode(&record))
			switch e := record.EventAttributes; record.EventType {
			case requestType:
				log.requests++
			case routingType:
				log.routes[e.RequestID] = append(log.routes[e.RequestID], describeRoute(e.Event))
			case responseType:
				log.answers[e.RequestID] = e.Response.Extra.Routing.FinalModel
			}
		}
	}
	return log
}

func describeRoute(e simulate.Event) string {
	return fmt.Sprintf("%s of %s by %s: %s", e.SelectedModel, e.Candidates, e.Source, e.Reason)
}

// markedModels fails a candidate as the job's did. The judge's verdicts come from the log.
type markedModels struct{ *fake.Models }

func (m markedModels) Chat(ctx context.Context, call *simulate.Call) (simulate.Reply, error) {
	text := call.Request.LastUserMessage().Text()
	down := strings.Contains(text, "[down:"+call.Model+"]") || strings.Contains(text, "[down:all]")
	flaky := strings.Contains(text, "[flaky:"+call.Model+"]") && call.Attempt == 1
	if call.Purpose != simulate.ForJudge && (down || flaky) {
		return simulate.Reply{}, errors.New("503")
	}
	return m.Models.Chat(ctx, call)
}

func jobSimulator(t *testing.T, run string) *simulate.Simulator {
	text, err := os.ReadFile(filepath.Join(run, "plan.json"))
	must(t, err)
	job := plan.Parse(plan.Source{Name: "plan.json", Data: text})
	if strings.Contains(run, "pr964") {
		convert.Migrate(job)
		migrated, err := convert.Job(job, convert.Options{To: "json", Migrated: true})
		must(t, err)
		job = plan.Parse(plan.Source{Name: "plan.json", Data: []byte(migrated.Text)})
	}
	router, err := job.Router("")
	must(t, err)
	models, err := fake.New(router, nil)
	must(t, err)
	simulator, err := simulate.New(router, simulate.Options{
		Model:     markedModels{models},
		Executors: map[string]simulate.NewExecutor{"com.acme.ByLength": nil},
	})
	must(t, err)
	return simulator
}

func TestEveryRouteOfARealJobIsReproduced(t *testing.T) {
	const cut = "the log cut"
	unknowns := map[string]struct {
		requests int
		cause    string
	}{
		"rules-standard": {6, cut}, "rules-pretty-trace": {6, cut}, "rules-slf4j": {6, cut},
		"rules-tmlog": {12, cut}, "custom-ignore": {39, "com.acme.ByLength"},
	}
	runs, err := filepath.Glob(filepath.Join(testenv.Data(t, "engine/jobs"), "pr*", "*"))
	must(t, err)
	reproduced := 0
	for _, run := range runs {
		log := readJobLog(t, run)
		if len(log.paths) == 0 {
			continue
		}
		t.Run(filepath.Base(filepath.Dir(run))+"/"+filepath.Base(run), func(t *testing.T) {
			simulator, expected := jobSimulator(t, run), unknowns[filepath.Base(run)]
			requests, unknown := requestsOf(t, read(t, options{}, log.paths...)), 0
			for _, request := range requests {
				logged := log.routes[request.ID]
				delete(log.routes, request.ID)
				if len(logged) == 0 {
					continue
				}
				result, err := simulator.Route(t.Context(), request)
				must(t, err)
				if why := result.StatusReason + "; " + result.Remedy; result.Status == simulate.StatusUnknown {
					if unknown++; !strings.Contains(why, expected.cause) {
						t.Errorf("%s is unknown for another cause: %s", request.ID, why)
					}
					continue
				}
				var routes []string
				for _, event := range result.Events() {
					routes = append(routes, describeRoute(event))
				}
				if answerer := log.answers[request.ID]; !slices.Equal(routes, logged) || result.FinalModel != answerer {
					t.Errorf("%.80s\ngot  %q, answered by %q\nwant %q, answered by %q",
						describeRequest(request), routes, result.FinalModel, logged, answerer)
				}
				reproduced++
			}
			if len(requests) != log.requests || unknown != expected.requests || len(log.routes) > 0 {
				t.Errorf("%d of %d requests were read, %d are unknown and %d routes are left; want %d unknown",
					len(requests), log.requests, unknown, len(log.routes), expected.requests)
			}
		})
	}
	if t.Logf("%d routes were reproduced", reproduced); reproduced == 0 {
		t.Error("there is no job's log")
	}
}

func requestsOf(t *testing.T, records []transcript.Record) []simulate.Request {
	t.Helper()
	var requests []simulate.Request
	for _, record := range records {
		if len(record.Requests) == 0 {
			t.Errorf("%s: %s", record.File, outline([]transcript.Record{record}))
		}
		requests = append(requests, record.Requests...)
	}
	return requests
}

func TestTheToolRoundsOfRealJobsFindTheirRequests(t *testing.T) {
	runs, err := filepath.Glob(filepath.Join(testenv.Data(t, "engine/jobs"), "*", "*"))
	must(t, err)
	rounds := 0
	for _, run := range runs {
		paths, err := filepath.Glob(filepath.Join(run, "*.log"))
		must(t, err)
		if len(paths) == 0 {
			continue
		}
		for _, request := range requestsOf(t, read(t, options{}, paths...)) {
			recorded := request.Recorded
			if recorded == nil {
				continue
			}
			text := request.LastUserMessage().Text()
			if strings.Count(text, "[tool]") != len(recorded.Rounds) || request.Time.IsZero() {
				t.Errorf("%s: %.40q at %v has %d rounds", run, text, request.Time, len(recorded.Rounds))
			}
			for _, round := range recorded.Rounds {
				rounds++
				got := describeRequest(simulate.Request{Messages: round.Added})
				if !matches(got, `assistant:<call …"1042"…> | tool:<result … order 1042 has shipped>`) ||
					recorded.Usage != nil || round.Usage == nil || !strings.HasPrefix(round.Reply.Text(), "Answer") {
					t.Errorf("%s: %s has the round %s", run, story(request), got)
				}
			}
		}
	}
	if rounds == 0 {
		t.Error("no job has a tool round")
	}
}

func TestRealJobsWithoutARouterNameTheirModel(t *testing.T) {
	python := map[string]int{"lite": 33}
	java := map[string]int{"lite": 33, "pro": 1}
	for run, want := range map[string]map[string]int{
		"0.3.1-java/standard": java, "0.3.1-java/verbose": java, "0.3.1-java/pretty": java, "0.3.1-java/slf4j": java,
		"0.3.1-python/standard": python, "0.3.1-python/verbose": python,
	} {
		log := readJobLog(t, testenv.Data(t, "engine/jobs/"+run))
		records := read(t, options{}, log.paths...)
		targets := map[string]int{}
		for _, request := range requestsOf(t, records) {
			targets[request.Target]++
		}
		if !maps.Equal(targets, want) || len(records)+merged(records) != log.requests {
			t.Errorf("%s: of %d requests, %d were merged and the rest went to %v, want %v",
				run, log.requests, merged(records), targets, want)
		}
		warns := slices.ContainsFunc(records, func(r transcript.Record) bool {
			return strings.Contains(r.Caveat, "may undercount")
		})
		if warns != strings.Contains(run, "python") {
			t.Errorf("%s: the warning of an undercount is %v", run, warns)
		}
	}
}
