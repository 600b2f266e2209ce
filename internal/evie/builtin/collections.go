package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/baton/baton/internal/evie/types"
	"github.com/baton/baton/internal/evie/value"
)

var collectionFunctions = []*Function{
	quick("int count(Collection<T> xs)", "The number of elements.", of1(count)),
	quick("int count(Map<K, V> m)", "The number of keys.", of1(count)),
	quick("bool isEmpty(Collection<T> xs)", "Whether it has no elements.", of1(isEmpty)),
	quick("bool isEmpty(Map<K, V> m)", "Whether it has no keys.", of1(isEmpty)),
	quick("bool contains(Collection<T> xs, T x)", "Whether an element equals `x`. A set knows at once; a list is searched.", contains),
	quick("bool contains(Map<K, V> m, K key)", "Whether it has the key.", contains),
	quick("V get(Map<K, V> m, K key, V otherwise)", "`m[key]`, or `otherwise` if that is `null`.", func(c call) (value.Value, error) {
		return cmp.Or(c.args[0].(*value.Map).Get(c.args[1]), c.args[2]), c.Spend(value.DeepSize(c.args[1])/bytesInOperation, 0)
	}),
	quick("T first(Collection<T> xs)", "The first element, or `null`.", of1(func(xs value.Collection) value.Value {
		for x := range xs.All() {
			return x
		}
		return nil
	})),
	quick("T last(List<T> xs)", "The last element, or `null`.", of1(func(xs *value.List) value.Value {
		if xs.Len() == 0 {
			return nil
		}
		return xs.Elements()[xs.Len()-1]
	})),
	define("int indexOf(List<T> xs, T x)", "Where `x` first is, from 0, or -1.",
		of2(func(xs *value.List, x value.Value) int64 { return int64(xs.IndexOf(x)) })),

	mutating("void add(Collection<T> xs, T x)", "Puts `x` at the end. A set that has it stays as it is.", value.Insert),
	mutating("void addAll(Collection<T> xs, Collection<T> more)", "Adds each of `more`.", value.InsertAll),
	mutating("void put(Map<K, V> m, K key, V x)", "The same as `m[key] = x`. A key keeps its first place.", value.Put),
	mutating("void remove(Collection<T> xs, T x)", "Takes out the first element that equals `x`, if there is one.", value.Delete),
	mutating("void remove(Map<K, V> m, K key)", "Takes out the key, if it is there.", value.Delete),
	mutating("void removeAt(List<T> xs, int i)", "Takes out `xs[i]`.", value.RemoveAt),
	mutating("void clear(Collection<T> xs)", "Empties it.", value.Clear),
	mutating("void clear(Map<K, V> m)", "Empties it.", value.Clear),

	define("List<K> keys(Map<K, V> m)", "The keys, in order.", of1(toList)),
	define("List<V> values(Map<K, V> m)", "The values, in the order of their keys.", of1(func(m *value.Map) *value.List {
		values := &value.List{}
		for _, v := range m.Pairs() {
			values.Add(v)
		}
		return values
	})),
	define("List<T> toList(Collection<T> xs)", "A list of the elements.", of1(toList)),
	define("Set<T> toSet(Collection<T> xs)", "A set of the elements.", of1(toSet)),
	define("List<T> take(Collection<T> xs, int n)", "At most the first `n` elements.", of2(func(xs value.Collection, n int64) value.Value {
		return list(elements(xs)[:max(0, min(n, count(xs)))])
	})),
	define("List<T> drop(Collection<T> xs, int n)", "All but the first `n` elements.", of2(func(xs value.Collection, n int64) value.Value {
		return list(elements(xs)[max(0, min(n, count(xs))):])
	})),
	define("List<T> reversed(Collection<T> xs)", "The elements, last first.", of1(func(xs value.Collection) value.Value {
		all := elements(xs)
		slices.Reverse(all)
		return list(all)
	})),
	define("List<Ordered> sorted(Collection<Ordered> xs)", "The elements, least first.", func(c call) (value.Value, error) {
		all := elements(c.collection(0))
		return sortedBy(c, all, all)
	}),
	define("List<T> sortedBy(Collection<T> xs, List<Ordered> keys)", "The elements, ordered by the key at the same place. Ties keep their order.",
		func(c call) (value.Value, error) {
			return sortedBy(c, elements(c.collection(0)), elements(c.collection(1)))
		}),
	define("Set<T> union(Collection<T> a, Collection<T> b)", "What is in either.", of2(func(a, b value.Collection) value.Value {
		return value.NewCollection(types.Set, append(elements(a), elements(b)...)...)
	})),
	define("Set<T> intersection(Collection<T> a, Collection<T> b)", "What is in both.", sift(true)),
	define("Set<T> difference(Collection<T> a, Collection<T> b)", "What is in `a` and not in `b`.", sift(false)),
	define("List<int> range(int start, int end)", "The ints from `start` up to, but without, `end`.", intRange),

	define("int sum(Collection<int> xs)", "The total, or 0.", summing(int64(0))),
	define("money sum(Collection<money> xs)", "The exact total, or 0.", summing(value.Money{})),
	define("float sum(Collection<float> xs)", "The total, or 0.", summing(0.0)),
	define("duration sum(Collection<duration> xs)", "The total, or 0s.", summing(time.Duration(0))),
	define("Ordered min(Collection<Ordered> xs)", "The least element, or `null`.",
		try1(func(xs value.Collection) (value.Value, error) { return extreme(elements(xs), -1) })),
	define("Ordered max(Collection<Ordered> xs)", "The greatest element, or `null`.",
		try1(func(xs value.Collection) (value.Value, error) { return extreme(elements(xs), 1) })),
}

