package transcript

// thread is a conversation that was gathered from records of one message each.
type thread struct {
	// messages are the records, in the order in which they were said.
	messages []string
	// lastOnly is true where each user turn is a record of its own, and
	// continued for each such record but the conversation's first.
	lastOnly, continued bool
}
