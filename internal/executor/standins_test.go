package executor

import (
	"os/exec"
	"testing"

	"routerctl/internal/testenv"
)

func TestTheStandInsTakeAndRefuseWhatTheReleaseDoes(t *testing.T) {
	t.Parallel()
	classes := testenv.CompileJava(t, testenv.FlinkAPI("java"), "testdata/api-use")
	got, err := exec.Command(testenv.Program(t, "java"), "-cp", classes, "Use").CombinedOutput()
	const want = "[hi, 2.0, found, {}, true, 4, Optional.empty]\n"
	if err != nil || string(got) != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
}
