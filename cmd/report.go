package cmd

import (
	"errors"

	"github.com/spf13/cobra"

	"routerctl/internal/render"
	"routerctl/internal/summary"
)

func init() { commands = append(commands, newReport) }

func newReport(a *app) *cobra.Command {
	var output outputFlags
	command := &cobra.Command{
		Use:   "report FILE...",
		Short: "Sum up a stored run, or merge its shards",
		Long: `Report reads what simulate --format jsonl wrote, and gives the summary of that run in any format.
Given the files of all shards, it gives exactly the summary of a single run.`,
		Example: `  routerctl simulate fixtures/helpdesk.yaml fixtures/conversations.jsonl --shard 1/2 --format jsonl > part1.jsonl
  routerctl simulate fixtures/helpdesk.yaml fixtures/conversations.jsonl --shard 2/2 --format jsonl > part2.jsonl
  routerctl report part1.jsonl part2.jsonl --format markdown`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error {
			stream := render.NewStream(a.stdout)
			sums, err := summary.OfFiles(paths, a.stdin, output.each(a, stream))
			if err != nil {
				return errors.Join(err, stream.Flush())
			}
			return output.finish(a, stream, sums)
		},
	}
	output.add(command, "text", "json", "jsonl", "markdown", "html")
	return command
}
