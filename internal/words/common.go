package words

import (
	"strings"
	"sync"
)

const commonEnglish = `about after again all also am an and any are aren as at be because been before being but by
can cannot could couldn did didn do does doesn doing don for from get got had has have haven he her here him his how
if in into is isn it its just let ll me more most much my no not now of off on once only or other our out over
please re she should so some such than that the their them then there these they this those to too up us ve very
was wasn we were what when where which while who whom why will with won would you your
each every many one`

// commonElsewhere has Spanish, French, German, Portuguese, Italian, Russian and Chinese,
// less what is also a word of English, such as "die" and "pour".
const commonElsewhere = `el la las de del en un una unos es que qué por para con al se su sus mi lo como cómo más
le les des du une et est je il elle vous nous mon ma mes ce cette qui dans sur avec pas au aux ne
der das den dem ein eine einen und ist ich sie wir mein meine nicht zu von für auf wie im ob oder
um uma em da na não com meu minha eu você di che non sono della gli
на не что как это по из за для от до или но то же бы вы ты мы он она они его её их мой ваш при если так все
一个 这个 那个 什么 怎么 如何 我们 你们 他们 可以 如果 以下 请问 是否 没有 我的 你的 以及 或者`

var common = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(commonEnglish + " " + commonElsewhere) {
		set[word] = true
	}
	return set
})

// IsCommon reports whether a word from Each is one that says nothing of a topic.
func IsCommon(word string) bool { return common()[word] }
