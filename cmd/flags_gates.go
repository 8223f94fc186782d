package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"routerctl/internal/score"
	"routerctl/internal/summary"
	"routerctl/simulate/fake"
)

// gateFlags turn a summary into an exit code.
type gateFlags struct{ summary.Gates }

func (f *gateFlags) add(command *cobra.Command) {
	shareFlag(command, &f.MaxChanged, "max-changed",
		"exit 1 if more than this `SHARE` of requests is changed or unknown, "+
			"or meets another model under the same name")
	shareFlag(command, &f.MaxAbstain, "max-abstain",
		"exit 1 if the strategy chooses no model for more than this `SHARE` of requests")
	const increaseUsage = "exit 1 if cost rises by more than this `SHARE`, or is unknown"
	command.Flags().Func("max-cost-increase", increaseUsage, func(text string) (err error) {
		f.MaxCostIncrease, err = parseIncrease(text)
		return err
	})
	const dropUsage = "exit 1 if quality falls by more than `X` on the scores' scale (0.5% is 0.005), or is unknown"
	command.Flags().Func("max-quality-drop", dropUsage, func(text string) (err error) {
		f.MaxQualityDrop, err = parseQualityDrop(text)
		return err
	})
}

// parseQualityDrop reads a difference of scores, which may be above 1.
func parseQualityDrop(text string) (*float64, error) {
	drop, err := score.Parse(text)
	if err != nil || !(drop >= 0) || !strings.ContainsAny(text, "0123456789") {
		return nil, errors.New("write a number of 0 or more, such as 0.005 or 0.5%")
	}
	return &drop, nil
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
