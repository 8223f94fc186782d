package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"routerctl/internal/workspace"
	"routerctl/plan"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

// row is one request of a file of examples or recordings.
type row struct {
	// place is file:line. Decisions and errors give it instead of the text.
	place   string
	request *simulate.Request
	fields  []string
}

func (r row) text() string {
	return (&simulate.RoutingContext{Messages: r.request.Messages}).LastUserText()
}

// eachExample reads a file of labelled prompts, in any transcript format or as
// JSON records that hold the prompt under a common name.
func (o Options) eachExample(args neighborArgs, fields []string, visit func(row) error) error {
	visited := false
	read := func(textField string) error {
		options := transcript.Options{TextField: textField, Fields: fields, LastTurn: true, UserTextOnly: true}
		return o.eachRow(args.ExamplesFile, options, func(r row) error {
			visited = true
			return visit(r)
		})
	}
	err := read(args.TextField)
	for _, common := range []string{"text", "prompt"} {
		if err != nil && !visited && args.TextField == "" {
			if again := read(common); visited {
				err = again
			}
		}
	}
	if err != nil {
		// The reader's advice names the flag that does for transcripts what the argument does here.
		return errors.New(strings.ReplaceAll(err.Error(), "--text", "text_field"))
	}
	return nil
}

// eachRow reads a file in any transcript format.
func (o Options) eachRow(name string, options transcript.Options, visit func(row) error) error {
	file, err := workspace.OpenInProject(filepath.Dir(o.Config.Path), name)
	if err != nil {
		return err
	}
	defer file.Close()
	options.Stdin = file
	reader, err := transcript.Open([]string{"-"}, options)
	if err != nil {
		return err
	}
	defer reader.Close()
	for record, err := range reader.All() {
		place := fmt.Sprintf("%s:%d", name, max(record.Line, 1))
		err = cmp.Or(err, record.Err)
		for i := 0; err == nil && i < len(record.Requests); i++ {
			err = visit(row{place, &record.Requests[i], record.Fields})
		}
		if err != nil {
			return fmt.Errorf("%s: %w", place, err)
		}
	}
	return nil
}

// providerModel returns the provider's id of a candidate, or "".
func (o Options) providerModel(candidate string) string {
	if model := o.Router.Agent.Resource(plan.ChatModel, candidate); model != nil {
		return o.Router.Agent.ModelID(model)
	}
	return ""
}
