package chaos

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/baton/baton/e2e/harness"
)

// wipeDisk brings the server back at once, empty, so that it takes part in the elections that its death has caused.
func wipeDisk(c *cluster, f fault) func() {
	s := c.leader(f.stream())
	s.Kill()
	c.startEmpty(s)
	return func() { c.awaitCopies(s) }
}

func (c *cluster) startEmpty(s *natsServer) {
	if err := os.RemoveAll(s.disk); err != nil {
		c.t.Fatal(err)
	}
	s.start()
}

// damageBlock flips a bit of a message in one server's copy. A server that was killed finds that when it starts, and
// one that was stopped only when the message is read. It is then made to lead the stream, and the service to read it all.
func damageBlock(c *cluster, f fault) func() {
	name := f.stream()
	s := c.others(c.leader(name))[f.partition]
	first, message := c.extent(name).FirstSeq, c.middleOf(name)
	c.awaitCopies(s)
	folder := filepath.Join(s.disk, "jetstream", "$G", "streams", name, "msgs")
	damaged := bytes.Clone(message.Data)
	damaged[len(damaged)/2] ^= 1
	isMetAfter := func(end func()) bool {
		if end(); !c.overwrite(folder, message.Data, damaged) {
			c.t.Fatalf("no block in %s has message %d", folder, message.Sequence)
		}
		s.start()
		c.awaitCopies(s)
		streams, _ := s.streams() // Failing that, the other signs decide.
		c.elect(s, name)
		_, err := c.stream(name).GetMsg(c.t.Context(), message.Sequence)
		// A server that finds the damage at its start cuts the block short there, and says only how much is left.
		cutShort := fmt.Sprintf("Restored %s messages for stream '$G > %s'", withCommas(message.Sequence-first), name)
		return errors.Is(err, jetstream.ErrMsgNotFound) || streams[name].State.NumDeleted > 0 || strings.Contains(s.Output(), cutShort)
	}
	// After a stop, NATS writes a recent message again from its Raft log, and never sees the damage.
	if met := f.turn%2 == 0 && isMetAfter(s.Stop) || isMetAfter(s.Kill); !met {
		c.t.Fatalf("%s has not met its damaged message %d of %s", s.name, message.Sequence, name)
	}
	kill(c.replicas[f.service])()
	// Damage that stayed would spread to the next server that loses its disk, which would make two faults.
	return func() {
		streams, err := s.streams()
		switch {
		case err != nil || streams[name].State.NumDeleted > 0:
			s.Stop()
			c.startEmpty(s)
		case c.overwrite(folder, damaged, message.Data):
			s.Stop() // It has the damaged block in its cache.
			s.start()
		}
		c.awaitCopies(s)
	}
}

// withCommas writes a number as NATS logs it.
func withCommas(n uint64) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", withCommas(n/1000), n%1000)
}

// middleOf returns a message from the middle of a stream.
func (c *cluster) middleOf(name string) (m *jetstream.RawStreamMsg) {
	harness.Eventually(c.t, func() (err error) {
		stream := c.stream(name)
		state := stream.CachedInfo().State
		m, err = stream.GetMsg(c.t.Context(), (state.FirstSeq+state.LastSeq)/2)
		return err
	})
	return m
}

// overwrite changes bytes where they stand in a stream's blocks, and reports whether it found them.
func (c *cluster) overwrite(folder string, old, with []byte) bool {
	blocks, _ := filepath.Glob(filepath.Join(folder, "*.blk")) // The pattern is sound.
	for _, path := range blocks {
		block, _ := os.ReadFile(path) // It may have been trimmed meanwhile.
		at := bytes.Index(block, old)
		if at < 0 {
			continue
		}
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err == nil {
			_, err = file.WriteAt(with, int64(at))
			err = errors.Join(err, file.Close())
		}
		if err != nil {
			c.t.Fatal(err)
		}
		return true
	}
	return false
}

// elect has a server lead a stream.
func (c *cluster) elect(s *natsServer, name string) {
	harness.Eventually(c.t, func() error {
		if c.leader(name) == s {
			return nil
		}
		answer, err := c.conn.Request("$JS.API.STREAM.LEADER.STEPDOWN."+name, fmt.Appendf(nil, `{"placement":{"preferred":%q}}`, s.name), time.Second)
		if err != nil {
			return err
		}
		return fmt.Errorf("%s does not lead %s: %s", s.name, name, answer.Data)
	})
}
