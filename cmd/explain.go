package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/simulate"
	"routerctl/simulate/transcript"
)

func init() { commands = append(commands, newExplain) }

type explainFlags struct {
	routing          routingFlags
	reading          transcript.Options
	format, file, id string
	turn             int
	args             []string
}

func newExplain(a *app) *cobra.Command {
	f := explainFlags{format: "text"}
	command := &cobra.Command{
		Use:   "explain PLAN [TEXT]",
		Short: "Show how one request is routed, step by step",
		Long: `Explain routes one request and shows each rule tried, the judge's exact input, and every call.
The request is one user message, or a conversation from a transcript given with --file.`,
		Example: `  routerctl explain fixtures/helpdesk.yaml "I want a refund for this SQL course"
  routerctl explain fixtures/helpdesk.yaml "Open a dispute" --fail pro --set max-retries=2
  routerctl explain fixtures/helpdesk-judge.yaml --file fixtures/conversations.jsonl --id parcel --reply referee=pro`,
		RunE: func(command *cobra.Command, args []string) error {
			if withText := len(args) == 2; len(args) == 0 || len(args) > 2 || withText == (f.file != "") {
				return errors.New("explain takes a plan, " +
					"and either one text in quotes or --file\nrun 'routerctl explain --help' for usage")
			}
			return f.run(command.Context(), a, args)
		},
	}
	f.routing.add(command)
	addReadingFlags(command, &f.reading)
	flags := command.Flags()
	choiceFlag(command, flags, &f.format, "format", "the output format", "text", "json")
	flags.StringVar(&f.file, "file", "", "take the request from this `TRANSCRIPT`")
	flags.StringVar(&f.id, "id", "", "the conversation's `ID` in the transcript (default: the first)")
	flags.IntVar(&f.turn, "turn", 0, "the user turn's `NUMBER`, from 1 (default: the last)")
	flags.StringArrayVar(&f.args, "arg", nil, "set a prompt argument, as `NAME=TEXT`")
	return command
}

func (f *explainFlags) run(ctx context.Context, a *app, args []string) error {
	s, jobs, err := f.routing.openPlans(ctx, a, args[:1])
	if err != nil {
		return err
	}
	target, err := s.Target(jobs[0], "")
	if err != nil {
		return err
	}
	request, err := f.request(a, args[1:])
	if err != nil {
		return err
	}
	explanation, err := s.Explain(ctx, target, request)
	if err != nil {
		return err
	}
	return a.print(func(out render.Terminal) error {
		if f.format == "json" {
			return render.ExplanationJSON(out, explanation)
		}
		render.Explanation(out, explanation)
		return nil
	})
}

func (f *explainFlags) request(a *app, text []string) (request simulate.Request, err error) {
	if f.file == "" {
		message := simulate.NewMessage(simulate.User, text[0])
		request = simulate.Request{ID: "explain", Turn: 1, Messages: []simulate.Message{message}}
	} else if request, err = f.find(a); err != nil {
		return request, err
	}
	for _, arg := range f.args {
		name, value, found := strings.Cut(arg, "=")
		if !found {
			return request, fmt.Errorf("--arg %s: write NAME=TEXT", arg)
		}
		if request.PromptArgs == nil {
			request.PromptArgs = map[string]any{}
		}
		if _, known := request.PromptArgs[name]; !known {
			request.PromptArgOrder = append(request.PromptArgOrder, name)
		}
		request.PromptArgs[name] = value
	}
	return request, nil
}

// find returns the request that --id and --turn pick from the transcript.
func (f *explainFlags) find(a *app) (simulate.Request, error) {
	f.reading.Stdin = a.stdin
	reader, err := transcript.Open([]string{f.file}, f.reading)
	if err != nil {
		return simulate.Request{}, err
	}
	defer reader.Close()
	missing := fmt.Errorf("%s holds no request", f.file)
	if f.id != "" {
		missing = fmt.Errorf("%s holds no request with the id %q", f.file, f.id)
	}
	for record, err := range reader.All() {
		turns := len(record.Requests)
		switch {
		case err != nil:
			return simulate.Request{}, err
		case record.Err != nil:
			a.notice("%s:%d: %v", record.File, record.Line, record.Err)
		// An id of the form path#ordinal may be given without its path.
		case turns == 0 || f.id != "" && record.Requests[0].ID != f.id && record.Requests[0].ID != record.File+f.id:
		default:
			return f.pickTurn(record.Requests)
		}
	}
	return simulate.Request{}, missing
}

// pickTurn allows for a conversation whose first turns --since has cut off.
func (f *explainFlags) pickTurn(requests []simulate.Request) (simulate.Request, error) {
	first := 1
	if !f.reading.Since.IsZero() {
		first = max(1, requests[0].Turn)
	}
	last := first + len(requests) - 1
	turn := cmp.Or(f.turn, last)
	if turn < first || turn > last {
		return simulate.Request{}, fmt.Errorf("--turn %d: the conversation's user turns are %d to %d",
			turn, first, last)
	}
	return requests[turn-first], nil
}
