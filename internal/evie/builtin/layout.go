package builtin

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// A layout is written as in Java and Unicode's LDML. These give the Go layout for each run of letters.
var (
	dateLetters = map[string]string{
		"yyyy": "2006", "yy": "06", "MMMM": "January", "MMM": "Jan", "MM": "01", "M": "1",
		"dd": "02", "d": "2", "EEEE": "Monday", "EEE": "Mon",
	}
	clockLetters = map[string]string{
		"HH": "15", "hh": "03", "h": "3", "mm": "04", "ss": "05", "SSS": ".000", "a": "PM", "XXX": "Z07:00", "z": "MST",
	}
)

func format(t time.Time, layout string, withClock bool) (string, error) {
	var b strings.Builder
	for layout != "" {
		n := 1
		switch first := layout[0]; {
		case strings.HasPrefix(layout, "''"):
			b.WriteByte('\'')
			n = 2
		case first == '\'':
			quoted, _, closed := strings.Cut(layout[1:], "'")
			if !closed {
				return "", errors.New("a quote in the layout is not closed")
			}
			b.WriteString(quoted)
			n = len(quoted) + 2
		case first|0x20 >= 'a' && first|0x20 <= 'z':
			n = len(layout) - len(strings.TrimLeft(layout, layout[:1]))
			part, known := dateLetters[layout[:n]]
			if !known && withClock {
				part, known = clockLetters[layout[:n]]
			}
			if !known {
				return "", unknownLetters(layout[:n], withClock)
			}
			b.WriteString(strings.TrimPrefix(t.Format(part), "."))
		default:
			b.WriteByte(first)
		}
		layout = layout[n:]
	}
	return b.String(), nil
}

func unknownLetters(letters string, withClock bool) error {
	known := "yyyy yy MMMM MMM MM M dd d EEEE EEE"
	if withClock {
		known += " HH hh h mm ss SSS a XXX z"
	}
	return fmt.Errorf("%.20q means nothing in this layout; use %s, and put other letters in single quotes", letters, known)
}
