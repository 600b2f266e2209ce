// Package figure collects measurements over several rounds, and prints them with their spread.
package figure

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"text/tabwriter"
)

// Sheet has the values of each figure, in the order in which the figures were first noted.
type Sheet struct {
	// Progress is told of each value as it comes.
	Progress io.Writer

	names  []string
	values map[string][]float64
}

// Note adds one round's value of a figure.
func (s *Sheet) Note(name string, value float64) {
	if s.values == nil {
		s.values = map[string][]float64{}
	}
	if s.values[name] == nil {
		s.names = append(s.names, name)
	}
	s.values[name] = append(s.values[name], value)
	fmt.Fprintf(s.Progress, "%s: %s\n", name, short(value))
}

// Print writes the median, least and greatest of each figure.
func (s *Sheet) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FIGURE\tMEDIAN\tLEAST\tGREATEST\tROUNDS")
	for _, name := range s.names {
		values := s.values[name]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\n",
			name, short(Quantile(values, 0.5)), short(slices.Min(values)), short(slices.Max(values)), len(values))
	}
	return table.Flush()
}

// Quantile returns the least value that at least the share q of the values do not exceed.
func Quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(math.Ceil(q*float64(len(values))))-1]
}

// short keeps three digits, which is more than repeats from run to run.
func short(value float64) string {
	if value >= 100 {
		return strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strconv.FormatFloat(value, 'g', 3, 64)
}
