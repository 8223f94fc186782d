package cmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"routerctl/internal/summary"
	"routerctl/simulate/fake"
)

// gateFlags turn a summary into an exit code.
type gateFlags struct{ summary.Gates }

func (f *gateFlags) add(command *cobra.Command) {
	shareFlag(command, &f.MaxChanged, "max-changed", "exit 1 if more than this `SHARE` of requests is changed or unknown")
	shareFlag(command, &f.MaxAbstain, "max-abstain", "exit 1 if the strategy chooses no model for more than this `SHARE` of requests")
	command.Flags().Func("max-cost-increase", "exit 1 if cost rises by more than this `SHARE`, or is unknown", func(text string) (err error) {
		f.MaxCostIncrease, err = parseIncrease(text)
		return err
	})
}

// check says which gates a summary trips, and then returns errNo.
func (f *gateFlags) check(a *app, sums *summary.Summary) (err error) {
	for _, reason := range f.Tripped(sums) {
		a.notice("%s", reason)
		err = errNo
	}
	return err
}

// parseIncrease reads a share that may, as a percentage, be above the whole. A bare 10 is refused, as it may mean 10%.
func parseIncrease(text string) (*float64, error) {
	var percent float64
	if _, err := fmt.Sscanf(text+"\n", "%g%%\n", &percent); err == nil && percent > 100 {
		return new(percent / 100), nil
	}
	var share fake.Share
	err := share.UnmarshalText([]byte(text))
	return new(float64(share)), err
}
