// Package transcript turns recorded traffic into requests for package simulate.
package transcript

import (
	"io"
	"time"

	"routerctl/simulate"
)

// Options says how to read. The zero value reads every turn of every record,
// and recognises each file's format by its content.
type Options struct {
	// Format forces one of Formats on every file.
	Format string
	// LastTurn keeps only the last user turn of each conversation.
	LastTurn bool
	// TextField names the prompt column, or the field of an unfamiliar record
	// that holds the text or the messages.
	TextField string
	// RecordsField names the list of records inside a JSON document.
	RecordsField string
	// RoleField and ConversationField are for files in which a record is one
	// message: they name who speaks, and what groups the messages. The usual
	// names are recognised without them. RoleField may be FIELD=VALUE, which
	// takes that speaker for the user, and any unknown one for the assistant. "none"
	// says that there are no speakers, and "alternating" that in a list of texts
	// the two take turns.
	RoleField, ConversationField string
	// OtherFields asks for Record.OtherFields.
	OtherFields bool
	// Fields names further columns or fields, such as labels and scores, to
	// copy into Record.Fields. A dot reaches into a nested object.
	Fields []string
	// FieldsOnly reads Fields, of which every record has the first, from a table
	// or JSON that need hold no prompt. Each readable Record is then Skipped.
	FieldsOnly bool
	// UserTextOnly promises that the caller looks only at each request's last
	// user message, so other messages and recorded replies may be left
	// undecoded. Which records are readable does not depend on it.
	UserTextOnly bool
	// Routers asks for Record.NoRouter, and names the routers that the caller knows of.
	// Flink logs that show none are then read once more, and such a pipe is held back.
	Routers []string
	// Since and Until, where set, keep the requests from Since up to, but not at, Until.
	// A record with none of those is Skipped, and one with no time at all is unreadable.
	Since, Until time.Time
	// Shard and Shards select one part of the input, counting from 1: whole
	// files if there are enough, and otherwise every Shards-th record.
	Shard, Shards int
	// Stdin is read for the path "-". If it is nil, os.Stdin is.
	Stdin io.Reader
}

// Record is one conversation, or one logged call with its tool rounds. Exactly one of Requests,
// Skipped and Err is set.
type Record struct {
	File string
	Line int
	// Format is what the record was read as: one of Formats, or "json" for
	// other JSON, or "parquet". It may be empty where Err is set.
	Format string
	// Input is the file's place among all input files, and Ordinal the
	// record's place in the file. Both count from 1, are the same in every
	// shard, and rise from one record to the next. The logged calls of one
	// conversation trade places to come in order of time, but keep File and Line.
	Input, Ordinal int
	// OpensConversation is true for the first record of each conversation.
	OpensConversation bool
	Requests          []simulate.Request
	// Fields holds the values of Options.Fields as text; "" where one is absent.
	Fields []string
	// Tokens holds the counts of each model's answer, in a record that has them beside its scores.
	Tokens map[string]simulate.Usage
	// TokensEstimated says that some of those are no provider's counts.
	TokensEstimated bool
	// Weight is how many requests a graded one stands for, and 0 in any other record.
	Weight float64
	// MovedShare is set where only requests that move between two plans were graded. It is their share of all.
	MovedShare float64
	// Merged counts the further copies of this record's calls that the input
	// holds: logged twice, or repeated by a wrapper. They make no records.
	Merged int
	// NoRouter marks a request in a Flink log whose job has no router: no log of the
	// input shows a routing decision, or a request to one of Options.Routers.
	NoRouter bool
	// Caveat is empty, or a sentence that says how figures that include this
	// record may be wrong, in words that all such records share.
	Caveat string
	// OtherFields holds the record's short texts, numbers and booleans, each
	// under a name that Options.Fields accepts, if Options.OtherFields is set.
	OtherFields []Field
	// Skipped says why a readable record holds nothing to route, in words that
	// all such records share.
	Skipped string
	// Err says why the record is unreadable, without the file and line.
	Err error

	// origin identifies a logged call until it has been joined.
	origin *origin
}

// Field is a column or field of a record, with its value as text.
type Field struct {
	Name, Value string
}
