package executor

import (
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"routerctl/internal/subprocess"
)

//go:embed host/*.java host/host.py
var hosts embed.FS

// program is something that speaks the protocol.
type program struct {
	// command prepares a run. It may write to scratch, which is removed after the run.
	command func(scratch string) (*exec.Cmd, error)
	// path is the classpath or Python path, for a host.
	path []string
	// patience is the least time that it gets to start, however short the timeout of a request.
	patience time.Duration
	// remedy says what to look at when the program does not start, or cannot run the class.
	remedy string
}

// ownProgram is the command that routerctl.yaml gives, run in that file's folder.
func ownProgram(words []string, dir string) program {
	return program{
		command: func(string) (*exec.Cmd, error) {
			command := exec.Command(words[0], words[1:]...)
			command.Dir = dir
			return command, nil
		},
		patience: 10 * time.Second,
		remedy:   "check its command in routerctl.yaml",
	}
}

// javaHost runs the host from source, which the java launcher of any JDK can do.
func javaHost(classpath []string) program {
	return program{
		command: func(scratch string) (*exec.Cmd, error) {
			file := filepath.Join(scratch, "Host.java")
			return subprocess.Java("-cp", scratch, file), os.WriteFile(file, javaSource(), 0o600)
		},
		path:     classpath,
		patience: time.Minute,
		remedy:   "check that JAVA_HOME or PATH has a JDK as new as the class, that --classpath has Flink's API and the job's libraries, and that --exec-env names the variables it reads",
	}
}

// javaSource joins the host's files, since the launcher takes only one before Java 22. It runs the first class.
func javaSource() []byte {
	var imports, classes []byte
	for _, name := range []string{"Host", "Flink", "Json"} {
		source, _ := fs.ReadFile(hosts, "host/"+name+".java")
		for line := range strings.Lines(string(source)) {
			if strings.HasPrefix(line, "import ") {
				imports = append(imports, line...)
			} else {
				classes = append(classes, line...)
			}
		}
	}
	return append(imports, classes...)
}

func pythonHost(path []string) program {
	return program{
		command: func(scratch string) (*exec.Cmd, error) {
			python := "python3"
			// A virtual environment on Windows has no python3.
			if _, err := exec.LookPath(python); err != nil || runtime.GOOS == "windows" {
				python = "python"
			}
			source, _ := fs.ReadFile(hosts, "host/host.py")
			file := filepath.Join(scratch, "routerctl_host.py")
			return exec.Command(python, "-B", file), os.WriteFile(file, source, 0o600)
		},
		path:     append([]string{}, path...),
		patience: time.Minute,
		remedy:   "activate the job's Python environment, or add flink_agents and the job's libraries to --python-path",
	}
}

// environment returns what a program inherits: what runtimes need to start, and
// the variables that the user named. A list of keys to withhold would always lack one.
func environment(named []string) []string {
	needed := []string{
		"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "TMP", "TEMP",
		"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "XDG_CACHE_HOME",
		"JAVA_HOME", "PYTHONPATH", "PYTHONHOME", "PYTHONHASHSEED", "VIRTUAL_ENV", "CONDA_PREFIX", "PYENV_ROOT", "PYENV_VERSION",
		"GOCACHE", "GOPATH", "GOMODCACHE", "GOROOT",
		"SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "LOCALAPPDATA",
	}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return !slices.Contains(needed, strings.ToUpper(name)) && !slices.Contains(named, name)
	})
}
