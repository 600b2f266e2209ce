package edge

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
)

// gzipStream writes gzip to one of many long-lived streams, and holds no compressor between flushes. The library's
// usual writer would keep about a megabyte for each phone, and its stateless one grows each phone's stack.
type gzipStream struct {
	to      io.Writer
	pending []byte
	begun   bool
	// These two end the stream.
	checksum, length uint32
}

var (
	gzipHeader  = []byte{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff}
	compressors = sync.Pool{New: func() any {
		compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // It fails only on a bad level.
		return compressor
	}}
)

func (s *gzipStream) Write(data []byte) (int, error) {
	s.pending = append(s.pending, data...)
	return len(data), nil
}

func (s *gzipStream) Flush() error {
	_, err := s.compress((*flate.Writer).Flush).WriteTo(s.to)
	return err
}

func (s *gzipStream) Close() error {
	end := s.compress((*flate.Writer).Close).Bytes()
	_, err := s.to.Write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(end, s.checksum), s.length))
	return err
}

// compress returns what is pending as blocks that refer to no earlier ones, so the next may come from any compressor.
func (s *gzipStream) compress(finish func(*flate.Writer) error) *bytes.Buffer {
	var out bytes.Buffer
	if !s.begun {
		out.Write(gzipHeader)
	}
	compressor := compressors.Get().(*flate.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&out)
	// Writing to a buffer cannot fail.
	_, _ = compressor.Write(s.pending)
	_ = finish(compressor)
	s.checksum, s.length = crc32.Update(s.checksum, crc32.IEEETable, s.pending), s.length+uint32(len(s.pending))
	s.pending, s.begun = nil, true
	return &out
}
