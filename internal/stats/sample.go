package stats

import (
	"cmp"
	"hash/crc32"
	"maps"
	"math"
	"slices"
)

// maxClusters bounds memory. Conversations whose hashes collide share a cluster,
// which leaves the clusters independent and so the interval right.
const maxClusters = 1 << 14

// sample holds the sums of values, by conversation.
type sample struct {
	clusters map[uint32]cluster
	count    int
	// total adds up the weights, by which sum and squares are weighted too.
	total, sum, squares float64
}

type cluster struct {
	// size adds up the weights, and alone their squares.
	size, alone, sum float64
}

func (s *sample) add(conversation string, value, weight float64) {
	key := uint32(s.count) % maxClusters
	if conversation != "" {
		// A CRC is linear, so it is multiplied to spread names that differ in a digit.
		key = crc32.ChecksumIEEE([]byte(conversation)) * 0x9e3779b1 / (1 << 32 / maxClusters)
	}
	if s.clusters == nil {
		s.clusters = map[uint32]cluster{}
	}
	sums := s.clusters[key]
	s.clusters[key] = cluster{
		size:  sums.size + weight,
		alone: sums.alone + weight*weight,
		sum:   sums.sum + weight*value,
	}
	s.count++
	s.total += weight
	s.sum += weight * value
	s.squares += weight * value * value
}

func (s *sample) mean() float64 { return s.sum / cmp.Or(s.total, 1) }

// interval is Student's, on a jackknife variance over clusters, with two
// corrections for rare outcomes. It leans towards the long tail, by the first
// Cornish-Fisher term. And it reaches as far towards each end of the scale as
// an outcome could pull it that is too rare to have been seen (the rule of three).
func (s *sample) interval(scale span) Interval {
	mean := s.mean()
	if len(s.clusters) < 2 {
		return Interval{Mean: mean, Low: scale.low, High: scale.high}
	}
	clusters := make([]cluster, 0, len(s.clusters))
	for _, key := range slices.Sorted(maps.Keys(s.clusters)) {
		clusters = append(clusters, s.clusters[key])
	}
	variance, skew := s.jackknife(clusters)
	correlation := s.correlation(clusters, variance)
	draws, freedom := s.effectiveSize(clusters, correlation)

	const cornishFisher = (2*1.96*1.96 + 1) / 6
	lean := cornishFisher * skew
	half := math.Hypot(student(freedom)*math.Sqrt(variance), lean)
	unseen := 1 - math.Pow(0.05, 1/draws)
	return Interval{
		Mean: mean,
		Low:  min(mean+lean-half, mean-unseen*(mean-scale.low)),
		High: max(mean+lean+half, mean+unseen*(scale.high-mean)),
	}
}

// jackknife returns the variance of the mean, and its third moment over its second.
func (s *sample) jackknife(clusters []cluster) (variance, skew float64) {
	total, mean := s.total, s.mean()
	var second, third float64
	for _, c := range clusters {
		residual := c.sum - c.size*mean
		leftOut := residual / (total - c.size)
		variance += leftOut * leftOut
		share := residual / total
		second += share * share
		third += share * share * share
	}
	if second > 0 {
		skew = third / second
	}
	return variance * (1 - 1/float64(len(clusters))), skew
}

// correlation estimates how alike the requests of a conversation are, from 0 to 1.
func (s *sample) correlation(clusters []cluster, variance float64) float64 {
	total, mean := s.total, s.mean()
	var pairs, alone float64
	for _, c := range clusters {
		pairs += c.size*c.size - c.alone
		alone += c.alone
	}
	spread := s.squares/total - mean*mean
	// Equal values say nothing of it, so the worst is assumed.
	if pairs <= 0 || spread <= 1e-12*mean*mean {
		return 1
	}
	excess := variance*total*total/spread - alone
	// Nor can a handful of conversations show that it is low.
	const handful = 6
	least := math.Pow(handful/float64(len(clusters)), 2)
	return min(max(excess/pairs, least), 1)
}

// effectiveSize returns how many independent requests the sample is worth, and
// Satterthwaite's degrees of freedom, which fall when a few clusters dominate.
func (s *sample) effectiveSize(clusters []cluster, correlation float64) (draws, freedom float64) {
	var sum, squares float64
	for _, c := range clusters {
		variance := c.alone + (c.size*c.size-c.alone)*correlation
		sum += variance
		squares += variance * variance
	}
	return s.total * s.total / sum, max(sum*sum/squares-1, 1)
}

// student returns the 97.5% quantile of Student's t, for freedom of at least 1.
func student(freedom float64) float64 {
	exact := []float64{12.706, 4.303, 3.182, 2.776, 2.571, 2.447}
	whole, fraction := math.Modf(freedom)
	if row := int(whole); row < len(exact) {
		return exact[row-1] * math.Pow(exact[row]/exact[row-1], fraction)
	}
	return 1.95996 + (2.3723+(2.8225+2.5558/freedom)/freedom)/freedom
}
