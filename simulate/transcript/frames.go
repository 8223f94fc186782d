package transcript

import (
	"encoding/binary"
	"io"
)

// unframer takes out the length that the OpenTelemetry Collector's file exporter puts before each zstd frame.
type unframer struct {
	from io.Reader
	// left is what remains of the current frame.
	left int64
}

func (u *unframer) Read(p []byte) (int, error) {
	for u.left == 0 {
		var length [4]byte
		if _, err := io.ReadFull(u.from, length[:]); err != nil {
			return 0, err
		}
		u.left = int64(binary.BigEndian.Uint32(length[:]))
	}
	n, err := u.from.Read(p[:min(int64(len(p)), u.left)])
	u.left -= int64(n)
	return n, err
}
