package history

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPostingsAgreeWithAMapAcrossSegmentsAndRestarts(t *testing.T) {
	const capacity, keys, messages = 64, 40, 400
	random := rand.New(rand.NewPCG(1, 2))
	var stream [messages + 1][]uint64
	want := map[uint64][]uint64{}
	for sequence := uint64(1); sequence <= messages; sequence++ {
		for range random.IntN(5) {
			hash := random.Uint64N(keys)
			stream[sequence] = append(stream[sequence], hash)
			want[hash] = slices.Compact(append(want[hash], sequence))
		}
	}

	dir := t.TempDir()
	var index *postings
	for _, stop := range []uint64{3, 150, 151, messages} {
		var err error
		if index, err = openPostings(dir, capacity); err != nil {
			t.Fatal(err)
		}
		for sequence := index.last() + 1; sequence <= stop; sequence++ {
			if err := index.add(sequence, slices.Clone(stream[sequence])); err != nil {
				t.Fatal(err)
			}
			if len(index.newest) > capacity {
				t.Fatalf("%d postings are in memory, over the bound of %d", len(index.newest), capacity)
			}
		}
	}
	for hash := range uint64(keys + 1) {
		if got, err := index.find(hash); err != nil || !slices.Equal(got, want[hash]) {
			t.Errorf("hash %d: found %v, %v; want %v", hash, got, err, want[hash])
		}
	}

	const first = 300
	before := len(index.segments)
	if err := index.dropBefore(first); err != nil || len(index.segments) >= before {
		t.Fatalf("%d segments of %d are left after retention: %v", len(index.segments), before, err)
	}
	gone := func(sequence uint64) bool { return sequence < first }
	for hash := range uint64(keys) {
		got, err := index.find(hash)
		if err != nil || !slices.Equal(slices.DeleteFunc(got, gone), slices.DeleteFunc(want[hash], gone)) {
			t.Errorf("hash %d lost a retained message: %v", hash, err)
		}
	}
}