func count(xs value.Collection) int64  { return int64(xs.Len()) }
func isEmpty(xs value.Collection) bool { return xs.Len() == 0 }

func elements(xs value.Collection) []value.Value {
	return slices.AppendSeq(make([]value.Value, 0, xs.Len()), xs.All())
}

func list(all []value.Value) value.Collection { return value.NewCollection(types.List, all...) }

func toList(xs value.Collection) value.Collection { return list(elements(xs)) }

func toSet(xs value.Collection) value.Collection {
	return value.NewCollection(types.Set, elements(xs)...)
}

func contains(c call) (value.Value, error) {
	xs, x := c.collection(0), c.args[1]
	size := value.DeepSize(x)
	if _, searched := xs.(*value.List); searched {
		size += value.DeepSize(xs)
	}
	if err := c.Spend(size/bytesInOperation, 0); err != nil {
		return nil, err
	}
	return xs.Contains(x), nil
}

func sortedBy(c call, all, keys []value.Value) (value.Value, error) {
	if len(keys) != len(all) {
		return nil, fmt.Errorf("there are %d elements but %d keys", len(all), len(keys))
	}
	if slices.Contains(keys, nil) {
		return nil, errors.New("cannot order a list with a null in it")
	}
	if err := c.Spend(len(all)*bits.Len(uint(len(all))), 0); err != nil {
		return nil, err
	}
	order := make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		byKey, _ := value.Compare(keys[i], keys[j]) // The keys are of one ordered kind, and none is null.
		return cmp.Or(byKey, i-j)
	})
	sorted := make([]value.Value, len(all))
	for to, from := range order {
		sorted[to] = all[from]
	}
	return list(sorted), nil
}

// sift keeps the elements of a that are in b, or those that are not.
func sift(inBoth bool) body {
	return of2(func(a, b value.Collection) *value.Set {
		other, kept := toSet(b), &value.Set{}
		for x := range a.All() {
			if other.Contains(x) == inBoth {
				kept.Add(x)
			}
		}
		return kept
	})
}

func intRange(c call) (value.Value, error) {
	start, end, ints := c.int(0), c.int(1), &value.List{}
	if end <= start {
		return ints, nil
	}
	if err := c.reserve(int64(min(uint64(end-start), 1<<62)), bytesInOperation); err != nil {
		return nil, err
	}
	for i := start; i < end; i++ {
		ints.Add(i)
	}
	return ints, nil
}

func summing(zero value.Value) body {
	return try1(func(xs value.Collection) (value.Value, error) { return sum(zero, elements(xs)) })
}

func sum(total value.Value, xs []value.Value) (_ value.Value, err error) {
	for _, x := range xs {
		if total, err = value.Apply(value.Add, total, x); err != nil {
			return nil, err
		}
	}
	return total, nil
}
