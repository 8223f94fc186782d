package learn

// FormatVersion is the version of a Report's JSON.
const FormatVersion = 1

// The teachers.
const (
	ByLabels = "labels"
	ByScores = "scores"
	ByPlan   = "plan"
)

// Report says what was learnt and how good it is: the document of learn --format json.
// Costs are dollars for the held-out requests, and nil without prices.
type Report struct {
	FormatVersion int    `json:"format_version"`
	Router        string `json:"router"`
	Strategy      string `json:"strategy"`
	Teacher       string `json:"teacher"`
	// TrainedOn counts the requests that the written router was fitted to.
	TrainedOn int     `json:"trained_on"`
	HeldOut   HeldOut `json:"held_out"`
	Terms     int     `json:"terms"`
	// Point says how the router was picked from the Frontier, which runs from cheap to dear.
	Point     string    `json:"point,omitempty"`
	Frontier  []Point   `json:"frontier"`
	Baselines Baselines `json:"baselines"`
	// Comparisons sets the router beside each baseline.
	Comparisons []Comparison `json:"comparisons"`
	// ClearlyBetter is false if some comparison is NotBetter.
	ClearlyBetter bool     `json:"clearly_better"`
	Notes         []string `json:"notes"`
	Files         []string `json:"files"`
}

// HeldOut is how routers did on requests that they were not fitted to.
type HeldOut struct {
	Requests int `json:"requests"`
	// Folds is how many fifths of the requests were held out, each from a fit of its own.
	Folds        int         `json:"folds"`
	Quality      float64     `json:"quality"`
	Interval     [2]float64  `json:"interval"`
	Cost         *float64    `json:"cost"`
	CostInterval *[2]float64 `json:"cost_interval"`
	// Saving is the share saved against the dearest candidate.
	Saving *float64 `json:"saving"`
	// Selected holds each model's share, of which the default's includes Abstained.
	Selected  map[string]float64 `json:"selected"`
	Abstained float64            `json:"abstained"`
}

// Baselines holds the quality of other routers on the held-out requests.
type Baselines struct {
	Always map[string]float64 `json:"always"`
	Random float64            `json:"random"`
	Length float64            `json:"length"`
	// Plan is nil if the current plan's quality is unknown.
	Plan *float64 `json:"plan"`
}

// The kinds of baseline.
const (
	Always      = "always"
	Random      = "random"
	Length      = "length"
	CurrentPlan = "plan"
)

// The verdicts on a router beside a baseline.
const (
	// Better: its quality is clearly higher.
	Better = "better"
	// Cheaper: it is not clearly higher, but it clearly costs less.
	Cheaper = "cheaper"
	// Teacher: the baseline is what it imitates, and so cannot be beaten.
	Teacher   = "teacher"
	NotBetter = "not clearly better"
)

// Comparison is a baseline, and what the router gains over it.
type Comparison struct {
	Baseline string `json:"baseline"`
	// Model is set for Always.
	Model   string   `json:"model,omitempty"`
	Quality float64  `json:"quality"`
	Cost    *float64 `json:"cost"`
	// Gain is the router's quality less the baseline's, and Interval is of that.
	Gain     float64    `json:"gain"`
	Interval [2]float64 `json:"interval"`
	Verdict  string     `json:"verdict"`
}

// Name says what the baseline is, in words.
func (c Comparison) Name() string {
	switch c.Baseline {
	case Always:
		return "always " + c.Model
	case Random:
		return "a random mix"
	case Length:
		return "routing by length"
	}
	return "the current plan"
}
