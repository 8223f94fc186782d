package runfile

import (
	"encoding/json"
	"math"
	"strconv"
)

// Dollars is an amount that may be unknown, which is null in JSON and never 0.
type Dollars struct {
	Amount float64
	Known  bool
}

// USD returns a known amount.
func USD(amount float64) Dollars { return Dollars{amount, true} }

// Plus returns the sum, which is unknown if either part is.
func (d Dollars) Plus(other Dollars) Dollars {
	if !d.Known || !other.Known {
		return Dollars{}
	}
	return USD(d.Amount + other.Amount)
}

// MarshalJSON writes twelve decimals at most, which hides the noise of adding floats.
func (d Dollars) MarshalJSON() ([]byte, error) {
	if !d.Known {
		return []byte("null"), nil
	}
	return strconv.AppendFloat(nil, d.Rounded().Amount, 'f', -1, 64), nil
}

// UnmarshalJSON reads a number or null.
func (d *Dollars) UnmarshalJSON(data []byte) error {
	d.Known = string(data) != "null"
	return json.Unmarshal(data, &d.Amount)
}

// Rounded is the amount as a run file holds it. Only such amounts are summed,
// so that a merged summary equals the direct one to the last bit.
func (d Dollars) Rounded() Dollars {
	return Dollars{math.Round(d.Amount*1e12) / 1e12, d.Known}
}
