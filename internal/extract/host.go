package extract

import (
	"archive/zip"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"routerctl/internal/classpath"
	"routerctl/internal/subprocess"
)

//go:embed Host.java
var hostSource []byte

const (
	// startPatience is how long the JVM may take to start, however short main's time is.
	startPatience = time.Minute
	// maxReports is far above any job's plans, each of which deploys only below 64 KiB.
	maxReports = 64 << 20
	maxOutput  = 8 << 10
)

const needsJDK = "extract needs a JDK, 11 or newer: install one, and put its java on PATH or set JAVA_HOME"

// javaFlags let the host set the order of Map.of, and open to Flink what its own scripts open.
var javaFlags = []string{
	"--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
	// Compiled code would keep the order that it first saw.
	"-XX:CompileCommand=quiet",
	"-XX:CompileCommand=exclude,java.util.ImmutableCollections*::*",
	"--add-opens=java.base/java.io=ALL-UNNAMED",
	"--add-opens=java.base/java.lang=ALL-UNNAMED",
	"--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
	"--add-opens=java.base/java.net=ALL-UNNAMED",
	"--add-opens=java.base/java.nio=ALL-UNNAMED",
	"--add-opens=java.base/java.text=ALL-UNNAMED",
	"--add-opens=java.base/java.time=ALL-UNNAMED",
	"--add-opens=java.base/java.util=ALL-UNNAMED",
	"--add-opens=java.base/java.util.concurrent=ALL-UNNAMED",
	"--add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED",
	"--add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED",
}

// runHost runs the job under the host, and leaves no process or file behind.
func runHost(ctx context.Context, options Options) (*report, error) {
	scratch, err := os.MkdirTemp("", "routerctl-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	command, err := hostCommand(scratch, options)
	if err != nil {
		return nil, err
	}
	reports, output := &tail{limit: maxReports}, &tail{limit: maxOutput}
	command.Stdout, command.Stderr = reports, output
	// A program that the job started may hold the pipes open.
	command.WaitDelay = time.Second / 2
	group, err := subprocess.Start(command)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, needsJDK)
	}
	defer group.Kill()

	// The host times both runs of main itself. This is for a JVM that has frozen.
	limited, cancel := context.WithTimeout(ctx, startPatience+2*options.Timeout)
	defer cancel()
	context.AfterFunc(limited, func() { _ = command.Process.Kill() })
	_ = command.Wait()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	report := readReport(reports.String())
	report.hung = report.hung || limited.Err() != nil
	report.status = command.ProcessState.String()
	report.output = output.String()
	return report, nil
}

func hostCommand(scratch string, options Options) (*exec.Cmd, error) {
	jar, err := zip.OpenReader(options.Jar)
	if errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist: build the job first", options.Jar)
	} else if err != nil {
		return nil, fmt.Errorf("%s is no jar (%w): name the file that you give to flink run", options.Jar, err)
	}
	jar.Close()
	entries, err := flinkClasspath(options)
	if err != nil {
		return nil, err
	}
	source := filepath.Join(scratch, "Host.java")
	hostArgs := []string{
		"-Djava.io.tmpdir=" + scratch, "-cp", scratch, source,
		strconv.FormatInt(options.Timeout.Milliseconds(), 10),
		strings.Join(entries, string(filepath.ListSeparator)),
		options.Jar,
		options.Class,
	}
	command := subprocess.Java(slices.Concat(javaFlags, hostArgs, options.Args)...)
	// As under flink run, the agent section of Flink's configuration becomes part of the plan.
	if home := os.Getenv("FLINK_HOME"); home != "" && os.Getenv("FLINK_CONF_DIR") == "" {
		conf := filepath.Join(home, "conf")
		if _, err := os.Stat(filepath.Join(conf, "config.yaml")); err == nil {
			command.Env = append(os.Environ(), "FLINK_CONF_DIR="+conf)
		}
	}
	return command, os.WriteFile(source, hostSource, 0o600)
}

// flinkClasspath lists the jars and folders that were named, or else those of
// FLINK_HOME. A folder also stands for the jars in it.
func flinkClasspath(options Options) ([]string, error) {
	named := filepath.SplitList(strings.Join(options.Classpath, string(filepath.ListSeparator)))
	named = slices.DeleteFunc(named, func(entry string) bool { return entry == "" })
	home := os.Getenv("FLINK_HOME")
	if len(named) == 0 && home == "" {
		// The jar may have Flink packed into it.
		return []string{options.Jar}, nil
	} else if len(named) == 0 {
		named = []string{filepath.Join(home, "lib")}
	}
	var entries []string
	for _, entry := range named {
		location := classpath.Location(entry)
		if _, err := os.Stat(location); err != nil {
			return nil, fmt.Errorf("%w\n%s", err, needsFlink)
		}
		entries = append(entries, location)
		files, _ := os.ReadDir(location)
		for _, file := range files {
			if strings.EqualFold(filepath.Ext(file.Name()), ".jar") {
				entries = append(entries, filepath.Join(location, file.Name()))
			}
		}
	}
	return entries, nil
}

// tail keeps the end of what is written to it: at least limit bytes, and at most twice that.
type tail struct {
	limit int
	kept  []byte
}

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if len(t.kept) > 2*t.limit {
		t.kept = slices.Delete(t.kept, 0, len(t.kept)-t.limit)
	}
	return len(data), nil
}

func (t *tail) String() string { return string(t.kept) }
