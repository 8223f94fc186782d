package score

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// maxScore is the largest score. Beyond it a sum of scores could overflow.
const maxScore = 1e100

// Parse reads a score as people and spreadsheets write it. A missing one is NaN.
func Parse(text string) (float64, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "", "-", "n/a", "na", "none", "null":
		return math.NaN(), nil
	case "true", "yes":
		return 1, nil
	case "false", "no":
		return 0, nil
	}
	digits, percent := strings.CutSuffix(text, "%")
	if whole, fraction, comma := strings.Cut(digits, ","); comma {
		if len(fraction) == 3 && whole != "0" {
			return 0, errors.New("the comma may mark decimals or thousands; write the number with a point, or without separators")
		}
		digits = whole + "." + fraction
	}
	score, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || !(math.Abs(score) <= maxScore) {
		return 0, errors.New("a score is a number, true or false")
	}
	if percent {
		score /= 100
	}
	return score, nil
}
