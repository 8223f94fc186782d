package classifier

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
)

// Version numbers the file's layout together with the way that terms are found.
const Version = 1

// Limits of a model file.
const (
	MaxBytes      = 2_000_000
	MaxCandidates = 255
)

// TermBytes and WeightBytes are what one of each adds to a file.
const (
	TermBytes   = 5
	WeightBytes = 3
)

// signature starts the file's first line, which the version ends.
const signature = "routerctl classifier "

// header follows that line. All numbers are big-endian, as Java reads them.
type header struct {
	Scored        bool
	Candidates    uint8
	UnknownRarity uint8
	MinLead, Step int64
	Terms         uint32
}

// candidateHeader is followed by the name in UTF-8. The terms come last: each has
// three bytes of key, its rarity, the number of its weights, and those.
type candidateHeader struct {
	Bias      int64
	Toll      Toll
	NameBytes uint16
}

// Hash returns the SHA-256 by which a plan names a model file.
func Hash(file []byte) string {
	sum := sha256.Sum256(file)
	return hex.EncodeToString(sum[:])
}

// Encode returns the model's file.
func (m *Model) Encode() []byte {
	file := fmt.Appendf(nil, "%s%d\n", signature, Version)
	// Append fails only on a type whose size is not fixed.
	file, _ = binary.Append(file, binary.BigEndian, header{
		Scored:        m.Scored,
		Candidates:    uint8(len(m.Candidates)),
		UnknownRarity: m.UnknownRarity,
		MinLead:       m.MinLead,
		Step:          m.Step,
		Terms:         uint32(len(m.Terms)),
	})
	for _, c := range m.Candidates {
		file, _ = binary.Append(file, binary.BigEndian, candidateHeader{c.Bias, c.Toll, uint16(len(c.Name))})
		file = append(file, c.Name...)
	}
	for _, term := range m.Terms {
		file = binary.BigEndian.AppendUint32(file, term.Key<<8|uint32(term.Rarity))
		file = append(file, uint8(len(term.Weights)))
		for _, weight := range term.Weights {
			file = append(file, weight.Candidate)
			file = binary.BigEndian.AppendUint16(file, uint16(weight.Value))
		}
	}
	return file
}

var errDamaged = errors.New("it is damaged")

// Decode reads a model file. An error is a clause about the file, such as "it is damaged".
func Decode(file []byte) (*Model, error) {
	line, body, _ := bytes.Cut(file, []byte("\n"))
	number, signed := bytes.CutPrefix(line, []byte(signature))
	version, err := strconv.Atoi(string(number))
	switch {
	case !signed || err != nil:
		return nil, errors.New("it is not a model file of routerctl learn")
	case len(file) > MaxBytes:
		return nil, errors.New("it is larger than 2 MB")
	case version != Version:
		return nil, fmt.Errorf("it has version %d, and this routerctl reads version %d", version, Version)
	}
	rest := bytes.NewBuffer(body)
	var head header
	err = binary.Read(rest, binary.BigEndian, &head)
	if err != nil || head.Candidates < 2 || int64(head.Terms)*TermBytes > int64(rest.Len()) {
		return nil, errDamaged
	}
	m := &Model{Scored: head.Scored, MinLead: head.MinLead, Step: head.Step, UnknownRarity: head.UnknownRarity}
	for range head.Candidates {
		var c candidateHeader
		if err := binary.Read(rest, binary.BigEndian, &c); err != nil || int(c.NameBytes) > rest.Len() {
			return nil, errDamaged
		}
		name := string(rest.Next(int(c.NameBytes)))
		m.Candidates = append(m.Candidates, Candidate{Name: name, Bias: c.Bias, Toll: c.Toll})
	}
	if !m.decodeTerms(rest.Bytes(), int(head.Terms)) {
		return nil, errDamaged
	}
	return m, nil
}

func (m *Model) decodeTerms(data []byte, count int) (whole bool) {
	m.Terms = make([]Term, count)
	weights := make([]Weight, 0, len(data)/WeightBytes)
	for i := range m.Terms {
		if len(data) < TermBytes || len(data) < TermBytes+int(data[4])*WeightBytes {
			return false
		}
		term := Term{Key: binary.BigEndian.Uint32(data) >> 8, Rarity: data[3]}
		if term.Rarity == 0 || i > 0 && term.Key <= m.Terms[i-1].Key {
			return false
		}
		end := TermBytes + int(data[4])*WeightBytes
		first := len(weights)
		for at := TermBytes; at < end; at += WeightBytes {
			inOrder := at == TermBytes || data[at] > data[at-WeightBytes]
			if !inOrder || int(data[at]) >= len(m.Candidates) {
				return false
			}
			weights = append(weights, Weight{data[at], int16(binary.BigEndian.Uint16(data[at+1:]))})
		}
		term.Weights = weights[first:]
		m.Terms[i] = term
		data = data[end:]
	}
	return len(data) == 0
}
