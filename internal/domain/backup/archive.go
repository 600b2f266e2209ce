// Package backup copies a running store into one file, and makes a new store out of such a file.
// docs/storage.md says why the copy is consistent although nothing but trimming pauses for it.
package backup

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/baton/baton/internal/runtime/machine"
	recordv1 "github.com/baton/baton/proto/baton/record/v1"
)

type record = recordv1.BackupRecord

// largestRecord is far above what the limits let one step commit. It keeps a damaged length from taking all memory.
const largestRecord = 1 << 30

// Summary describes a backup.
type Summary struct {
	// Taken is when it began. All that was acknowledged before then is in it.
	Taken      time.Time `json:"taken"`
	Partitions int       `json:"partitions"`
	Files      int       `json:"files"`
}

// Check reads a backup to its end, and fails unless it is whole.
func Check(source io.Reader) (Summary, error) {
	r, err := newReader(source)
	if err != nil {
		return Summary{}, err
	}
	defer r.close()
	for err == nil {
		_, err = r.next()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return r.summary, err
}

// reader gives the records between a backup's header and its end.
type reader struct {
	header  *recordv1.BackupRecord_Header
	summary Summary
	decoder *zstd.Decoder
	records *bufio.Reader
}

func newReader(source io.Reader) (*reader, error) {
	decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	r := &reader{decoder: decoder, records: bufio.NewReader(decoder)}
	first, err := r.next()
	if r.header = first.GetHeader(); errors.Is(err, zstd.ErrMagicMismatch) || err == nil && r.header.GetStore().GetPartitions() == 0 {
		err = errors.New("this is not a file that `baton backup` wrote")
	} else if err == nil {
		err = machine.CheckFormat("this backup", max(r.header.GetFormat(), r.header.GetStore().GetFormat()))
	}
	if err != nil {
		r.close()
		return nil, err
	}
	r.summary = Summary{Taken: time.Unix(0, r.header.Taken).UTC(), Partitions: int(r.header.Store.Partitions)}
	return r, nil
}

// next returns io.EOF only after the end of a backup that is whole.
func (r *reader) next() (*record, error) {
	next := new(record)
	err := protodelim.UnmarshalOptions{MaxSize: largestRecord}.UnmarshalFrom(r.records, next)
	if err == nil && next.GetEnd() != nil {
		if failure := next.GetEnd().Failure; failure != "" {
			return nil, fmt.Errorf("the backup failed while it was being taken: %s", failure)
		}
		// Reading past the end is what checks the checksum.
		if _, err = r.records.ReadByte(); errors.Is(err, io.EOF) {
			return nil, io.EOF
		} else if err == nil {
			err = errors.New("more follows its end")
		}
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if err != nil {
		return nil, fmt.Errorf("the backup is cut short or damaged: %w", err)
	}
	if next.GetFile() != nil {
		r.summary.Files++
	}
	return next, nil
}

func (r *reader) close() { r.decoder.Close() }
