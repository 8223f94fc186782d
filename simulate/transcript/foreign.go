package transcript

import (
	"errors"
	"strings"
)

// binaryProbe is how many bytes show whether a file is text.
const binaryProbe = 512

const exportIt = "export it as JSON Lines, CSV or Parquet"

// foreignFormats are files that are mistaken for transcripts, by how they start.
var foreignFormats = []struct{ start, what, remedy string }{
	{"version https://git-lfs.github.com/spec/", "a Git LFS pointer, not the data", "fetch that with git lfs pull"},
	{"/annex/objects/", "a git-annex pointer, not the data", "fetch that with git annex get"},
	{"<!DOCTYPE html", "a web page", "download the raw file that it shows"},
	{"<!doctype html", "a web page", "download the raw file that it shows"},
	{"PK\x03\x04", "a zip archive or a workbook", "unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "an Excel workbook or another Office file", "save the sheet as CSV"},
	{"%PDF-", "a PDF document", "give the data that it was made from"},
	{"PARE\x15", "an encrypted Parquet file", "write it again without encryption"},
	{"Obj\x01", "an Avro file", exportIt},
	{"ORC\n", "an ORC file", exportIt},
	{"ORC\x11", "an ORC file", exportIt},
	{"ARROW1\x00", "an Arrow or Feather file", exportIt},
	{"\xff\xff\xff\xff", "an Arrow stream, as Hugging Face caches data sets", exportIt},
	{"SQLite format 3\x00", "an SQLite database", exportIt},
	{"\x80\x04\x95", "a Python pickle", exportIt},
	{"\x80\x05\x95", "a Python pickle", exportIt},
	{"BZh91AY", "compressed with bzip2", "unpack it with bunzip2"},
	{"\xfd7zXZ\x00", "compressed with xz", "unpack it with unxz"},
	{"\x04\x22\x4d\x18", "compressed with LZ4", "unpack it with unlz4"},
	{"7z\xbc\xaf", "a 7-Zip archive", "unpack it"},
}

// refuseForeign names a file that is no transcript, if its start shows that.
func refuseForeign(text string) error {
	top := text[:min(len(text), binaryProbe)]
	for _, foreign := range foreignFormats {
		if strings.HasPrefix(strings.TrimLeft(top, "\r\n"), foreign.start) {
			return errors.New("this is " + foreign.what + "; " + foreign.remedy)
		}
	}
	const tarMark = 257
	switch {
	case controls(top) <= 2:
		return nil
	case len(top) > tarMark && strings.HasPrefix(top[tarMark:], "ustar"):
		return errors.New("this is a tar archive; unpack it, and give the folder")
	case strings.Contains(top, "\x0cservice.name\x12"):
		return errors.New("this is OTLP as protobuf; set format: json on the collector's file exporter")
	}
	return errors.New("this is not text; a transcript is UTF-8, or UTF-16 with a byte-order mark, " +
		"and may be in gzip or zstd")
}

// controls counts the bytes that text has only by accident.
func controls(text string) int {
	n := 0
	for _, c := range []byte(text) {
		if c < '\a' || c > '\r' && c < 0x1a {
			n++
		}
	}
	return n
}
