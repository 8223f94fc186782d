package executor

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"routerctl/internal/config"
	"routerctl/internal/executor/executortest"
	"routerctl/simulate"
)

// TestMain lets the test binary play other programs, named by its first argument.
func TestMain(m *testing.M) {
	switch append(os.Args, "")[1] {
	case "speak":
		speak(append(os.Args, "1")[2])
	case "linger":
		// The connection ends when this process does, which the test then sees.
		if connection, err := net.Dial("tcp", os.Args[2]); err == nil {
			_, _ = io.Copy(io.Discard, connection)
		}
	case "own":
		c := &child{kind: kindExecutor, program: ownProgram([]string{os.Args[0], "speak"}, "."), timeout: time.Minute, log: func(string) {}}
		_, _ = c.Route(context.Background(), executortest.Asking("spawn and hang "+os.Args[2]))
	default:
		os.Exit(m.Run())
	}
}

// speak is an executor that does what the last user message says.
func speak(version string) {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		var message struct {
			ID      int
			Type    string
			Context wireRouting
		}
		if json.Unmarshal(lines.Bytes(), &message) != nil {
			return
		}
		text := message.Context.LastUserMessage
		words := strings.Fields(text)
		if strings.HasPrefix(text, "spawn") {
			grandchild := exec.Command(os.Args[0], "linger", words[len(words)-1])
			grandchild.Stdout, grandchild.Stderr = os.Stdout, os.Stderr
			_ = grandchild.Start()
		}
		body := `"decision":{"selected_model":"lite","reason":"ok"}`
		switch {
		case message.Type == "start":
			body = `"protocol":` + version
		case slices.Contains(words, "hang"):
			time.Sleep(10 * time.Minute)
		case text == "exit":
			fmt.Fprintln(os.Stderr, "out of luck")
			os.Exit(3)
		case text == "print":
			fmt.Println("hello\n[1]\n{\"id\":\"other\"}")
		case text == "flood":
			fmt.Print(strings.Repeat("x", maxLine+1))
		case strings.HasPrefix(text, "env "):
			body = fmt.Sprintf(`"decision":{"abstain":true,"reason":"<%s>"}`, os.Getenv(words[1]))
		case strings.HasPrefix(text, `"`):
			body = text
		}
		fmt.Printf("{\"id\":%d,%s}\n", message.ID, body)
	}
}

func helperSet(t testing.TB, entry config.Executor, options Options) *Set {
	if entry.Command == nil {
		entry.Command = []string{os.Args[0], "speak"}
	}
	// Under go test -cover, a copy of the test binary that lacks this prints a warning as it ends.
	options.Env = append(options.Env, "GOCOVERDIR")
	options.Config, options.Exec = &config.Config{Executors: map[string]config.Executor{"my.Router": entry}}, true
	return open(t, executortest.CustomRouter(t, "my.Router", "{}", "lite", "pro"), options)
}

func helperProgram(t testing.TB, entry config.Executor, options Options) simulate.Executor {
	return helperSet(t, entry, options).children[0]
}

func TestReplies(t *testing.T) {
	t.Parallel()
	var printed sync.Map
	executor := helperProgram(t, config.Executor{}, Options{Log: func(line string) { printed.Store(line, true) }})
	executortest.Follow(t, executor,
		executortest.Step{"print", "lite: ok"},
		executortest.Step{`"decision":{"abstain":true,"selected_model":null,"reason":"unsure","later":1}`, "abstained: unsure"},
		executortest.Step{`"error":"boom"`, "failed: boom"},
		executortest.Step{`"unknown":"no database"`, "unknown: executor my.Router could not be run: no database"},
		executortest.Step{`"selected_model":"lite"`, `unknown: executor my.Router answered without "decision"`},
		executortest.Step{`"decision":{"score":"high"}`, "unknown: executor my.Router sent a malformed reply: decision.score cannot be a JSON string"},
		executortest.Step{strings.Repeat("long ", 1<<16), "lite: ok"},
		executortest.Step{"exit", "unknown: executor my.Router ended (exit status 3) without answering, after writing: out of luck"},
		executortest.Step{"flood", "unknown: executor my.Router wrote a line of more than 16 MB"},
		executortest.Step{"again", "lite: ok"},
	)
	for _, line := range []string{"my.Router: hello", "my.Router: [1]", "my.Router: out of luck"} {
		if _, logged := printed.Load(line); !logged {
			t.Errorf("%q was not logged", line)
		}
	}
}

func TestAClassThatKeepsHangingIsGivenUp(t *testing.T) {
	t.Parallel()
	hang := executortest.Step{"hang", "unknown: executor my.Router did not answer within 20ms"}
	executortest.Follow(t, helperProgram(t, config.Executor{Timeout: 20 * time.Millisecond}, Options{}),
		hang, hang, hang, executortest.Step{"hi", "unknown: executor my.Router was given up after 3 requests in a row"})
}

