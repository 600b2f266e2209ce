package history

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

// A posting says that the message at a sequence mentions a key with that hash. Hashes can collide, so a reader
// checks the message.
type posting struct{ hash, sequence uint64 }

const (
	postingSize   = 16
	segmentSuffix = ".postings"
	// segmentPostings bounds an index's memory, at 4 MiB.
	segmentPostings = 1 << 18
)

// postings is an index of one stream. The newest postings are in memory. Older ones are in segments: files that are
// sorted by hash, never change, and are named after the last sequence that they cover.
type postings struct {
	dir      string
	capacity int

	mu       sync.RWMutex
	segments []uint64
	newest   []posting
	covered  uint64
}

// openPostings finds the segments of an earlier run. What was only in memory then has to be added again.
func openPostings(dir string, capacity int) (*postings, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	p := &postings{dir: dir, capacity: capacity}
	for _, file := range files {
		if last, err := strconv.ParseUint(strings.TrimSuffix(file.Name(), segmentSuffix), 16, 64); err == nil {
			p.segments, p.covered = append(p.segments, last), last
		}
	}
	return p, nil
}

// last returns the sequence up to which the stream is indexed.
func (p *postings) last() uint64 {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.covered
}

// add indexes the next message, and reorders hashes. After an error the message is not indexed.
func (p *postings) add(sequence uint64, hashes []uint64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.newest) > 0 && len(p.newest)+len(hashes) > p.capacity {
		if err := p.writeSegment(); err != nil {
			return err
		}
	}
	slices.Sort(hashes)
	for _, hash := range slices.Compact(hashes) {
		p.newest = append(p.newest, posting{hash, sequence})
	}
	p.covered = sequence
	return nil
}

func (p *postings) writeSegment() error {
	slices.SortFunc(p.newest, func(a, b posting) int { return cmp.Compare(a.hash, b.hash) })
	data := make([]byte, 0, len(p.newest)*postingSize)
	for _, posting := range p.newest {
		data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(data, posting.hash), posting.sequence)
	}
	// A segment under its real name is whole, even after a power cut.
	file, err := os.Create(filepath.Join(p.dir, "partial"))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), p.path(p.covered)); err != nil {
		return err
	}
	p.segments, p.newest = append(p.segments, p.covered), p.newest[:0]
	return nil
}

// find returns the sequences posted under a hash, in order.
func (p *postings) find(hash uint64) ([]uint64, error) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	var sequences []uint64
	for _, last := range p.segments {
		found, err := searchSegment(p.path(last), hash)
		if err != nil {
			return nil, fmt.Errorf("%w (the index is rebuilt if you delete %s and restart)", err, p.dir)
		}
		sequences = append(sequences, found...)
	}
	for _, posting := range p.newest {
		if posting.hash == hash {
			sequences = append(sequences, posting.sequence)
		}
	}
	slices.Sort(sequences)
	return sequences, nil
}

func searchSegment(path string, hash uint64) (sequences []uint64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	var record [postingSize]byte
	read := func(i int) posting {
		if err == nil {
			_, err = file.ReadAt(record[:], int64(i)*postingSize)
		}
		return posting{binary.BigEndian.Uint64(record[:]), binary.BigEndian.Uint64(record[8:])}
	}
	count := int(info.Size() / postingSize)
	for i := sort.Search(count, func(i int) bool { return read(i).hash >= hash }); i < count && err == nil; i++ {
		posting := read(i)
		if posting.hash != hash {
			break
		}
		sequences = append(sequences, posting.sequence)
	}
	return sequences, err
}

// dropBefore deletes the segments that cover only messages which retention has taken.
func (p *postings) dropBefore(first uint64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.segments) > 0 && p.segments[0] < first {
		if err := os.Remove(p.path(p.segments[0])); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		p.segments = p.segments[1:]
	}
	return nil
}

func (p *postings) path(last uint64) string {
	return filepath.Join(p.dir, fmt.Sprintf("%016x%s", last, segmentSuffix))
}
