package history

import (
	"slices"
	"testing"
)

func TestLabelsFollowARowsValues(t *testing.T) {
	db, err := openDatabase("", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	ctx := t.Context()
	after := func(change func(transaction) error, want ...string) {
		t.Helper()
		if err := db.transact(ctx, change); err != nil {
			t.Fatal(err)
		}
		var labels string
		var got []string
		c := instances.labelsFor("part")
		err := db.each(ctx, "SELECT COALESCE("+c.sql+", '') FROM baton_instance_rows r", c.args, []any{&labels}, func() {
			got = slices.Sorted(valuesIn(labels, "part"))
		})
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("the row has %q, want %q: %v", got, want, err)
		}
	}
	give := func(text string, sequence uint64) func(transaction) error {
		d := newDigest()
		d.instances.values[value{"i", "part", text}] = sequence
		return func(tx transaction) error { return tx.write(ctx, d, false) }
	}
	expire := func(first uint64) func(transaction) error {
		return func(tx transaction) error { return tx.expire(ctx, positions{inHistory: first}) }
	}
	begin := newDigest()
	begin.instances.row("i").began = 1
	const odd = "10% of ä&part=%26+*"
	SetMostLabels(t, 2)

	after(func(tx transaction) error { return tx.create(ctx, "store", 0) })
	after(give(odd, 5))
	after(func(tx transaction) error { return tx.write(ctx, begin, false) }, odd)
	after(give("a", 6), odd, "a")
	after(give("b", 7), odd, "a", "b")
	after(expire(6), "a", "b")
	after(expire(8), "")
}
