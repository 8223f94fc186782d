// Package scaffold writes the files of a new routing project.
package scaffold

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"routerctl/internal/config"
	"routerctl/internal/loader"
	"routerctl/plan"
	"routerctl/schema"
)

// The files that the next commands name.
const (
	Plan       = "plan.yaml"
	Transcript = "conversations.jsonl"
)

const suite = "plan.test.yaml"

// schemaFolder is hidden, so that no command looks for plans in it.
const schemaFolder = ".routerctl"

//go:embed templates
var templates embed.FS

// Strategies lists the kinds of router that a project can start with.
func Strategies() []string { return []string{"rules", "judge", "decision", "custom"} }

// Project is what a new project is for.
type Project struct {
	Strategy string
	Flink    plan.Profile
	// JDK is left to the default if it is empty.
	JDK string
	// Package is the Java package of the loader, which is written where Flink needs one.
	Package string
	// From is the user's own plan with a router added. Without it the plan is an example.
	From *Routed
}

// FlinkFor returns the Flink that a project is for: the one named, or else the
// latest release, unless the strategy needs more.
func FlinkFor(name, strategy string) (plan.Profile, error) {
	needsMore := strategy == "decision"
	if name == "" && needsMore {
		return plan.ProfileFor(), nil
	} else if name == "" {
		return plan.LatestRelease(), nil
	}
	profile, err := plan.ProfileNamed(name)
	if err == nil && needsMore && !profile.DecisionModels {
		return profile, fmt.Errorf("--strategy decision needs a later Flink than %s: leave out --flink", name)
	}
	return profile, err
}

// Agent returns the name of the agent that has the router, or "" if the plan declares none.
func (p Project) Agent() string {
	if p.From != nil {
		return p.From.agent
	}
	return "assistant"
}

type file struct {
	path    string
	content []byte
}

// Write creates a project in a folder, and returns the paths of its files. If
// anything is in the way or a write fails, it leaves none of them.
func Write(dir string, project Project) (written []string, err error) {
	files, err := render(dir, project)
	if err != nil {
		return nil, err
	}
	if taken := inTheWay(dir, files); taken != nil {
		return nil, fmt.Errorf("nothing is written, because init overwrites nothing and these exist: %s\n"+
			"name a new folder for the project", strings.Join(taken, ", "))
	}
	for _, f := range files {
		if err := os.MkdirAll(filepath.Dir(f.path), 0o777); err != nil {
			return nil, err
		}
	}
	for _, f := range files {
		created, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			written = append(written, f.path)
			_, err = created.Write(f.content)
			err = errors.Join(err, created.Close())
		}
		if err != nil {
			for _, path := range written {
				err = errors.Join(err, os.Remove(path))
			}
			return nil, err
		}
	}
	return written, nil
}

func render(dir string, project Project) (files []file, err error) {
	for _, name := range []string{Plan, suite, Transcript, config.FileName} {
		source := name
		if project.From != nil && (name == Plan || name == suite) {
			source = "routed." + name
		}
		content, err := fill(source, project)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.Join(dir, name), []byte(content)})
	}
	if project.Flink.RoutersNeedLoader {
		source, err := loader.Source(project.Package)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.Join(dir, loader.Path(project.Package)), []byte(source)})
	}
	for _, name := range []string{"plan", "suite", "config"} {
		content, err := schema.Source(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file{filepath.Join(dir, schemaFolder, name+".schema.json"), content})
	}
	return files, nil
}

func fill(name string, data any) (string, error) {
	name += ".tmpl"
	functions := template.FuncMap{"yaml": yamlString}
	source, err := template.New(name).Funcs(functions).ParseFS(templates, "templates/"+name)
	if err != nil {
		return "", err
	}
	var content strings.Builder
	err = source.Execute(&content, data)
	return content.String(), err
}

// yamlString writes a user's name as a YAML scalar, in quotes unless it is plainly a word.
func yamlString(name string) string {
	word := regexp.MustCompile(`^[A-Za-z][\w.-]*$`)
	keyword := regexp.MustCompile(`(?i)^(y|n|yes|no|on|off|true|false|null)$`)
	if word.MatchString(name) && !keyword.MatchString(name) {
		return name
	}
	return strconv.Quote(name)
}

// inTheWay lists what stands where a file or folder must go. A symbolic link counts, even a broken one.
func inTheWay(dir string, files []file) (taken []string) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return []string{dir}
	}
	if info, err := os.Lstat(filepath.Join(dir, schemaFolder)); err == nil && !info.IsDir() {
		taken = append(taken, filepath.Join(dir, schemaFolder))
	}
	for _, f := range files {
		if _, err := os.Lstat(f.path); err == nil {
			taken = append(taken, f.path)
		}
	}
	return taken
}
