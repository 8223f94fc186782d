package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// FlinkHome returns a folder whose lib has the jars that testdata/pom.xml names.
func FlinkHome(t testing.TB) string {
	t.Helper()
	home := os.Getenv("ROUTERCTL_TEST_FLINK")
	if home == "" {
		Missing(t, "ROUTERCTL_TEST_FLINK names no Flink: .ci/run shows how to get one")
	}
	return home
}

// BuildJob writes job.jar into a folder. It has testdata's job, the stand-ins for
// Flink Agents, a loader compiled from that source file, and the named files of the folder.
func BuildJob(t testing.TB, dir, loader string, files ...string) string {
	t.Helper()
	testdata := filepath.Join(Root(), "internal", "testenv", "testdata")
	sources := FlinkAPI("java") + string(filepath.ListSeparator) + filepath.Join(testdata, "agents")
	classes := t.TempDir()
	run := func(program string, args ...string) {
		command := exec.Command(Program(t, program), append([]string{"-J-XX:TieredStopAtLevel=1"}, args...)...)
		command.Dir = dir
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	run("javac", "--release", "11", "-proc:none", "-d", classes, "-sourcepath", sources,
		"-cp", filepath.Join(FlinkHome(t), "lib", "*"), loader, filepath.Join(testdata, "job/com/example/Job.java"))
	run("jar", append([]string{"-cfe", "job.jar", "com.example.Job", "-C", classes, "."}, files...)...)
	return filepath.Join(dir, "job.jar")
}
