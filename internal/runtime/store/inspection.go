package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/internal/base/pause"
)

// inspection is one look at the whole store. Services may be writing meanwhile, so what says that a message should be
// there is always read before the stream that should have it.
type inspection struct {
	*Store
	known    map[string]mark
	infos    map[string]*jetstream.StreamInfo
	files    map[string]uint64 // how many each object store has
	findings []Finding
}

// deposedWithin is how long a leader that has been cut off from its cluster may go on answering, with what it had then.
const deposedWithin = 15 * time.Second

// inspect believes what it finds in a replicated store only if it is still so once any such leader has stepped down.
func (s *Store) inspect(ctx context.Context) (*inspection, error) {
	in, err := s.inspectOnce(ctx)
	if err != nil || len(in.findings) == 0 || s.replicas == 1 {
		return in, err
	}
	s.logger.Warn("a stream seems to be damaged; looking again shortly", "stream", in.findings[0].Stream, "problem", in.findings[0].Problem)
	// Only the leader's copy was looked at, and another server's may be whole.
	asked := map[string]bool{}
	for _, f := range in.findings {
		if !asked[f.Stream] {
			asked[f.Stream] = true
			_, _ = s.conn.Request(api+"STREAM.LEADER.STEPDOWN."+f.Stream, nil, time.Second) // If it stays, so does the finding.
		}
	}
	if err := pause.For(ctx, deposedWithin); err != nil {
		return nil, err
	}
	return s.inspectOnce(ctx)
}