func TestProgramsThatDoNotStart(t *testing.T) {
	t.Parallel()
	for want, command := range map[string][]string{
		"could not be started: exec: ":              {"routerctl-absent-program"},
		`did not answer "start" with "protocol": 1`: {os.Args[0], "speak", "2"},
		"could not be loaded: no such class":        {os.Args[0], "speak", `1,"error":"no such class"`},
	} {
		executortest.Follow(t, helperProgram(t, config.Executor{Command: command}, Options{}), executortest.Step{"hi", "unknown: executor my.Router " + want})
	}
}

func TestOnlyNamedVariablesAreInherited(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "SOME_NEW_PROVIDER", "TEAM", "TZ"} {
		t.Setenv(name, "UTC")
	}
	executortest.Follow(t, helperProgram(t, config.Executor{}, Options{Env: []string{"TEAM"}}),
		executortest.Step{"env OPENAI_API_KEY", "abstained: <>"}, executortest.Step{"env SOME_NEW_PROVIDER", "abstained: <>"},
		executortest.Step{"env TEAM", "abstained: <UTC>"}, executortest.Step{"env TZ", "abstained: <UTC>"})
}

func TestNoProcessIsLeft(t *testing.T) {
	t.Parallel()
	// Each case has a grandchild started, and returns the event that must end it.
	for name, start := range map[string]func(t *testing.T, address string) (end func()){
		"close": func(t *testing.T, address string) func() {
			set := helperSet(t, config.Executor{}, Options{})
			executortest.Follow(t, set.children[0], executortest.Step{"spawn " + address, "lite"})
			return set.Close
		},
		"exit": func(t *testing.T, address string) func() {
			executor := helperProgram(t, config.Executor{}, Options{})
			executortest.Follow(t, executor, executortest.Step{"spawn " + address, "lite"})
			return func() { executortest.Follow(t, executor, executortest.Step{"exit", "unknown"}) }
		},
		"interrupt": func(t *testing.T, address string) func() {
			ctx, cancel := context.WithCancel(t.Context())
			executor, result := helperProgram(t, config.Executor{}, Options{}), make(chan error)
			go func() {
				_, err := executor.Route(ctx, executortest.Asking("spawn and hang "+address))
				result <- err
			}()
			return func() {
				cancel()
				if err := <-result; !errors.Is(err, context.Canceled) {
					t.Errorf("got %v, want the context's error", err)
				}
			}
		},
		"routerctl is killed": func(t *testing.T, address string) func() {
			owner := exec.Command(os.Args[0], "own", address)
			executortest.Check(t, owner.Start())
			return func() {
				executortest.Check(t, owner.Process.Kill())
				_ = owner.Wait()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
			executortest.Check(t, err)
			defer listener.Close()
			deadline := time.Now().Add(time.Minute)
			executortest.Check(t, listener.SetDeadline(deadline))
			end := start(t, listener.Addr().String())
			grandchild, err := listener.Accept()
			executortest.Check(t, err)
			defer grandchild.Close()
			end()
			executortest.Check(t, grandchild.SetDeadline(deadline))
			if _, err := grandchild.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
				t.Error("the grandchild is still running")
			}
		})
	}
}

func TestWhatIsRegistered(t *testing.T) {
	command := config.Executor{Command: []string{"router"}}
	both := config.Executor{Command: command.Command, StandIn: "fastest", Stateless: true}
	for _, tc := range []struct {
		name  string
		entry *config.Executor
		exec  bool
		want  string
	}{
		{"not registered", nil, true, "absent"},
		{"registered", &config.Executor{}, false, "not run"},
		{"registered but nowhere", &config.Executor{}, true, "the executor my.Router is registered, but is not on the classpath"},
		{"a command needs --exec", &command, false, "not run"},
		{"a command may keep state", &command, true, "*executor.child, ordered"},
		{"a stand-in needs no --exec", &both, false, "builtin.unknowable"},
		{"the real class comes before its stand-in", &both, true, "*executor.child"},
	} {
		conf := executortest.Project(t, nil)
		if tc.entry != nil {
			conf.Executors["my.Router"] = *tc.entry
		}
		set := open(t, executortest.CustomRouter(t, "my.Router", "{}", "lite"), Options{Config: conf, Exec: tc.exec})
		got := "absent"
		if construct, present := set.Executors["my.Router"]; present && construct == nil {
			got = "not run"
		} else if present {
			executor, err := construct(nil)
			if got = fmt.Sprintf("%T", executor); err != nil {
				got = err.Error()
			}
		}
		if set.Ordered {
			got += ", ordered"
		}
		if got != tc.want {
			t.Errorf("%s: got %s, want %s", tc.name, got, tc.want)
		}
	}
}
