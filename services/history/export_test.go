package history

import "testing"

// SetFew lets a small database have terms that count as common.
func SetFew(t testing.TB, n int64) {
	before := few
	few = n
	t.Cleanup(func() { few = before })
}

// SetMostLabels lets rows with few values count as having too many.
func SetMostLabels(t testing.TB, n int) {
	before := mostLabels
	mostLabels = n
	t.Cleanup(func() { mostLabels = before })
}
