// Package config reads routerctl.yaml: what is true of a repository and has no
// place in a Flink plan. The file may come from a pull request, so it can
// describe programs and hosts but never permits their use.
package config

import (
	"fmt"
	"path/filepath"
	"time"

	"routerctl/internal/price"
	"routerctl/plan"
	"routerctl/simulate/fake"
)

// FileName is the name under which the file is looked for.
const FileName = "routerctl.yaml"

// Config is the content of routerctl.yaml. The zero value is no file.
type Config struct {
	// Path is the file that was read.
	Path    string `yaml:"-"`
	Version int    `yaml:"version"`
	// Plans lists the files, folders and globs that hold plans.
	Plans []string `yaml:"plans"`
	// Jobs lists groups of files that Flink loads together.
	Jobs  [][]string `yaml:"jobs"`
	Flink string     `yaml:"flink"`
	JDK   int        `yaml:"jdk"`
	// Loader says that the job loads its agent files with the class that routerctl loader prints.
	Loader bool `yaml:"loader"`
	// Options are Flink's job options, as for --set.
	Options map[string]string `yaml:"options"`
	// Checks gives a check's code the level off, note, warning or error.
	Checks map[string]string `yaml:"checks"`
	// Executors registers custom executors and quality signals by class name.
	Executors  map[string]Executor `yaml:"executors"`
	Classpath  []string            `yaml:"classpath"`
	PythonPath []string            `yaml:"python_path"`
	// Fakes scripts models by name.
	Fakes  map[string]fake.Script `yaml:"fakes"`
	Prices Prices                 `yaml:"prices"`
	// Labels gives the model that a label stands for, where it is not the model's name.
	Labels map[string]string `yaml:"labels"`
	// Endpoints sends a model's live calls elsewhere than its plan says.
	Endpoints map[string]Endpoint `yaml:"endpoints"`

	// withheld, if set, says why nothing of the file may be shown.
	withheld error
}

// Withhold keeps the file's text out of its faults, for a reason that is shown instead.
func (c *Config) Withhold(why error) { c.withheld = why }

// Fault is an error in a setting that shows only once it is used.
func (c *Config) Fault(format string, args ...any) error {
	if c.withheld != nil {
		return fmt.Errorf("a setting cannot be used: %w", c.withheld)
	}
	return fmt.Errorf("%s: %w", c.Path, fmt.Errorf(format, args...))
}

// Prices says what models cost.
type Prices struct {
	// File is a price file in LiteLLM's format.
	File string `yaml:"file"`
	// Models is keyed by a model's name in the plan, or its provider's id.
	Models map[string]price.Entry `yaml:"models"`
}

// Executor says how a class is run. The zero value registers its name alone.
type Executor struct {
	// Command starts a program that speaks the executor protocol.
	Command []string `yaml:"command"`
	// StandIn names a built-in executor to use in the class's place.
	StandIn string `yaml:"stand_in"`
	// Args are laid over the plan's strategy_args for a stand-in.
	Args map[string]any `yaml:"args"`
	// Stateless allows requests to reach the executor in any order.
	Stateless bool          `yaml:"stateless"`
	Timeout   time.Duration `yaml:"timeout"`
}

// Endpoint overrides parts of a model's connection and setup.
type Endpoint struct {
	Protocol string `yaml:"protocol"`
	URL      string `yaml:"url"`
	// Model is the provider's id of the model.
	Model      string        `yaml:"model"`
	Timeout    time.Duration `yaml:"timeout"`
	MaxRetries *int          `yaml:"max_retries"`
	MaxTokens  int           `yaml:"max_tokens"`
	// Params are laid over each request's JSON body. A null removes a field.
	Params map[string]any `yaml:"params"`
}

// Parse reads a configuration file.
func Parse(source plan.Source) (*Config, error) {
	config := &Config{Path: source.Name}
	if _, err := ParseDocument(source, "config", config); err != nil {
		return nil, err
	}
	return config, nil
}

// Resolve turns a path written in the file, which is relative to the file,
// into one that can be opened.
func (c *Config) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.Path), filepath.FromSlash(path))
}
