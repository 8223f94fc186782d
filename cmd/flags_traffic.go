package cmd

import (
	"github.com/spf13/cobra"

	"routerctl/internal/replay"
	"routerctl/internal/score"
	"routerctl/internal/summary"
	"routerctl/simulate/transcript"
)

// trafficFlags are the flags of every command that replays transcripts.
type trafficFlags struct {
	reading     transcript.Options
	turns       string
	allRequests bool
}

func (f *trafficFlags) add(command *cobra.Command) {
	f.addReading(command)
	command.Flags().BoolVar(&f.allRequests, "all-requests", false,
		"also route the requests that a Flink log shows going to another router or model")
}

// addReading adds the flags that need no router.
func (f *trafficFlags) addReading(command *cobra.Command) {
	f.turns = "all"
	choiceFlag(command, command.Flags(), &f.turns, "turns",
		"which user turns of a conversation are requests", "all", "last")
	addReadingFlags(command, &f.reading)
}

func addReadingFlags(command *cobra.Command, reading *transcript.Options) {
	flags := command.Flags()
	choiceFlag(command, flags, &reading.Format, "input-format",
		"the transcripts' format, where their content does not tell", transcript.Formats()...)
	flags.StringVar(&reading.TextField, "text", "", "the column or `FIELD` that holds the prompt or the messages")
	flags.StringVar(&reading.RecordsField, "records", "",
		"the `FIELD` of a JSON document that holds the list of records")
	flags.StringVar(&reading.RoleField, "role", "",
		"where each record is one message, the `FIELD` that says who speaks; FIELD=NAME names the user")
	flags.StringVar(&reading.ConversationField, "conversation", "",
		"where each record is one message, the `FIELD` that groups them")
	addPeriodFlags(command, reading)
}

func addScoringFlags(command *cobra.Command, scoring *score.Options) {
	flags := command.Flags()
	flags.StringVar(&scoring.Label, "label", "", "the `FIELD` that names the right model, to measure accuracy")
	flags.StringArrayVar(&scoring.Score, "score", nil,
		"the field that says how well a model did, as `MODEL=FIELD`, to measure quality")
	flags.StringVar(&scoring.Scores, "scores", "",
		"the `FIELD` whose object holds a score for each model, as routerctl grade writes it")
	flags.StringVar(&scoring.File, "labels", "",
		"take those fields from this second `FILE`, joined to the requests by id")
}

// options says how to replay transcripts. It draws a progress bar, where one can be seen.
func (f *trafficFlags) options(a *app, transcripts []string) replay.Options {
	options := replay.Options{Paths: transcripts, Reading: f.reading, AllRequests: f.allRequests}
	options.Reading.LastTurn = f.turns == "last"
	options.Reading.Stdin = a.stdin
	if a.interactive {
		options.Progress = a.progress.Draw
	}
	return options
}

// reportFaults names the unreadable records on standard error.
func (a *app) reportFaults(sums *summary.Summary) {
	faults, more := sums.FoldedFaults()
	for _, fault := range faults {
		a.notice("%s:%d: %s", fault.File, fault.Line, fault.Message)
	}
	if more > 0 {
		a.notice("and %d more unreadable records", more)
	}
}
