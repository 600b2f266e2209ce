package history

import (
	"context"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A row's labels are a copy of its indexed values in one text, such as "size=Large&parts=1&parts=2". They spare a report
// a look-up for each row, which would be most of its cost.

// mostLabels bounds what each new value costs. A row with more values has tooManyLabels, and reports look its values up.
var mostLabels = 32

const (
	tooManyLabels = "*"
	// packLabels is an aggregate over rows of values.
	packLabels = "string_agg(field || '=' || replace(replace(value, '%', '%25'), '&', '%26'), '&')"
)

// labelsFor selects the labels of the row `r` or, if it has too many, those of one field.
func (s subject) labelsFor(field string) clause {
	return where("CASE WHEN r.labels = '"+tooManyLabels+"' THEN (SELECT "+packLabels+" FROM "+s.values()+
		" g WHERE g.id = r.id AND g.field = ?) ELSE r.labels END", field)
}

// valuesIn yields the values that labels have for a field, or else one empty value.
func valuesIn(labels, field string) iter.Seq[string] {
	return func(yield func(string) bool) {
		found := false
		for label := range strings.SplitSeq(labels, "&") {
			if name, escaped, _ := strings.Cut(label, "="); name == field {
				value, _ := url.PathUnescape(escaped) // The database has escaped it.
				if found = true; !yield(value) {
					return
				}
			}
		}
		if !found {
			yield("")
		}
	}
}

// relabel copies the values of the rows that pass a condition, but for those that rest on messages before a sequence.
func (tx transaction) relabel(ctx context.Context, s subject, rows clause, from uint64) error {
	values := "SELECT field, value FROM " + s.values() + " v WHERE v.id = r.id AND v.field <> '' AND (v.sequence IS NULL OR v.sequence >= ?) LIMIT " +
		strconv.Itoa(mostLabels+1)
	labels := "SELECT CASE WHEN count(*) > " + strconv.Itoa(mostLabels) + " THEN '" + tooManyLabels + "' ELSE " + packLabels + " END FROM (" + values + ") kept"
	return tx.exec(ctx, "UPDATE "+s.rows()+" AS r SET labels = ("+labels+") WHERE "+rows.sql, append([]any{int64(from)}, rows.args...)...)
}

// labelChanged labels the rows that have been given values, and those whose values came before them and so do not
// say yet when they began.
func (tx transaction) labelChanged(ctx context.Context, s subject, c changes) error {
	const idsAtOnce = 200
	changed := map[any]bool{}
	for v := range c.values {
		if v.field != performerField {
			changed[v.id] = true
		}
	}
	for ids := range slices.Chunk(slices.Collect(maps.Keys(changed)), idsAtOnce) {
		if err := tx.relabel(ctx, s, where("r.id IN ("+strings.Repeat("?, ", len(ids)-1)+"?)", ids...), 0); err != nil {
			return err
		}
	}
	return tx.relabel(ctx, s, where("r.labels IS NULL AND r.id IN (SELECT id FROM "+s.values()+" WHERE began IS NULL)"), 0)
}
