package inbox

import (
	"context"

	"github.com/baton/baton/internal/base/paging"
)

// A reader who starts far before the index would wait for all that lies between. If its inbox is busy, the next few
// messages of the stream fill its page much sooner.
const (
	// farBehind is in messages. The index is soon extended by fewer.
	farBehind = 256
	// mostInVain is how many messages in a row may have nothing for the reader, before it waits for the index after all.
	mostInVain = 16
	// mostUnindexedReads keeps a crowd of readers from each reading what the index reads once for all.
	mostUnindexedReads = 4
)

type placedParcel struct {
	at Position
	Parcel
}

// pageAhead returns more than a page of the events after a position, straight from the stream. It returns none if they do not
// come soon, or if some may have expired. The index then decides.
func (in *Inboxes) pageAhead(ctx context.Context, receiver string, end Position) (found []placedParcel, err error) {
	first, start, _ := in.index.missing()
	from := max(end.Sequence, in.directory.InboxAfter(receiver)+1, first)
	if from+farBehind > start || !in.unindexedReads.TryAcquire(1) {
		return nil, nil
	}
	defer in.unindexedReads.Release(1)
	inVain, size := 0, 0
	for stored, err := range in.stream.Read(ctx, from-1) {
		expired := stored.Missed > 0 && (end.Sequence != 0 || len(found) > 0)
		if err != nil || expired || stored.Sequence >= start || inVain == mostInVain {
			return nil, err
		}
		b := decodeBatch(stored)
		inVain++
		for _, i := range b.byReceiver[receiver] {
			if at := (Position{stored.Sequence, i + 1}); end.Before(at) && !b.parcels[i].erased() {
				found, size, inVain = append(found, placedParcel{at, b.parcels[i]}), size+len(stored.Items[i].GetData()), 0
			}
		}
		if len(found) > paging.Largest || size > 2*pageBytes {
			return found, in.settle(ctx, start)
		}
	}
	return nil, nil
}
