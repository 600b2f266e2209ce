package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/base/refusal"
	"github.com/baton/baton/internal/base/spelling"
	"github.com/baton/baton/internal/domain/indexed"
	"github.com/baton/baton/internal/domain/people"
	"github.com/baton/baton/internal/evie/types"
	batonv1 "github.com/baton/baton/proto/baton/v1"
	"github.com/baton/baton/services/gateway/edge"
)

// mostTerms bounds a filter's values, and its states.
const mostTerms = 32

// states has, for each word that a filter may use, the stored states that it stands for.
type states map[string][]string

var instanceStates = states{
	"running": {"running", "incident"}, "incident": {"incident"},
	"ended": {"finished", "cancelled"}, "finished": {"finished"}, "cancelled": {"cancelled"},
}

var activityStates = func() states {
	all := states{}
	for state := batonv1.ActivityState(1); batonv1.ActivityState_name[int32(state)] != ""; state++ {
		name, group := strings.ToLower(people.StateName(state)), "open"
		if people.Ended(state) {
			group = "ended"
		}
		all[name], all[group] = []string{name}, append(all[group], name)
	}
	all["completed"] = append(all["completed"], "committed") // That is what it becomes when its instance ends.
	return all
}()

// ofInstances prepares a filter of instances. Supervisors get none, since one may have the work of several territories.
func (s Service) ofInstances(ctx context.Context, f *batonv1.Filter) error {
	switch {
	case !edge.CallerOf(ctx).Scope.All:
		return refusal.At(refusal.Forbidden, "subject", "a supervisor can ask about activities, but not about instances; name them, as in `baton report activities`")
	case len(f.GetTerritories()) > 0:
		return refusal.At(refusal.Invalid, "territories", "only activities have a territory")
	}
	return s.respell(ctx, f, instanceStates)
}

// ofActivities prepares a filter of activities, and keeps it to the caller's scope.
func (s Service) ofActivities(ctx context.Context, f *batonv1.Filter) (err error) {
	if f.Territories, err = edge.CallerOf(ctx).Scope.Filter(f.Territories); err != nil {
		return err
	}
	return s.respell(ctx, f, activityStates)
}

// respell writes a filter as the history service stores things. It refuses what could only be a slip, since that
// would otherwise look like a search that found nothing.
func (s Service) respell(ctx context.Context, f *batonv1.Filter, known states) (err error) {
	if err := s.Refresh(ctx); err != nil || f == nil {
		return err
	}
	switch {
	case len(f.Where) > mostTerms || len(f.States) > mostTerms:
		return refusal.New(refusal.Invalid, "a filter may have at most %d values and %d states", mostTerms, mostTerms)
	case f.From != nil && !f.From.IsValid(), f.To != nil && !f.To.IsValid():
		return refusal.New(refusal.Invalid, "`from` and `to` must lie between the years 1 and 9999")
	case f.From != nil && f.To != nil && !f.From.AsTime().Before(f.To.AsTime()):
		return refusal.At(refusal.Invalid, "from", "must be before `to`")
	}
	var stored []string
	for _, word := range f.States {
		meant := known[strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(word)))]
		if meant == nil {
			names := slices.Sorted(maps.Keys(known))
			return refusal.At(refusal.Invalid, "states", "%.40q is not one of %s%s", word, strings.Join(names, ", "), spelling.Hint(word, names))
		}
		stored = append(stored, meant...)
	}
	f.States = slices.Compact(slices.Sorted(slices.Values(stored)))
	for _, v := range f.Where {
		var fieldTypes []*types.Type
		if v.Field, fieldTypes, err = findField(s.Directory.Catalog(), "where", v.Field); err != nil {
			return err
		}
		if v.Value, err = respellValue(v, fieldTypes); err != nil {
			return err
		}
	}
	return nil
}

// Respell writes one value as a search would look for it, or refuses it as a search would.
func (s Service) Respell(ctx context.Context, v *batonv1.IndexedValue) error {
	return s.respell(ctx, &batonv1.Filter{Where: []*batonv1.IndexedValue{v}}, nil)
}

// indexedFields returns the types of the values of each name, which several messages may use.
func indexedFields(catalog *types.Catalog) map[string][]*types.Type {
	fields := map[string][]*types.Type{}
	add := func(m *types.Message) {
		for _, f := range m.Fields {
			if f.Indexed {
				fields[f.Name] = append(fields[f.Name], cmp.Or(f.Type.Elem, f.Type))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(catalog.Messages)) {
		add(catalog.Messages[name])
	}
	for _, name := range slices.Sorted(maps.Keys(catalog.Activities)) {
		add(catalog.Activities[name].Inputs)
	}
	return fields
}

// findField takes a name in any letter case, if only one field has it.
func findField(catalog *types.Catalog, path, name string) (string, []*types.Type, error) {
	fields := indexedFields(catalog)
	names := slices.Sorted(maps.Keys(fields))
	if alike := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !strings.EqualFold(n, name) }); len(alike) == 1 {
		name = alike[0]
	}
	switch {
	case fields[name] != nil:
		return name, fields[name], nil
	case len(names) == 0:
		return "", nil, refusal.At(refusal.Invalid, path, "no field is indexed; mark one in the rules, as in `indexed string customer;`")
	}
	return "", nil, refusal.At(refusal.Invalid, path, "%.80q is not an indexed field%.400s", name, cmp.Or(spelling.Hint(name, names), "; these are: "+strings.Join(names, ", ")))
}

// respellValue returns a value as rules would print it. Where a name is also that of a text, it is taken as given.
func respellValue(v *batonv1.IndexedValue, fieldTypes []*types.Type) (string, error) {
	if slices.ContainsFunc(fieldTypes, func(t *types.Type) bool { return t.Kind == types.String || t.Kind == types.ServiceKind }) {
		return indexed.Normal(v.Value), nil
	}
	given, want := strings.TrimSpace(v.Value), ""
	for _, t := range fieldTypes {
		words := []string{"true", "false"}
		switch t.Kind {
		case types.Int:
			if n, err := strconv.ParseInt(given, 10, 64); err == nil {
				return strconv.FormatInt(n, 10), nil
			}
			want = "a whole number"
			continue
		case types.Date:
			if _, err := time.Parse(time.DateOnly, given); err == nil {
				return given, nil
			}
			want = "a date such as 2030-01-31"
			continue
		case types.EnumKind:
			words = t.Enum.Values
		}
		if slices.Contains(words, given) {
			return given, nil
		} else if at := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, given) }); at >= 0 {
			return words[at], nil
		}
		want = "one of " + strings.Join(words, ", ")
	}
	return "", refusal.At(refusal.Invalid, "where", "%s must be %.400s, not %.80q", v.Field, want, v.Value)
}
