package simulate

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"routerctl/plan"
)

const builtInQualityInstructions = "Is the answer a complete and correct response to the request?"

// checksAnswersOf reports whether a model has a tier above it and a hop left to get there.
func (r *run) checksAnswersOf(model *chatModel) bool {
	escalation := &r.router.Escalation
	tier := slices.Index(escalation.Tiers, model.name)
	routed := r.result.SelectedModel != ""
	return routed && tier >= 0 && tier < len(escalation.Tiers)-1 && len(r.result.Escalations) < escalation.MaxHops
}

// checkAnswer returns the hop that the answer in a step causes, or nil if it is accepted.
func (r *run) checkAnswer(model *chatModel, index int) (*Escalation, error) {
	// A copy, because signals add steps.
	step := r.result.Steps[index]
	signal, verdict, err := r.firstRejection(model, &step)
	if err != nil || !verdict.Reject {
		return nil, err
	}
	r.result.Steps[index].Discarded = true
	tiers := r.router.Escalation.Tiers
	hop := &Escalation{From: model.name, To: tiers[slices.Index(tiers, model.name)+1], Signal: signal, Reason: verdict.Reason, Score: verdict.Score}
	if step.Usage != nil {
		hop.DiscardedTokens = step.Usage.Input + step.Usage.Output
	}
	return hop, nil
}

func (r *run) firstRejection(model *chatModel, step *Step) (signal string, verdict Verdict, err error) {
	const structural = "structural"
	// A log never holds a rejected answer, so the recorded one cannot show what was wrong with it.
	if logged, _ := r.request.Recorded.Rejection(model.name); logged != nil && logged.Metadata["signal"] == structural && standsIn(step) {
		return structural, Verdict{Reject: true, Reason: logged.Reason}, nil
	}
	if reason, err := r.structuralFault(model, step.Reply); reason != "" || err != nil {
		return structural, Verdict{Reject: true, Reason: reason}, err
	}
	for i, declared := range r.router.Escalation.Signals {
		id := "escalate:" + r.router.Name + ":" + model.name
		if declared.Class != "" {
			signal = "custom:" + declared.Class
			verdict, err = r.customSignal(declared, id+":"+strconv.Itoa(i), model, step)
		} else {
			signal = "decision_model:" + declared.DecisionModel
			verdict, err = r.decisionSignal(declared, id, model, step.Reply)
		}
		if verdict.Reject || err != nil {
			return signal, verdict, err
		}
	}
	if r.request.OutputSchema != nil {
		fault := r.shapeError(step)
		if r.stops(fault) {
			return structural, Verdict{}, fault
		}
		if fault != nil {
			firstLine, _, _ := strings.Cut(fault.Error(), "\n")
			verdict = Verdict{Reject: true, Reason: "answer could not be shaped into the output schema: " + firstLine}
		}
	}
	return structural, verdict, nil
}

func (r *run) customSignal(declared plan.Signal, durableID string, model *chatModel, step *Step) (Verdict, error) {
	construct := r.options.Signals[declared.Class]
	if construct == nil {
		return Verdict{}, notRun("signal", declared.Class)
	}
	if lacks := r.request.lacks(true); lacks != "" {
		return Verdict{}, &Unknown{Cause: "the recording lacks part of what the signal may read", Remedy: lacks}
	}
	tiers := r.router.Escalation.Tiers
	quality := &QualityContext{
		RequestID: r.request.ID, Router: r.router.Name, Model: model.name, Tier: slices.Index(tiers, model.name), Tiers: tiers,
		Messages:   model.asSeenFromJava().prepare(&r.request, &r.options.Profile),
		PromptArgs: r.request.PromptArgs, Answer: Message{Role: Assistant, Blocks: step.Reply},
	}
	for _, tool := range model.tools {
		quality.Tools = append(quality.Tools, tool.ToolSpec)
	}
	signal, err := construct(argumentMap(declared.Args))
	if err != nil {
		return Verdict{}, fmt.Errorf("Escalation signal %s could not be created: %w", declared.Class, err) //nolint:staticcheck // Flink's wording
	}
	verdict, err := signal.Evaluate(r.ctx, quality)
	r.result.Steps = append(r.result.Steps, Step{DurableID: durableID, Model: declared.Class, Purpose: ForCustomSignal, Round: r.round, Attempt: 1, Err: err})
	if err != nil {
		return Verdict{}, fmt.Errorf("Escalation signal %s failed: %w", declared.Class, err) //nolint:staticcheck // Flink's wording
	}
	return verdict, nil
}

