// Package subprocess starts other programs so that none of them outlives routerctl.
package subprocess

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Java returns a command that runs the java of JAVA_HOME, or else that of PATH.
func Java(args ...string) *exec.Cmd {
	java := "java"
	if home := os.Getenv("JAVA_HOME"); home != "" {
		java = filepath.Join(home, "bin", "java")
	}
	// Our hosts wait or load classes more than they compute, so a JVM that starts quickly wins.
	quickStart := []string{"-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"}
	return exec.Command(java, slices.Concat(quickStart, args)...)
}
