package history

import (
	"context"
	"slices"
	"strings"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// clause is a condition on the row `r`, with its parameters.
type clause struct {
	sql  string
	args []any
}

func where(sql string, args ...any) clause { return clause{sql, args} }

func allOf(clauses ...clause) (all clause) {
	parts := []string{"TRUE"}
	for _, c := range clauses {
		parts, all.args = append(parts, c.sql), append(all.args, c.args...)
	}
	all.sql = strings.Join(parts, " AND ")
	return all
}

// term is one part of a filter, in two forms: as a test of a row that was found otherwise, and as a way to find rows.
// The test wraps its column in an expression, which keeps the database from choosing that column's index.
type term struct {
	test clause
	// lookups find the rows between them, each through an index.
	lookups []clause
	// byValue means that the lookups are of the values `v`, and not of the rows.
	byValue bool
	// unordered means that the index does not give the rows in the order in which they began.
	unordered bool
}

func equals(column string, wanted ...any) term {
	hidden := "r." + column + " || ''"
	if column == "version" {
		hidden = "r.version + 0"
	}
	t := term{test: where(hidden+" IN ("+strings.Repeat("?, ", len(wanted)-1)+"?)", wanted...)}
	for _, one := range wanted {
		t.lookups = append(t.lookups, where("r."+column+" = ?", one))
	}
	return t
}

func hasValue(s subject, field, text string) term {
	return term{
		test:    where("EXISTS (SELECT 1 FROM "+s.values()+" w WHERE w.began = r.began AND w.id = r.id AND w.field = ? AND w.value = ?)", field, storable(text)),
		lookups: []clause{where("v.field = ? AND v.value = ?", field, storable(text))}, byValue: true,
	}
}

func hasPrefix(prefix string) term {
	from := storable(prefix)
	to := from + "\U0010FFFF" // No character sorts after it.
	return term{
		test:      where("(r.ref || '' BETWEEN ? AND ? OR r.id || '' BETWEEN ? AND ?)", from, to, from, to),
		lookups:   []clause{where("(r.ref BETWEEN ? AND ? OR r.id BETWEEN ? AND ?)", from, to, from, to)},
		unordered: true,
	}
}

// termsOf returns all of a filter but its times.
func termsOf(s subject, f *batonv1.Filter) (terms []term) {
	for _, v := range f.GetWhere() {
		terms = append(terms, hasValue(s, v.Field, v.Value))
	}
	if f.GetPrefix() != "" {
		terms = append(terms, hasPrefix(f.Prefix))
	}
	if f.GetPerformer() != "" && s == instances {
		terms = append(terms, hasValue(s, performerField, f.Performer))
	} else if f.GetPerformer() != "" {
		terms = append(terms, performedBy(f.Performer))
	}
	if len(f.GetStates()) > 0 {
		var states []any
		for _, state := range f.States {
			states = append(states, state)
		}
		terms = append(terms, equals("state", states...))
	}
	if len(f.GetTerritories()) > 0 {
		var territories []any
		for _, territory := range slices.Compact(slices.Sorted(slices.Values(f.Territories))) {
			territories = append(territories, storable(territory))
		}
		terms = append(terms, equals("territory", territories...))
	}
	if f.GetVersion() != 0 {
		terms = append(terms, equals("version", int64(f.Version)))
	}
	if typ := f.GetType(); typ != "" {
		terms = append(terms, equals("local_type", storable(localName(typ))))
		if typ != localName(typ) {
			terms = append(terms, term{test: where("r.type = ?", storable(typ))})
		}
	}
	if f.GetService() != "" {
		terms = append(terms, equals("service", storable(f.Service)))
	}
	return terms
}

// few is how many rows a term may find and still count as selective. Counting stops there.
var few int64 = 2000

// plan is a way to find the rows that pass a filter: by the most selective term, testing the others.
//
// A database's own statistics are averages. They cannot tell a customer with ten rows from one with a million, or
// the rare state from the usual one, so each term is counted, which costs at most `few` entries of an index.
type plan struct {
	subject
	// finder has no lookups if the rows are best found by time.
	finder    term
	selective bool
	tests     []clause
}

// sample describes the newest rows that a term finds, up to `few`.
type sample struct {
	found int64
	// reach is when the oldest of them began. The earlier that is, the rarer the term is where a search starts.
	reach int64
}

func (db *database) sample(ctx context.Context, s subject, t term) (all sample, err error) {
	p := plan{subject: s, finder: t}
	table, order := s.rows()+" r", " ORDER BY "+p.began()+" DESC"
	if t.byValue {
		table = s.values() + " v"
	} else if t.unordered {
		order = ""
	}
	for _, lookup := range t.lookups {
		var one sample
		query := "SELECT count(*), COALESCE(min(began), 0) FROM (SELECT began FROM " + table + " WHERE " + lookup.sql + order + " LIMIT ?) newest"
		if err := db.each(ctx, query, append(lookup.args, few), []any{&one.found, &one.reach}, func() {}); err != nil {
			return all, err
		}
		if all.found = min(all.found+one.found, few); one.found == few {
			all.reach = max(all.reach, one.reach)
		}
	}
	return all, nil
}

func (db *database) plan(ctx context.Context, s subject, f *batonv1.Filter) (plan, error) {
	terms, best, least := termsOf(s, f), -1, sample{}
	for i, t := range terms {
		this, err := db.sample(ctx, s, t)
		if err != nil {
			return plan{}, err
		}
		better := best < 0 || this.found < least.found || this.found == least.found && this.reach < least.reach
		if better && t.lookups != nil && (this.found < few || !t.unordered) {
			best, least = i, this
		}
	}
	p := plan{subject: s}
	if best >= 0 {
		p.finder, p.selective = terms[best], least.found < few
		terms = slices.Delete(terms, best, best+1)
	}
	for _, t := range terms {
		p.tests = append(p.tests, t.test)
	}
	return p, nil
}

// byTime returns a plan that finds nothing itself, for a query that finds its rows by a time.
func (p plan) byTime() plan {
	if p.finder.lookups != nil {
		p.tests = append(slices.Clone(p.tests), p.finder.test)
	}
	return plan{subject: p.subject, tests: p.tests}
}

// from names the tables. SQLite joins them in the order of a CROSS JOIN.
func (p plan) from() string {
	if p.finder.byValue {
		return p.values() + " v CROSS JOIN " + p.rows() + " r"
	}
	return p.rows() + " r"
}

// began names when a row began, in the form that the finder's index can order by.
func (p plan) began() string {
	switch {
	case p.finder.byValue:
		return "v.began"
	case p.finder.unordered:
		return "r.began + 0"
	}
	return "r.began"
}

// conditions returns one for each query that is to be run. No row passes two of them.
func (p plan) conditions(more ...clause) (each []clause) {
	rest := allOf(slices.Concat(p.tests, more, []clause{where("r.began + 0 IS NOT NULL")})...)
	if p.finder.byValue {
		rest.sql += " AND r.id = v.id"
	}
	for _, lookup := range p.finder.lookups {
		each = append(each, allOf(lookup, rest))
	}
	if each == nil {
		return []clause{rest}
	}
	return each
}