func (r *run) decisionSignal(declared plan.Signal, durableID string, model *chatModel, answer []Block) (Verdict, error) {
	if !hasSubstance(answer) {
		return Verdict{}, nil
	}
	rating, stored := r.storedRating(durableID, declared.DecisionModel)
	if !stored {
		var err error
		rating, err = r.ask(Call{
			DurableID: durableID, Model: declared.DecisionModel, Purpose: ForSignal, Incomplete: r.request.lacks(true),
			Question: &Question{Name: "quality", Instructions: cmp.Or(declared.Instructions, builtInQualityInstructions), Input: r.qualityInput(model, answer)},
		})
		if err != nil {
			return Verdict{}, err
		}
	}
	if rating.Type != Predicate || rating.Probability >= declared.MinProbability {
		return Verdict{}, nil
	}
	return Verdict{Reject: true, Score: &rating.Probability, Reason: fmt.Sprintf(
		"decision model '%s' rated the answer %s, below min_probability %s",
		declared.DecisionModel, threeDecimals(rating.Probability), javaDouble(declared.MinProbability),
	)}, nil
}

// storedRating replays the next stored answer under a durable id. Signals share
// an id, and Flink tells their records apart by position.
func (r *run) storedRating(durableID, model string) (*Answer, bool) {
	if r.stored == nil {
		return nil, false
	}
	position := 0
	for i := range r.result.Steps {
		if r.result.Steps[i].DurableID == durableID && r.result.Steps[i].Answer != nil {
			position++
		}
	}
	if position >= len(r.stored.Signals[durableID]) {
		return nil, false
	}
	answer := r.stored.Signals[durableID][position]
	r.result.Steps = append(r.result.Steps, Step{DurableID: durableID, Model: model, Purpose: ForSignal, Round: r.round, Attempt: 1, Answer: &answer})
	return &answer, true
}

func (r *run) qualityInput(model *chatModel, answer []Block) string {
	view := r.viewAs(model.asSeenFromJava())
	var input strings.Builder
	input.WriteString("REQUEST:\n" + Message{Blocks: view.transcript("")}.Text())
	hasText := slices.ContainsFunc(view.all(), func(t turn) bool { return t.message.Role == User && !isBlank(t.message.Text()) })
	if !hasText && len(r.request.PromptArgs) > 0 {
		if !strings.HasSuffix(input.String(), "\n") {
			input.WriteByte('\n')
		}
		input.WriteString(argumentList(&r.request))
	}
	input.WriteString("\n\nANSWER:\n")
	if text := (Message{Blocks: answer}).Text(); !isBlank(text) {
		input.WriteString(text)
	}
	for _, block := range answer {
		if isMedia(block) {
			fmt.Fprintf(&input, "\n[%s attached]", block.Type)
		}
	}
	for _, call := range toolCalls(answer) {
		fmt.Fprintf(&input, "\nTool call %s(%s)", call.Name, toolInput(call))
	}
	return input.String()
}

// threeDecimals rounds as Java's %.3f does: halves up, from the shortest decimal form.
func threeDecimals(value float64) string {
	exact, ok := new(big.Rat).SetString(strconv.FormatFloat(value, 'f', -1, 64))
	if !ok {
		return javaDouble(value)
	}
	return exact.FloatString(3)
}
