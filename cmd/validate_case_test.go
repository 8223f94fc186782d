package cmd

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"routerctl/internal/testenv"
)

// configMark starts the part of a case that is its routerctl.yaml.
const configMark = "# routerctl.yaml\n"

// splitCase returns a case's plan, and the path of its routerctl.yaml if it has one.
func splitCase(t *testing.T, input string) (planText, configPath string) {
	t.Helper()
	planText, config, found := strings.Cut(input, configMark)
	if !found {
		return input, ""
	}
	configPath = filepath.Join(t.TempDir(), "routerctl.yaml")
	if err := os.WriteFile(configPath, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return planText, configPath
}

// classesFor21 returns a folder of the job's classes, one of which asks for Java 21.
func classesFor21(t *testing.T) string {
	t.Helper()
	folder := testenv.CompileJava(t, testenv.FlinkAPI("java"), "testdata/job/src")
	path := filepath.Join(folder, "com", "acme", "Routers$ByTenant.class")
	class, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const majorVersionAt, java21 = 6, 65
	binary.BigEndian.PutUint16(class[majorVersionAt:], java21)
	if err := os.WriteFile(path, class, 0o600); err != nil {
		t.Fatal(err)
	}
	return folder
}
