package partition

import (
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/baton/baton/internal/runtime/store"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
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
	if q.Overtake != 0 {
		l.urgent = append(l.urgent, q)
		return
	}
	l.queries = append(l.queries, heldQuery{q, l.world.now().Add(queryPatience)})
}

// overtake handles the urgent calls that have waited too long in the input.
func (l *loop) overtake() error {
	urgent := l.urgent
	l.urgent = nil
	for _, q := range urgent {
		var call recordv1.StreamItem
		if l.stopping || proto.Unmarshal(q.Data, &call) != nil {
			continue // It keeps its place in the input.
		}
		// Commit even a refusal, or after a crash the call would run again in its turn, and might then succeed.
		l.journal.urgent = true
		if err := l.core.Overtake(q.Overtake, &call); err != nil {
			return err
		}
	}
	return nil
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
		data, err := l.core.Query(l.clock(), q.Data)
		l.answers = append(l.answers, answer{q.ReplyTo, data, err})
		return true
	})
}
