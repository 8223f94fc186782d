package executor

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"routerctl/internal/classpath"
	"routerctl/internal/config"
	"routerctl/internal/executor/executortest"
	"routerctl/internal/testenv"
	"routerctl/plan"
	"routerctl/simulate"
)

const awkwardText = "a \"quote\", a \\, a\nline, \x00\x1f, \u2028, <é> and 😀"

func openPath(t testing.TB, entries ...string) *classpath.Path {
	t.Helper()
	path, err := classpath.OpenJob(entries)
	executortest.Check(t, err)
	t.Cleanup(path.Close)
	return path
}

// javaOptions compiles the probes against the stand-in API, with these folders laid over it.
func javaOptions(t testing.TB, overlays ...string) Options {
	classes := testenv.CompileJava(t, append([]string{testenv.FlinkAPI("java"), "testdata/java"}, overlays...)...)
	return Options{Config: &config.Config{}, Exec: true, Path: openPath(t, classes)}
}

func pythonProbe(t testing.TB, args string, entry config.Executor, path ...string) simulate.Executor {
	testenv.Program(t, "python3")
	router := executortest.CustomRouter(t, "probe.Probe", args, "lite", "pro")
	router.Language = plan.Python
	conf := &config.Config{Executors: map[string]config.Executor{"probe.Probe": entry}}
	return executorOf(t, router, Options{Config: conf, Exec: true, Path: openPath(t, append(path, "testdata/python")...)})
}

// reasonFor sends a conversation with a picture and a tool round, which ends in the given text.
func reasonFor(t *testing.T, executor simulate.Executor, text string) string {
	t.Helper()
	routing := executortest.Asking(text)
	routing.RequestID, routing.DefaultModel = "123e4567-e89b-12d3-a456-426614174000", "pro"
	routing.PromptArgs = map[string]any{"n": json.RawMessage(`{"b": 1.0, "a": [2]}`)}
	routing.Messages = append([]simulate.Message{
		{Role: simulate.User, Blocks: []simulate.Block{{Type: simulate.TextBlock, Text: "look"}, {Type: simulate.ImageBlock, Media: &simulate.Media{MediaType: "image/png"}}}},
		{Role: simulate.Assistant, Blocks: []simulate.Block{
			{Type: simulate.ReasoningBlock, Text: "hm"},
			{Type: simulate.ToolCallBlock, Tool: &simulate.ToolUse{CallID: "c1", Name: "find", Input: json.RawMessage(`{"q": 1}`)}},
		}},
		{Role: simulate.Tool, Blocks: []simulate.Block{{Type: simulate.ToolResultBlock, Tool: &simulate.ToolUse{CallID: "c1", Blocks: simulate.NewMessage("", "found").Blocks}}}},
	}, routing.Messages...)
	decision, err := executor.Route(t.Context(), routing)
	executortest.Check(t, err)
	return decision.Reason
}

func contains(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s\nlacks %s", got, part)
		}
	}
}

func richDecision(t *testing.T, executor simulate.Executor) string {
	t.Helper()
	decision, err := executor.Route(t.Context(), executortest.Asking("rich"))
	executortest.Check(t, err)
	encoded, err := json.Marshal(decision)
	executortest.Check(t, err)
	return string(encoded)
}

