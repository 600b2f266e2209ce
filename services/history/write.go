package history

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"strings"
)

// subject is instances or activities, and begins the names of their tables.
type subject string

const (
	instances  subject = "baton_instance"
	activities subject = "baton_activity"
)

func (s subject) rows() string   { return string(s) + "_rows" }
func (s subject) values() string { return string(s) + "_values" }

// longestText keeps two texts within what PostgreSQL can index, and is more than a ref can have.
const longestText = 1200

// storable returns text as both databases can keep it. Searches pass their terms through it too.
func storable(text string) string {
	text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	if len(text) <= longestText {
		return text
	}
	hash := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s…%x", strings.ToValidUTF8(text[:longestText-64], ""), hash[:8])
}

func localName(typ string) string { return typ[strings.LastIndex(typ, ".")+1:] }

func text(s string) any {
	if s == "" {
		return nil
	}
	return storable(s)
}

func number[N uint32 | int64 | uint64](n N) any {
	if n == 0 {
		return nil
	}
	return int64(n)
}

// write stores a digest. With onlyGaps it changes nothing that is known already.
func (tx transaction) write(ctx context.Context, d *digest, onlyGaps bool) error {
	if err := tx.writeChanges(ctx, instances, d.instances, onlyGaps); err != nil {
		return err
	}
	if err := tx.writeChanges(ctx, activities, d.activities, onlyGaps); err != nil {
		return err
	}
	var values []any
	for _, o := range d.occurrences {
		values = append(values, o.kind, o.happened, text(o.cause), text(o.instance), text(o.activity), text(o.service), text(o.typ),
			text(localName(o.typ)), text(o.person), int64(o.sequence))
	}
	if err := tx.insert(ctx, "INSERT INTO baton_occurrence_rows", "", 10, values); err != nil {
		return err
	}
	return tx.insert(ctx, "INSERT INTO baton_mentions", "", 3, d.mentions.rows())
}

var rowColumns = strings.Fields("id service type local_type ref instance version state performer began claimed due ended first_sequence first_activity sequence territory mates")

func (tx transaction) writeChanges(ctx context.Context, s subject, c changes, onlyGaps bool) error {
	var updates []string
	for _, column := range rowColumns[1:] {
		first, second := "excluded", "r"
		if onlyGaps || column == "claimed" || column == "first_activity" {
			first, second = second, first
		}
		updates = append(updates, fmt.Sprintf("%[1]s = COALESCE(%[2]s.%[1]s, %[3]s.%[1]s)", column, first, second))
	}
	values := make([]any, 0, len(c.rows)*len(rowColumns))
	for _, r := range c.rows {
		var territory any
		if r.territory != nil {
			territory = storable(*r.territory)
		}
		values = append(values, r.id, text(r.service), text(r.typ), text(localName(r.typ)), text(r.ref), text(r.instance), number(r.version),
			text(r.state), text(r.performer), number(r.began), number(r.claimed), number(r.due), number(r.ended),
			number(r.firstSequence), number(r.firstActivity), number(r.sequence), territory, sql.NullString{String: r.mates, Valid: r.mates != ""})
	}
	err := tx.insert(ctx, "INSERT INTO "+s.rows()+" AS r ("+strings.Join(rowColumns, ", ")+")",
		"ON CONFLICT (id) DO UPDATE SET "+strings.Join(updates, ", "), len(rowColumns), values)
	if err != nil {
		return err
	}

	values = values[:0]
	for v, sequence := range c.values {
		var began int64
		if r := c.byID[v.id]; r != nil {
			began = r.began
		}
		values = append(values, v.id, v.field, v.text, number(began), number(sequence))
	}
	err = tx.insert(ctx, "INSERT INTO "+s.values()+" AS v",
		"ON CONFLICT (id, field, value) DO UPDATE SET sequence = excluded.sequence WHERE v.sequence IS NOT NULL", 5, values)
	if err != nil || len(c.rows)+len(c.values) == 0 {
		return err
	}
	if err := tx.labelChanged(ctx, s, c); err != nil {
		return err
	}
	return tx.exec(ctx, "UPDATE "+s.values()+" AS v SET began = (SELECT r.began FROM "+s.rows()+" r WHERE r.id = v.id) WHERE v.began IS NULL")
}

// expire deletes what rests only on messages that the streams no longer have, as a rebuild would leave it out.
func (tx transaction) expire(ctx context.Context, first positions) error {
	const expired = "(ended IS NOT NULL OR began IS NULL) AND COALESCE(sequence, first_activity, 0) < ?"
	statements := []string{"DELETE FROM baton_occurrence_rows WHERE sequence < ?"}
	for _, s := range []subject{instances, activities} {
		losing := where("r.id IN (SELECT id FROM "+s.values()+" WHERE sequence < ?)", int64(first[inHistory]))
		if err := tx.relabel(ctx, s, losing, first[inHistory]); err != nil {
			return err
		}
		statements = append(statements,
			"DELETE FROM "+s.values()+" WHERE sequence < ?",
			"DELETE FROM "+s.values()+" WHERE id IN (SELECT id FROM "+s.rows()+" WHERE "+expired+")",
			"DELETE FROM "+s.rows()+" WHERE "+expired)
	}
	for _, statement := range statements {
		if err := tx.exec(ctx, statement, int64(first[inHistory])); err != nil {
			return err
		}
	}
	for in, sequence := range first {
		err := tx.exec(ctx, "DELETE FROM baton_mentions WHERE bucket >= ? AND bucket < ? AND sequence < ?", in*buckets, (in+1)*buckets, int64(sequence))
		if err != nil {
			return err
		}
	}
	return nil
}
