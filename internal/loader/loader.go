// Package loader holds the Java class with which a Flink Agents 0.4 job loads
// an agent file that declares routers.
package loader

import (
	_ "embed"
	"fmt"
	"path"
	"strings"

	"routerctl/internal/flink"
)

// DefaultPackage is the class's package unless the user names another. It has
// one because a job in a package cannot name a class that is in none.
const DefaultPackage = "routerctl"

const class = "AgentLoader"

//go:embed AgentLoader.java
var source string

// Source returns the class, declared in a Java package.
func Source(javaPackage string) (string, error) {
	if err := flink.CheckJavaPackage(javaPackage); err != nil {
		return "", err
	}
	return strings.Replace(source, "package "+DefaultPackage+";", "package "+javaPackage+";", 1), nil
}

// Path returns where Maven and Gradle expect the class, with slashes.
func Path(javaPackage string) string {
	return path.Join("src/main/java", strings.ReplaceAll(javaPackage, ".", "/"), class+".java")
}

// Call returns the two lines of Java with which a job loads a file and applies one of its
// agents. Where the file declares none, the job's own agent takes its shared resources.
func Call(javaPackage, file, agent string) []string {
	applied := "agent"
	if agent != "" {
		applied = quoted(agent)
	}
	return []string{
		fmt.Sprintf("%s.%s.load(agentsEnv, %s);", javaPackage, class, quoted(file)),
		fmt.Sprintf("agentsEnv.fromDataStream(requests, key).apply(%s).toDataStream();", applied),
	}
}

func quoted(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(text) + `"`
}