func TestJavaHost(t *testing.T) {
	t.Parallel()
	options := javaOptions(t)
	t.Run("executor", func(t *testing.T) {
		executor := executorOf(t, executortest.CustomRouter(t, "probe.Probe", "{z: 1, fail_once: true, big: 5000000000, a: 1.0, s: [x]}", "lite", "pro"), options)
		executortest.Follow(t, executor,
			executortest.Step{"count", "failed: java.lang.IllegalStateException: not yet"},
			executortest.Step{"count", "lite: call 1"},
			executortest.Step{"throw", "failed: java.lang.IllegalArgumentException: no idea"},
			executortest.Step{"print", "lite: read -1"},
			executortest.Step{"count", "lite: call 4"},
			executortest.Step{"abstain", "abstained: "},
			executortest.Step{"stranger", "huge: "},
			executortest.Step{"nothing", "failed: java.lang.IllegalStateException: probe.Probe.route returned null"},
			executortest.Step{"library", "unknown: executor probe.Probe could not be run: java.lang.NoClassDefFoundError: org/slf4j/Logger at Probe.java:"},
			executortest.Step{"driver", "unknown: executor probe.Probe could not be run: java.lang.IllegalStateException: no driver [caused by: java.lang.ClassNotFoundException: absent.Driver]"},
			executortest.Step{"args", "lite: [z=1:Integer, fail_once=true:Boolean, big=5000000000:Long, a=1.0:Double, s=[x]:ArrayList]"},
			executortest.Step{awkwardText, "lite: " + awkwardText},
		)
		contains(t, richDecision(t, executor), `{"selected_model":"pro","abstain":false,"score":0.25,"metadata":{"array":[7],"list":[1,"é"],"none":null,"odd":"NaN"}}`)
		contains(t, reasonFor(t, executor, "context"), "123e4567-e89b-12d3-a456-426614174000 triage Small talk pro {n={b=1.0, a=[2]}} look")
		contains(t, reasonFor(t, executor, "history"), "getMediaType=image/png", "{getText=hm, getType=reasoning}",
			"{getCallId=c1, getInput={q=1}, getName=find, getType=tool_call}", "{getBlocks=[{getText=found, getType=text}], getCallId=c1, getText=found, getType=tool_result, isError=false}")
		executortest.Follow(t, executor, executortest.Step{"exit", "unknown: executor probe.Probe ended (exit status 3) without answering"})
	})
	t.Run("signal", func(t *testing.T) {
		set := open(t, executortest.ParseRouter(t, `{candidates: [lite, pro], escalation_tiers: [lite, pro], escalation_signals: [
			{type: custom, signal_class: probe.Check, args: {least: 9}}, {type: custom, signal_class: probe.Check, args: {least: 2}}]}`), options)
		quality := &simulate.QualityContext{
			Model: "lite", Tiers: []string{"lite", "pro"}, Answer: simulate.NewMessage(simulate.Assistant, "short"),
			Tools: []simulate.ToolSpec{{Name: "find", Schema: `{"type":"object"}`}},
		}
		// The second "call 1" shows a new instance for each check.
		rejected := `call 1: lite 0[lite, pro] find{"type":"object"}`
		for _, tc := range [][2]string{{"9", rejected}, {"2", ""}, {"9", rejected}} {
			signal, err := set.Signals["probe.Check"](map[string]any{"least": json.Number(tc[0])})
			executortest.Check(t, err)
			verdict, err := signal.Evaluate(t.Context(), quality)
			if err != nil || verdict.Reason != tc[1] || verdict.Reject != (tc[1] != "") || verdict.Reject && *verdict.Score != 5 {
				t.Errorf("least %s: got %+v, %v", tc[0], verdict, err)
			}
		}
		if set.Ordered {
			t.Error("signals keep no state, so they need no order")
		}
	})
}

func TestJavaHostWithOlderMessageClasses(t *testing.T) {
	t.Parallel()
	toolRound := []string{"getToolCalls=[{function={arguments={q=1}, name=find}, id=c1, type=function}]", "getExtraArgs={externalId=c1}, getRole=tool, getText=found"}
	pr1042 := javaOptions(t, "testdata/api-pr1042")
	mediaBlocks := javaOptions(t, "testdata/api-media-blocks")
	for _, version := range []struct {
		options     Options
		lacks, want string
	}{{pr1042, "T*Block.class", "{getContent=look, getRole=user"}, {mediaBlocks, "Tool*Block.class", "getMediaType=image/png"}} {
		newer, _ := filepath.Glob(filepath.Join(version.options.Path.Entries()[0], "org/apache/flink/agents/api/chat/messages", version.lacks))
		for _, file := range newer {
			executortest.Check(t, os.Remove(file))
		}
		executor := executorOf(t, executortest.CustomRouter(t, "probe.Probe", "{}", "lite", "pro"), version.options)
		contains(t, reasonFor(t, executor, "history"), append(toolRound, version.want)...)
	}
}

// TestJavaHostOnOtherJDKs runs on each Java home in ROUTERCTL_TEST_JDKS.
func TestJavaHostOnOtherJDKs(t *testing.T) {
	homes := filepath.SplitList(os.Getenv("ROUTERCTL_TEST_JDKS"))
	if len(homes) == 0 {
		t.Skip("ROUTERCTL_TEST_JDKS names no Java home")
	}
	options := javaOptions(t)
	for _, home := range homes {
		t.Setenv("JAVA_HOME", home)
		executortest.Follow(t, executorOf(t, executortest.CustomRouter(t, "probe.Probe", "{}", "lite"), options), executortest.Step{awkwardText, "lite: " + awkwardText})
	}
}

func TestJavaHostFindsAClassInAJarsLibrary(t *testing.T) {
	t.Parallel()
	options := javaOptions(t)
	zipped := func(files fs.FS) []byte {
		var data bytes.Buffer
		archive := zip.NewWriter(&data)
		executortest.Check(t, errors.Join(archive.AddFS(files), archive.Close()))
		return data.Bytes()
	}
	library := zipped(os.DirFS(options.Path.Entries()[0]))
	jar := filepath.Join(t.TempDir(), "job.jar")
	executortest.Check(t, os.WriteFile(jar, zipped(fstest.MapFS{"lib/probe.jar": {Data: library}}), 0o600))
	options.Path = openPath(t, jar)
	executortest.Follow(t, executorOf(t, executortest.CustomRouter(t, "probe.Probe", "{}", "lite"), options),
		executortest.Step{"count", "lite: call 1"})
}

