package partition

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/store"
)

// queryPatience is how long a query waits for the input before it. Its asker asks again meanwhile.
const queryPatience = 20 * time.Second

type heldQuery struct {
	store.Query
	expires time.Time
}

// answer leaves like any effect: once all that the query saw is committed.
type answer struct {
	to   string
	data []byte
	err  error
}

func (l *loop) ask(q store.Query) {
	l.queries = append(l.queries, heldQuery{q, l.world.now().Add(queryPatience)})
}

func (l *loop) answerQueries() {
	if len(l.queries) == 0 {
		return
	}
	now := l.world.now()
	l.queries = slices.DeleteFunc(l.queries, func(q heldQuery) bool {
		if q.After > l.core.Cursor() {
			return now.After(q.expires)
		}
		data, err := l.core.Query(now, q.Data)
		l.answers = append(l.answers, answer{q.ReplyTo, data, err})
		return true
	})
}