func (s *Store) inspectOnce(ctx context.Context) (*inspection, error) {
	if _, err := s.loadMarks(ctx); err != nil {
		return nil, err
	}
	in := &inspection{Store: s, known: s.marks.all(), files: map[string]uint64{}}
	if err := in.describeStreams(ctx); err != nil {
		return nil, err
	}
	for _, check := range checks {
		if err := check(in, ctx); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (in *inspection) report(f Finding) { in.findings = append(in.findings, f) }

func (in *inspection) describeStreams(ctx context.Context) (err error) {
	if in.infos, err = in.streamInfos(ctx); err != nil {
		return err
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(in.known)), maps.Keys(in.infos))
	for _, stream := range append(in.logs(), in.Deliveries().stream, in.History().stream) {
		names = append(names, stream.Name)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !isMarked(name) {
			delete(in.infos, name)
			continue
		}
		if info := in.infos[name]; info != nil && hasLeader(info) && (isBucket(name) || holesIn(info.State) == 0) {
			continue
		}
		// A list leaves out the streams that are electing a leader, and does not say where a stream's holes are.
		if in.infos[name], err = in.streamInfo(ctx, name); errors.Is(err, jetstream.ErrStreamNotFound) && isBucket(name) {
			if err = in.makeBucket(ctx, name); err == nil {
				in.infos[name], err = in.streamInfo(ctx, name)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// makeBucket brings back a bucket that NATS has no description of. It then finds whatever messages are left.
func (in *inspection) makeBucket(ctx context.Context, stream string) (err error) {
	if name, ok := strings.CutPrefix(stream, "OBJ_"); ok {
		_, err = in.Objects(ctx, name)
	} else {
		_, err = in.openBucket(ctx, jetstream.KeyValueConfig{Bucket: strings.TrimPrefix(stream, "KV_")})
	}
	return err
}

// conclude raises the marks to what has been found whole.
func (in *inspection) conclude(ctx context.Context) error {
	for name, info := range in.infos {
		in.marks.update(name, func(m *mark) {
			m.observe(info)
			if files, ok := in.files[name]; ok {
				m.count(files, info.State.LastSeq)
			}
		})
	}
	if err := in.saveMarks(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, ErrConflict) {
		in.logger.Warn("cannot save the streams' marks yet", "error", err) // A full store must still start, to be read.
	}
	return nil
}

func holesIn(state jetstream.StreamState) uint64 {
	return state.LastSeq + 1 - firstOf(state) - state.Msgs
}

// spans are runs of sequences, each from its first to its last, in order.
type spans [][2]uint64

func (s spans) with(first, last uint64) spans {
	switch n := len(s); {
	case first > last:
		return s
	case n > 0 && s[n-1][1]+1 >= first:
		s[n-1][1] = max(s[n-1][1], last)
		return s
	}
	return append(s, [2]uint64{first, last})
}

func (s spans) after(sequence uint64) (rest spans) {
	for _, span := range s {
		rest = rest.with(max(span[0], sequence+1), span[1])
	}
	return rest
}

func (s spans) String() string {
	const most = 4
	var words []string
	for _, span := range s[:min(len(s), most)] {
		if span[0] == span[1] {
			words = append(words, fmt.Sprint(span[0]))
		} else {
			words = append(words, fmt.Sprint(span[0], " to ", span[1]))
		}
	}
	if len(s) > most {
		words = append(words, "more")
	}
	if len(s) == 1 && s[0][0] == s[0][1] {
		return "message " + words[0]
	}
	return "messages " + strings.Join(words, ", ")
}

// missing lists what a stream lacks from a sequence up to its mark, less the losses that have been accepted.
func (in *inspection) missing(ctx context.Context, stream Stream, from uint64) (spans, error) {
	state := in.infos[stream.Name].State
	gone := spans{}.with(from, firstOf(state)-1)
	for _, sequence := range state.Deleted {
		gone = gone.with(sequence, sequence)
	}
	if gone = gone.with(state.LastSeq+1, in.known[stream.Name].Last).after(from - 1); len(gone) == 0 {
		return nil, nil
	}
	accepted, err := in.accepted(ctx, in.streamKey(stream))
	return gone.after(min(accepted, state.LastSeq)), err
}

// reuse says, if it is so, that a stream was cut back and has grown again. Nobody can then tell how much it has lost.
func (in *inspection) reuse(ctx context.Context, stream Stream) (problem string, err error) {
	known := in.known[stream.Name]
	sequence := known.Reused
	if sequence == 0 && known.Seen.Sequence != 0 {
		m, err := in.log.From(ctx, stream.Name, ">", known.Seen.Sequence)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return "", err
		}
		if m.Sequence == known.Seen.Sequence && m.Time.UnixNano() > known.Seen.Time && len(m.Data) > 0 {
			sequence = m.Sequence
		}
	}
	if sequence == 0 {
		return "", nil
	}
	return fmt.Sprintf("was cut back to before message %d, and has been written to since", sequence), nil
}

// pad fills a stream up to its mark, so that no sequence that a reader has passed is used again, and then starts the mark
// anew. The last message is always a filler, since a reader that catches up waits for the last one.
func (in *inspection) pad(ctx context.Context, stream Stream, upTo uint64) error {
	for upTo = max(upTo, in.known[stream.Name].Last); ; {
		ack, err := in.log.publish(ctx, stream.Filler(), nil)
		if err != nil {
			return err
		}
		if ack.Sequence >= upTo {
			return in.saveMarks(ctx, stream.Name)
		}
	}
}

// The losses that have been accepted are kept in a bucket, so that they are not found again.
const lossesName = bucketName + "_LOSSES"

// streamKey has the store's id, since a restore numbers messages anew.
func (in *inspection) streamKey(stream Stream) string { return in.ID() + "." + stream.Name }

// accepted returns the number up to which messages or items may be missing.
func (in *inspection) accepted(ctx context.Context, key string) (uint64, error) {
	m, err := bucketStream(in.log, lossesName).value(ctx, key)
	upTo, _ := strconv.ParseUint(string(m.Data), 10, 64)
	return upTo, err
}

func (in *inspection) accept(ctx context.Context, key string, upTo uint64) error {
	bucket, err := in.openBucket(ctx, jetstream.KeyValueConfig{Bucket: lossesName})
	if err == nil {
		_, err = bucket.PutString(ctx, key, strconv.FormatUint(upTo, 10))
	}
	return err
}

// giveUp accepts all that a stream now lacks.
func (in *inspection) giveUp(ctx context.Context, stream Stream, upTo uint64) error {
	if err := in.accept(ctx, in.streamKey(stream), in.infos[stream.Name].State.LastSeq); err != nil {
		return err
	}
	return in.pad(ctx, stream, upTo)
}

// scan visits the messages that a stream had when it was described, after a sequence. It passes over parts and whatever cannot be joined.
func (in *inspection) scan(ctx context.Context, stream Stream, after uint64, visit func(Message)) error {
	state := in.infos[stream.Name].State
	last := state.LastSeq
	for _, hole := range slices.Backward(state.Deleted) {
		if hole == last {
			last--
		}
	}
	if after = max(after, firstOf(state)-1); after >= last {
		return nil
	}
	follower, err := in.log.Follow(ctx, stream.Name, "", after)
	if err != nil {
		return err
	}
	defer follower.Close()
	for after < last {
		brief, cancel := context.WithTimeout(ctx, time.Second)
		m, err := follower.Next(brief)
		if cancel(); errors.Is(err, context.DeadlineExceeded) {
			// The rest may have been trimmed meanwhile.
			if m, err = in.log.From(ctx, stream.Name, ">", after+1); errors.Is(err, ErrNotFound) {
				return nil
			}
		}
		if err != nil {
			return err
		}
		if m.Sequence <= after {
			continue
		}
		if after = m.Sequence; m.IsPart() {
			continue
		}
		if m, err = stream.Join(ctx, m); err == nil {
			visit(m)
		} else if !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrDamaged) {
			return err
		}
	}
	return nil
}
