package classifier

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"routerctl/plan"
)

// The strategy_args by which a plan names its model.
const (
	FileArgument = "model_file"
	HashArgument = "model_sha256"
)

// Fault is why a plan's model cannot be used. The job would throw for the same reason.
type Fault struct {
	// Argument is the one of strategy_args that is concerned.
	Argument      string
	Cause, Remedy string
}

func (f *Fault) Error() string { return f.Cause + ": " + f.Remedy }

// ReadBeside returns a file that a plan's file names.
type ReadBeside func(planFile *plan.File, name string) ([]byte, error)

// Open loads the model that a router's strategy_args name. Its error is a *Fault.
func Open(router *plan.Router, read ReadBeside) (*Model, error) {
	const (
		copyArguments = "copy strategy_args from the plan that routerctl learn wrote"
		learnAgain    = "or run routerctl learn again"
	)
	name := router.Strategy.Args.Get(FileArgument).Str()
	hash := router.Strategy.Args.Get(HashArgument).Str()
	switch {
	case name == "":
		return nil, &Fault{FileArgument, Class + " needs the text argument " + FileArgument, copyArguments}
	case hash == "":
		return nil, &Fault{HashArgument, Class + " needs the text argument " + HashArgument, copyArguments}
	case !fs.ValidPath(name) || strings.Contains(name, `\`):
		cause := fmt.Sprintf("the model file %q is not a path that a jar can hold", name)
		return nil, &Fault{FileArgument, cause, "name a file in or below the plan's folder, with no . or .. in its path"}
	}
	file, err := read(&plan.File{Name: router.Pos.File}, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		cause := fmt.Sprintf("the model file %q is not beside the plan", name)
		return nil, &Fault{FileArgument, cause, "copy it from the folder that routerctl learn wrote"}
	case err != nil:
		cause := fmt.Sprintf("the model file %q cannot be read: %v", name, err)
		return nil, &Fault{FileArgument, cause, "put the file that routerctl learn wrote beside the plan"}
	case !strings.EqualFold(Hash(file), hash):
		cause := fmt.Sprintf("the model file %q is damaged, or is not the one that the plan names: its SHA-256 is %s",
			name, Hash(file))
		return nil, &Fault{HashArgument, cause, "take the plan and the file from one run of routerctl learn"}
	}
	model, err := Decode(file)
	if err != nil {
		cause := fmt.Sprintf("the model file %q cannot be used: %v", name, err)
		return nil, &Fault{FileArgument, cause, "use the routerctl that wrote it, " + learnAgain}
	}
	for _, candidate := range model.Candidates {
		if !router.HasCandidate(candidate.Name) {
			cause := fmt.Sprintf("the model file %q selects %q, which is not a candidate", name, candidate.Name)
			return nil, &Fault{FileArgument, cause, "add it to candidates, " + learnAgain}
		}
	}
	return model, nil
}
