package workspace

import (
	"cmp"
	"os"
	"path/filepath"

	"routerctl/internal/config"
	"routerctl/plan"
)

func (w *Workspace) readConfig() error {
	path, err := w.options.findConfig()
	if err != nil {
		return err
	}
	w.bounds = newBounds(path, w.options.AllowedPaths)
	w.Config = &config.Config{}
	if path != "" {
		file := File{Path: path}
		source, err := w.Peek(file)
		if err != nil {
			return err
		}
		if w.Config, err = config.Parse(source); err != nil {
			return cmp.Or(w.Confine(file), err)
		}
		w.Config.Withhold(w.Confine(file))
	}
	w.Config.JDK = cmp.Or(w.options.JDK, w.Config.JDK, plan.DefaultJDK)
	w.Config.Flink = cmp.Or(w.options.Flink, w.Config.Flink)
	w.disk.flink = w.Config.Flink
	return nil
}

// findConfig returns ConfigPath, or the routerctl.yaml in the working folder or above it, or "".
func (o Options) findConfig() (string, error) {
	if o.ConfigPath != "" {
		return o.ConfigPath, nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for up := "."; ; up = filepath.Join(up, "..") {
		if _, err := os.Stat(filepath.Join(dir, config.FileName)); err == nil {
			return filepath.Join(up, config.FileName), nil
		}
		if filepath.Dir(dir) == dir {
			return "", nil
		}
		dir = filepath.Dir(dir)
	}
}

// NoteUnusedConfig points out a routerctl.yaml beside one of the files, if another or none was found.
func (w *Workspace) NoteUnusedConfig(files []File) {
	if w.options.ConfigPath != "" {
		return
	}
	seen := map[string]bool{w.disk.identity(w.Config.Path): true}
	for _, file := range files {
		beside := filepath.Join(filepath.Dir(file.Path), config.FileName)
		identity := w.disk.identity(beside)
		if !seen[identity] && isFile(beside) {
			w.notice("%s is not used: run routerctl in its folder, or name it with --config", beside)
		}
		seen[identity] = true
	}
}

// configuredFiles lists the files that routerctl.yaml gives as files, folders and globs.
func (w *Workspace) configuredFiles(entries []string) ([]File, error) {
	var files []File
	for _, entry := range entries {
		matched, exists, err := w.disk.match(w.Config.Resolve(entry))
		if !exists {
			return nil, w.Config.Fault("%q matches no file", entry)
		} else if err != nil {
			return nil, err
		}
		files = append(files, namedBy(w.Config.Path, matched)...)
	}
	return files, nil
}

func (w *Workspace) findConfiguredJobs() ([][]File, error) {
	jobs := make([][]File, len(w.Config.Jobs))
	for i, entries := range w.Config.Jobs {
		files, err := w.configuredFiles(entries)
		if err != nil {
			return nil, err
		}
		jobs[i] = w.Distinct(files)
	}
	return jobs, nil
}

// formerConfig takes the plans, jobs and options from a revision's routerctl.yaml,
// however faulty the rest of it is.
func formerConfig(path string, source plan.Source) *config.Config {
	entries := func(list *plan.Node) (texts []string) {
		for _, item := range list.Elements() {
			texts = append(texts, item.Text)
		}
		return texts
	}
	root, _ := plan.ParseNode(source.Name, source.Data)
	conf := &config.Config{Path: path, Plans: entries(root.Get("plans")), Options: map[string]string{}}
	if options := root.Get("options"); options.Is(plan.Map) {
		for _, field := range options.Fields {
			conf.Options[field.Key.Text] = field.Value.Text
		}
	}
	for _, job := range root.Get("jobs").Elements() {
		conf.Jobs = append(conf.Jobs, entries(job))
	}
	return conf
}