func TestJavaHostWithoutFlinksAPI(t *testing.T) {
	t.Parallel()
	options := javaOptions(t)
	executortest.Check(t, os.RemoveAll(filepath.Join(options.Path.Entries()[0], "org")))
	executortest.Follow(t, executorOf(t, executortest.CustomRouter(t, "probe.Probe", "{}", "lite"), options),
		executortest.Step{"hi", "unknown: executor probe.Probe could not be loaded: java.lang.ClassNotFoundException: " + classpath.JavaExecutor})
}

func TestPythonHost(t *testing.T) {
	t.Parallel()
	executor := pythonProbe(t, "{z: 1, fail_once: true, a: 1.0}", config.Executor{}, testenv.FlinkAPI("python"))
	executortest.Follow(t, executor,
		executortest.Step{"count", "failed: ValueError: not yet"},
		executortest.Step{"count", "lite: call 1"},
		executortest.Step{"throw", "failed: KeyError: 'no idea'"},
		executortest.Step{"print", "lite: read ''"},
		executortest.Step{"count", "lite: call 4"},
		executortest.Step{"abstain", "abstained: "},
		executortest.Step{"stranger", "huge: "},
		executortest.Step{"nothing", "failed: TypeError: route returned NoneType, not a RoutingDecision"},
		executortest.Step{"library", "unknown: executor probe.Probe could not be run: ModuleNotFoundError: No module named 'absent_library'"},
		executortest.Step{"variable", "unknown: executor probe.Probe could not be run: the variable 'ABSENT_SETTING' is not set; pass it with --exec-env"},
		executortest.Step{"pool", "lite: POOL"},
		executortest.Step{"args", "lite: {'z': 1, 'fail_once': True, 'a': 1.0}"},
		executortest.Step{awkwardText, "lite: " + awkwardText},
	)
	contains(t, richDecision(t, executor), `"score":0.25,"metadata":{"array":[7],"list":[1,"é"],"none":null,"odd":"nan"}`)
	contains(t, reasonFor(t, executor, "context"), "123e4567-e89b-12d3-a456-426614174000 triage", "(name='pro', description=None)] pro {'n': {'b': 1.0, 'a': [2]}}")
	contains(t, reasonFor(t, executor, "history"), "ToolCallBlock(call_id='c1', name='find', input={'q': 1}", "ToolResultBlock(call_id='c1', blocks=[TextBlock(text='found'")
	executortest.Follow(t, executor,
		executortest.Step{"exit", "unknown: executor probe.Probe ended (exit status 3) without answering"},
		executortest.Step{"count", "failed: ValueError: not yet"},
	)
}

func TestPythonHostWithToolCallsBesideBlocks(t *testing.T) {
	t.Parallel()
	api := t.TempDir()
	executortest.Check(t, os.CopyFS(api, os.DirFS(testenv.FlinkAPI("python"))))
	file := filepath.Join(api, "flink_agents", "api", "chat_message.py")
	source, err := os.ReadFile(file)
	executortest.Check(t, err)
	older := strings.NewReplacer("class Tool", "class Later", "blocks: Sequence[Any]\n", "blocks: Any\n    tool_calls: Any\n    extra_args: Any\n")
	executortest.Check(t, os.WriteFile(file, []byte(older.Replace(string(source))), 0o600))
	contains(t, reasonFor(t, pythonProbe(t, "{}", config.Executor{}, api), "history"), "[[], [TextBlock(text='found', type='text')]]")
}

func TestPythonHostThatHangs(t *testing.T) {
	t.Parallel()
	executortest.Follow(t, pythonProbe(t, "{}", config.Executor{Timeout: 100 * time.Millisecond}, testenv.FlinkAPI("python")),
		executortest.Step{"hang", "unknown: executor probe.Probe did not answer within 100ms"})
}

// BenchmarkHosts sets each host beside the least that a round trip costs: a
// program that only speaks the protocol. Start-up is left out.
func BenchmarkHosts(b *testing.B) {
	for _, host := range []struct {
		name     string
		executor simulate.Executor
	}{
		{"bare", helperProgram(b, config.Executor{}, Options{})},
		{"java", executorOf(b, executortest.CustomRouter(b, "probe.Probe", "{}", "lite", "pro"), javaOptions(b))},
		{"python", pythonProbe(b, "{}", config.Executor{}, testenv.FlinkAPI("python"))},
	} {
		b.Run(host.name, func(b *testing.B) {
			routing := executortest.Asking(strings.Repeat("Where is my order? ", 10))
			route := func() {
				if decision, err := host.executor.Route(b.Context(), routing); err != nil || decision.Model != "lite" {
					b.Fatal(decision, err)
				}
			}
			route()
			for b.Loop() {
				route()
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "decisions/s")
		})
	}
}
