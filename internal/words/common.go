package words

import (
	"strings"
	"sync"
)

const commonEnglish = `about after again all also am an and any are aren as at be because been before being but by
can cannot could couldn did didn do does doesn doing don for from get got had has have haven he her here him his how
if in into is isn it its just let ll me more most much my no not now of off on once only or other our out over
please re she should so some such than that the their them then there these they this those to too up us ve very
was wasn we were what when where which while who whom why will with won would you your`

var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(commonEnglish) {
		set[word] = true
	}
	return set
})

// IsCommon reports whether a word from Each is English that says nothing of a topic.
func IsCommon(word string) bool { return common()[word] }
