package plan

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"routerctl/internal/suggest"
)

// Source is the content of a file, and the name that positions give it.
type Source struct {
	Name string
	Data []byte
}

// ReadSource reads a source, but no more of it than shows that it is too large.
func ReadSource(name string, r io.Reader) (Source, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileSize+1))
	return Source{name, data}, err
}

// Load reads files as one job. It fails only if a file cannot be opened or read.
func Load(paths ...string) (*Job, error) {
	sources := make([]Source, len(paths))
	for i, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		sources[i], err = ReadSource(path, file)
		file.Close()
		if err != nil {
			return nil, err
		}
	}
	return Parse(sources...), nil
}

// Parse reads sources as one job. It never fails: it decodes what it can, and
// package validate reports what is wrong.
func Parse(sources ...Source) *Job {
	job := &Job{}
	var agentFiles []*File
	for _, source := range sources {
		file := parseFile(source)
		file.Shape = shapeOf(file.Root)
		job.Files = append(job.Files, file)
		if file.Shape == AgentFile {
			agentFiles = append(agentFiles, file)
		}
	}
	fromAgentFiles := readAgentFiles(agentFiles)
	for _, file := range job.Files {
		switch file.Shape {
		case AgentFile:
			job.Agents = append(job.Agents, fromAgentFiles[file]...)
		case AgentPlan:
			job.Agents = append(job.Agents, readAgentPlan(file, file.Root, file.Root.Get("agent_name").Str(), nil)...)
		case Descriptor, Arguments:
			job.Agents = append(job.Agents, readBare(file))
		}
	}
	for _, agent := range job.Agents {
		agent.job = job
		for _, resource := range agent.Resources {
			if resource.Type == ModelRouter {
				agent.Routers = append(agent.Routers, decodeRouter(agent, resource))
			}
		}
	}
	return job
}

// Routers returns every router of every agent. A shared one appears once for each agent.
func (j *Job) Routers() []*Router {
	var routers []*Router
	for _, agent := range j.Agents {
		routers = append(routers, agent.Routers...)
	}
	return routers
}

// Router finds a router by its path, agent[/subagent]/router, or by any unique
// suffix of that. The empty name finds a job's only router.
func (j *Job) Router(name string) (*Router, error) {
	all := j.Routers()
	var exact, found []*Router
	for _, router := range all {
		if path := router.Path(); path == name {
			exact = append(exact, router)
		} else if name == "" || strings.HasSuffix(path, "/"+name) {
			found = append(found, router)
		}
	}
	if exact != nil {
		found = exact
	}
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(all) == 0:
		return nil, j.noRouter()
	case name == "":
		return nil, fmt.Errorf("the plan has %d routers, so name one: %s", len(all), suggest.Hint("", routerPaths(all)))
	case len(found) > 1:
		return nil, fmt.Errorf("%d routers are named %q: %s", len(found), name, suggest.Hint("", routerPaths(found)))
	}
	names := make([]string, len(all))
	for i, router := range all {
		names[i] = router.Name
	}
	if suggest.Nearest(name, names) == "" {
		names = routerPaths(all)
	}
	return nil, fmt.Errorf("no router is named %q: %s", name, suggest.Hint(name, names))
}

func (j *Job) noRouter() error {
	if broken := slices.IndexFunc(j.Files, func(file *File) bool { return file.Err != nil }); broken >= 0 {
		return j.Files[broken].Err
	}
	if len(j.Files) != 1 {
		return errors.New("the plan declares no router")
	}
	file := j.Files[0]
	hint := map[Shape]string{
		AgentFile: "; add one under model_routers, as in the plan that routerctl init writes",
		AgentPlan: "; a plan made before apply lacks the routers of the environment," +
			" so take it from the job with routerctl extract",
	}[file.Shape]
	return fmt.Errorf("%s declares no router%s", file.Name, hint)
}

func routerPaths(routers []*Router) []string {
	paths := make([]string, len(routers))
	for i, router := range routers {
		paths[i] = router.Path()
	}
	return paths
}
