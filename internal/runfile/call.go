package runfile

import "routerctl/simulate"

// Call is one attempt at a call.
type Call struct {
	DurableID string           `json:"durable_id"`
	Model     string           `json:"model"`
	Purpose   simulate.Purpose `json:"purpose"`
	// Round is 0 in a request's first round, and counts its tool rounds from 1.
	Round   int `json:"round,omitzero"`
	Attempt int `json:"attempt"`
	// TimeMS is when a tool round was recorded, in Unix milliseconds.
	TimeMS int64 `json:"time_ms,omitzero"`
	// Via is live, journal or fake, and empty where no model was reached.
	Via       Optional `json:"via"`
	Error     string   `json:"error,omitempty"`
	Discarded bool     `json:"discarded,omitzero"`
	WaitMS    float64  `json:"wait_ms,omitzero"`
	LatencyMS float64  `json:"latency_ms,omitzero"`
	// Reply is the start of a judge's reply, and Probability a decision signal's answer.
	Reply       *string  `json:"reply,omitzero"`
	Probability *float64 `json:"probability,omitzero"`
	Tokens      Tokens   `json:"tokens,omitzero"`
	Cost        Dollars  `json:"cost"`
	// Free marks a reply that a gateway served from its own cache.
	Free bool `json:"free,omitzero"`
	// CacheDiscount is the dollars that the recorded cached tokens save. Cost
	// lacks that discount if CacheLost says why the model's cache was cold.
	CacheDiscount float64   `json:"cache_discount,omitzero"`
	CacheLost     CacheLoss `json:"cache_lost,omitempty"`
	// Logged marks a call that the recording answered.
	Logged bool `json:"-"`
}

// ForExtra is the purpose of a further call that a Flink log shows the answering
// model being paid for, such as the one that formats a structured output.
const ForExtra simulate.Purpose = "extra"

// ForEmbedding is the purpose of a call by which an executor embeds a request.
const ForEmbedding simulate.Purpose = "embedding"

// The ways in which a call is answered.
const (
	ViaLive    = "live"
	ViaJournal = "journal"
	ViaFake    = "fake"
)

// CacheLoss is why a model had no cache of a conversation.
type CacheLoss string

// The causes of a cold cache.
const (
	// CacheSwitched: only another model has served the conversation lately.
	CacheSwitched CacheLoss = "switched"
	// CacheExpired: no model has.
	CacheExpired CacheLoss = "expired"
)

// Tokens are the counts of one call.
type Tokens struct {
	Input          int `json:"input"`
	Output         int `json:"output"`
	CachedInput    int `json:"cached_input,omitzero"`
	CacheWrite     int `json:"cache_write,omitzero"`
	CacheWriteHour int `json:"cache_write_hour,omitzero"`
	Reasoning      int `json:"reasoning,omitzero"`
	// Basis is recorded, estimated or scripted.
	Basis string `json:"basis"`
	// NoAnswer marks an estimate whose Output is that of the placeholder answer.
	NoAnswer bool `json:"no_answer,omitzero"`
}

// The bases of token counts.
const (
	TokensRecorded  = "recorded"
	TokensEstimated = "estimated"
	// TokensScripted are those of a fake.
	TokensScripted = "scripted"
)

// ToCandidate reports whether a call was made for an answer, in any round.
func (c *Call) ToCandidate() bool {
	return c.Purpose == simulate.ForAnswer || c.Purpose == simulate.ForToolRound || c.Purpose == ForExtra
}

// Accepted reports whether a candidate's reply was used. These are the calls
// that a job without a router would make too.
func (c *Call) Accepted() bool { return c.ToCandidate() && c.Error == "" && !c.Discarded }

// ModelCost is what a request's accepted calls would cost from one model.
type ModelCost struct {
	Model string  `json:"model"`
	Cost  Dollars `json:"cost"`
	// CacheDiscounts has the discount of each of those calls, if any has one.
	// CacheLost is the part of them that Cost lacks, as the cache had expired.
	CacheDiscounts []float64 `json:"cache_discounts,omitempty"`
	CacheLost      float64   `json:"cache_lost,omitzero"`
}

// TotalCost adds up calls. It is unknown if one of them is.
func TotalCost(calls []Call) Dollars { return costFrom(calls, 0) }

// ToolRoundCost adds up the calls after the first round.
func ToolRoundCost(calls []Call) Dollars { return costFrom(calls, 1) }

func costFrom(calls []Call, round int) Dollars {
	total := USD(0)
	for i := range calls {
		if calls[i].Round >= round {
			total = total.Plus(calls[i].Cost)
		}
	}
	return total.Rounded()
}
