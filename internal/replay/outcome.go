package replay

import (
	"math"
	"slices"
	"time"

	"routerctl/internal/runfile"
	"routerctl/simulate"
)

func describe(d *runfile.Outcome, result *simulate.Result, request *simulate.Request) {
	*d = runfile.Outcome{
		Status:       result.Status,
		StatusReason: runfile.Optional(result.StatusReason),
		Remedy:       result.Remedy,
		JobFails:     result.JobFails,
		Basis:        result.Basis,
		Warnings:     result.Warnings,

		SelectedModel: runfile.Optional(result.SelectedModel),
		FinalModel:    runfile.Optional(result.FinalModel),
		InitialSource: runfile.Optional(result.InitialSource),
		Source:        runfile.Optional(result.Source),
		Reason:        runfile.Optional(result.Reason),
		Score:         finite(result.Score),
		Metadata:      result.Metadata,
		DecisionMS:    milliseconds(result.DecisionTime),

		FallbackAttempted:   result.FallbackAttempted,
		FallbackModelsTried: result.FallbackModelsTried,
		Escalations:         result.Escalations,
		RetryCount:          result.RetryCount,
		RetryWaitMS:         milliseconds(result.RetryWait),
	}
	if request.Recorded != nil {
		d.ToolRounds = len(request.Recorded.Rounds)
	}
}

// finite drops a score that JSON has no number for, which an executor may give.
func finite(score *float64) *float64 {
	if score != nil && (math.IsNaN(*score) || math.IsInf(*score, 0)) {
		return nil
	}
	return score
}

func repliesOf(request *simulate.Request, result *simulate.Result) *runfile.Replies {
	answeredLive := slices.ContainsFunc(result.Steps, func(step simulate.Step) bool {
		isReal := step.Origin == simulate.Live || step.Origin == simulate.Journal
		return isReal && step.Purpose == simulate.ForAnswer && step.Model == result.FinalModel
	})
	if !answeredLive || request.Recorded == nil || request.Recorded.Reply.Role == "" {
		return nil
	}
	return &runfile.Replies{
		Recorded: request.Recorded.Reply.Text(),
		Live:     simulate.Message{Blocks: result.Answer}.Text(),
	}
}

func milliseconds(duration time.Duration) float64 {
	return float64(duration) / float64(time.Millisecond)
}
